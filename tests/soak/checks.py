"""The soak's promises. Each check yields the ways in which its promise was broken."""

import json
import re
import time
from collections import Counter, defaultdict
from itertools import pairwise

from tests.services import with_base64_opened
from tests.soak.provider import reply_to
from tests.soak.script import ENDINGS, FIRST_NAMES, MIDDLES, STEMS, TAG, WORDS

# How a request travels, which is no part of the ledger.
TRANSPORT = {"stream": True, "stream_options": {"include_usage": True}, "store": False}
SECONDS_TO_SEND = 2
SHAPES = [
    re.compile("|".join(FIRST_NAMES).lower()),
    re.compile("(?:{})(?:{})(?:{})".format(*map("|".join, (STEMS, MIDDLES, ENDINGS))).lower()),
    re.compile(r"\d{3}-\d{2,3}-\d{4}|\d{4} \d{4} \d{4} \d{4}|(?<![\da-f])\d{9,16}(?![\da-f])", re.ASCII),
]


class Checks:
    def __init__(self, said, received, sessions, before_erasure):
        self._said, self._received, self._sessions = said, received, sessions
        self._before = {session["id"]: session for session in before_erasure}
        # As they are, or as they were just before their erasure.
        self._readable = [*(session for session in sessions if not session["is_erased"]), *before_erasure]
        self._values = set().union(*(each.conversation.customer.values for each in said.values()))
        self._turns = defaultdict(list)
        for session in self._readable:
            for turn in session["turns"]:
                found = TAG.search(turn["text"])
                self._turns[found and found[0]].append(turn)

    def lost(self):
        for said in self._said.values():
            if said.message.is_over or (said.reply is None and said.conversation.is_erased):
                continue
            redacted, message = said.conversation.customer.redacted, said.message
            turn = next((turn for turn in self._turns[message.tag] if turn["id"] == said.turn_id), None)
            files = [f"Attached file: notes (txt)\n\n{text}" for text in message.files]
            if said.reply is None:
                yield f"{about(said)} got no reply: {said.refusal or dict(Counter(said.setbacks))}"
            elif said.reply != reply_to(redacted(message.text)):
                yield f"{about(said)} got a wrong reply: {said.reply}"
            elif not turn or (turn["status"], turn["reply"]) != ("done", said.reply):
                yield f"{about(said)} is not stored with the reply that it got"
            elif turn["text"] != redacted("\n\n".join([*message.padding, message.text, *files])):
                yield f"{about(said)} is stored with another text"
        for session in self._sessions:
            if any(turn["status"] in ("waiting", "answering") for turn in session["turns"]):
                yield f"Session {session['id']} has a turn that never ended"
            if [turn["index"] for turn in session["turns"]] != list(range(len(session["turns"]))):
                yield f"Session {session['id']} has a gap in its turns"

    def doubled(self, outages):
        """A chat's reply is asked for again if an outage broke it off. Only its caller repeats a gateway call."""
        requests = defaultdict(list)
        for request in self._received:
            requests[request.tag].append(request)
        for tag, said in self._said.items():
            tries = 1 if said.conversation.is_chat else len(said.setbacks) + 1
            seeds = [request.body.get("seed") for request in requests[tag]]
            if len(self._turns[tag]) > tries:
                yield f"{about(said)} made {len(self._turns[tag])} turns"
            elif not said.conversation.is_chat and len(seeds) > len(set(seeds)):
                yield f"One call of {about(said)} reached the provider twice"
            elif said.conversation.is_chat and said.reply and any(it.at > said.answered_at for it in requests[tag]):
                yield f"{about(said)} was sent again after its reply"
            elif said.conversation.is_chat and not all(
                any(began < again.at and first.at < ended for began, ended in outages)
                for first, again in pairwise(requests[tag])
            ):
                yield f"{about(said)} was sent again, with no outage in between"

    def unscreened(self):
        for number, request in enumerate(self._received, 1):
            if found := self._values_in(json.dumps(request.body)):
                yield f"Request {number} held {sorted(found)}"

    def limits(self):
        sent = {request.tag for request in self._received}
        for tag, said in self._said.items():
            if said.message.is_over and (not said.refusal or self._turns[tag] or tag in sent):
                yield f"{about(said)} was not refused, or was stored or sent"

    def ledger(self, outages):
        """A row's request may fail to arrive only if an outage came between its commit and its sending."""
        rows = Counter(canonical(row["body"]) for row in self._sent_rows())
        for number, request in enumerate(self._received, 1):
            body = canonical(
                {name: value for name, value in request.body.items() if (name, value) not in TRANSPORT.items()}
            )
            rows[body] -= 1
            if rows[body] < 0:
                yield f"Request {number} has no ledger row of its own: {request.tag}"
        for row in self._sent_rows():
            at = row["sent_at"] - time.time() + time.monotonic()
            rows[canonical(row["body"])] -= any(began - SECONDS_TO_SEND < at < ended for began, ended in outages)
        for body in +rows:
            yield f"A row counts as sent, but its request never arrived, with no outage: {TAG.findall(body)[-1:]}"

    def audited(self):
        for session in self._sessions:
            counts = len(session["turns"]), len(session["requests"])
            if counts != (session["audited_turns"], session["audited_requests"]):
                yield f"The turns and requests of session {session['id']} do not match its audit rows"

    def erased(self):
        for session in self._sessions:
            if session["id"] in self._before and (session["holds_text"] or not session["is_erased"]):
                yield f"Session {session['id']} still holds text or a key"
            elif session["is_erased"] and session["id"] not in self._before:
                yield f"Session {session['id']} was erased with another customer's"
        for said in self._said.values():
            kept = (session for session in self._sessions if not session["is_erased"])
            if said.conversation.is_erased and any(said.message.tag in str(session["turns"]) for session in kept):
                yield f"{about(said)} outlived its customer's erasure"

    def readable_in(self, data, landmark):
        """`landmark` is something that is there in the same encodings, and shows that the search could see."""
        as_bytes = re.sub(rb"\\\\x((?:[0-9a-f]{2})+)", lambda match: bytes.fromhex(match[1].decode()), data)
        text = with_base64_opened(as_bytes).decode("latin-1")
        if landmark not in text:
            yield f"“{landmark}” is missing, so the search saw too little"
        if WORDS in text:
            yield "A message's text is readable"
        if found := self._values_in(text):
            yield f"{len(found)} values are readable, such as {min(found)}"

    @property
    def rows_never_received(self):
        return len(self._sent_rows()) - len(self._received)

    def _sent_rows(self):
        return [row for session in self._readable for row in session["requests"] if row["was_sent"]]

    def _values_in(self, text):
        text = text.lower()
        return self._values & {found for shape in SHAPES for found in shape.findall(text)}


def canonical(body):
    return json.dumps(body, sort_keys=True)


def about(said):
    way = said.message.limit or ("chat" if said.conversation.is_chat else "gateway")
    return f"“{said.message.tag}” ({way}, conversation {said.conversation.number})"
