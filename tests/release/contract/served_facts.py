"""The frames and metrics of a running server, as a client sees them."""

import json
from collections.abc import Iterator

from prometheus_client.parser import text_string_to_metric_families
from websockets.exceptions import ConnectionClosed

from tests.chat_socket import ChatSocket, open_socket
from tests.release.contract.facts import Facts
from tests.server import METRICS_TOKEN, Visitor


def served(server, provider) -> Facts:
    visitor = Visitor(server.url, server.add_user("Support", "Compliance"))
    provider.reply = lambda messages: "Thank you for waiting. Please write to desk@parcels.test about the delay."
    with ChatSocket(visitor) as chat:
        facts = dict(_dashboard(visitor, chat))
        facts.update(_chat(chat, provider))
        facts.update(_metrics(visitor))
        visitor.post("/logout/")
        try:
            while True:
                chat.sync()
        except ConnectionClosed as closed:
            facts["close code once access has ended"] = str(closed.rcvd.code)
    return facts


def _dashboard(visitor, chat) -> Iterator[tuple[str, str]]:
    for path in ("/ws/dashboard/", "/ws/dashboard/sessions/<id>/"):
        with open_socket(visitor, path.replace("<id>", chat.session_id)) as socket:
            socket.send(json.dumps({"type": "ping"}))
            yield f"{path} ping", _awaited(socket, "pong")
            chat.say("My name is Michael Torres.")
            yield f"{path} after a message", _awaited(socket, "changed")


def _awaited(socket, kind) -> str:
    while json.loads(socket.recv(timeout=20))["type"] != kind:
        pass
    return kind


def _chat(chat, provider) -> Iterator[tuple[str, str]]:
    provider.pause_after(4)
    sent = chat.submit("I bank with Chase, account ending in 4872. Write to ana@corp.test.")
    yield from _shape("reply", reply := chat.receive("reply"))
    chat.send(type="stop", turn=reply["turn"])
    yield "stop(turn)", chat.finished(sent)["status"]

    provider.resume()
    chat.send(type="retry", turn=reply["turn"])
    del chat.turns[sent]
    while chat.finished(sent)["attempt"] == reply["attempt"]:
        chat.receive("state")
    yield "retry(turn)", chat.turns[sent]["status"]
    yield from _shape("state", state := _settled(chat))
    for turn in state["turns"]:
        yield from (
            (f"state.turns[].parts[].form {part['form']}", "a value") for part in turn["parts"] if "form" in part
        )

    chat.send(type="sync", after=state["revision"])
    yield "sync(after) with no change", f"{len(chat.receive('state')['turns'])} turns"

    edit = "00000000-0000-4000-8000-000000000001"
    chat.send(type="send", id=edit, text="Read it.", files=[{"name": "a.txt", "text": "Late."}], replaces=reply["turn"])
    turn = chat.finished(edit)
    yield "send(id, text, files, replaces)", f"has_files {turn['has_files']}, removed {chat.turns[sent]['removed']}"

    chat.send(type="remove", turn=turn["index"])
    _settled(chat)
    yield "remove(turn)", f"removed {chat.turns[edit]['removed']}"

    chat.submit("")
    yield from _shape("refused", chat.receive("refused"))
    chat.send(type="no such frame")
    yield from _shape("error", chat.receive("error"))


def _settled(chat) -> dict:
    """The whole state. Frames are answered in order, so the error comes after every state that was on its way."""
    chat.send(type="sync", after=0)
    chat.send(type="no such frame")
    chat.receive("error")
    return chat.sync()


def _shape(path: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _shape(f"{path}.{name}", item)
    elif isinstance(value, list):
        yield path, "list"
        for item in value:
            yield from _shape(f"{path}[]", item)
    elif value is not None:
        yield path, {str: "text", bool: "true or false", int: "number", float: "number"}[type(value)]


def _metrics(visitor) -> Iterator[tuple[str, str]]:
    page = visitor.get("/metrics", headers={"Authorization": f"Bearer {METRICS_TOKEN}"})
    for family in text_string_to_metric_families(page.text):
        for sample in family.samples:
            yield f"metric {sample.name}", f"{family.type}, labels {sorted(sample.labels)}"
