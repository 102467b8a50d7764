"""A customer, and a model that looks them up, for both frameworks' tests."""

import json
import re

from tests.tool_provider import ToolCall, messages_of

NAME, EMAIL, PHONE, SSN = "Michael Torres", "m.torres@corp.test", "(415) 867-2290", "512-34-7891"
RECORD = json.dumps({"name": "Ingrid Halvorsen", "phone": PHONE, "note": f"On file:\n{SSN}", "orders": 3})
ADDRESS = re.compile(r"[\w.]+@[\w.]+\w")


def looks_up(messages):
    """Calls find_customer with the address that it was given, and then quotes the result."""
    if messages[-1]["role"] == "tool":
        return f"Found {messages[-1]['content']}"
    return ["Looking.", ToolCall("find_customer", {"email": ADDRESS.search(messages[-1]["content"])[0]})]


def leaks(requests, *values):
    """Those of the values, in any letter case, that are anywhere in the requests."""
    sent = json.dumps(requests).lower()
    return [value for value in values if value.lower() in sent]


def texts(request):
    return [message["content"] for message in messages_of(request)]
