"""A policy as a file, as the admin exports it. It never holds the terms that are always hidden."""

import json
import re

from engine.policies.policy import Policy


def dump_policy(name: str, policy: Policy) -> bytes:
    return json.dumps({"name": name, **policy.to_dict()}, indent=2, ensure_ascii=False).encode() + b"\n"


def parse_policy(data: bytes) -> tuple[str, Policy]:
    """The name and the policy. A ValueError says what is wrong with the file."""
    try:
        settings = json.loads(data)
    except json.JSONDecodeError as error:
        raise ValueError(f"This is not a policy file: its JSON breaks at line {error.lineno}.") from None
    except (UnicodeError, RecursionError):
        raise ValueError("This is not a policy file, which is JSON in UTF-8.") from None
    if re.search(r"(?<!\\)\\u0000|[\ud800-\udfff]", json.dumps(settings, ensure_ascii=False)):
        raise ValueError("This policy file holds a NUL or half of a surrogate pair.")
    name = settings.pop("name", "") if isinstance(settings, dict) else ""
    policy = Policy.from_dict(settings)
    if policy.always_hidden:
        raise ValueError("A policy file cannot hold terms always hidden. Remove always_hidden, and add them apart.")
    return name if isinstance(name, str) else "", policy
