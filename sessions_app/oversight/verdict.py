"""The sentence that a session's page opens with. It says what the ledger records, and no more."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.template.defaultfilters import pluralize

from engine import language_names
from sessions_app.models import ChatSession, ProviderRequest, Turn
from sessions_app.oversight.what_left import Explained


@dataclass(frozen=True)
class Verdict:
    sentence: str
    tone: str
    # False if no request left, so that nothing can have been missed either.
    has_sent: bool = True


def verdict_on(
    session: ChatSession, left: Sequence[Explained], turns: Sequence[Turn], requests: Sequence[ProviderRequest]
) -> Verdict:
    identifying = [each for each in left if each.is_identifying]
    labels = ", ".join(dict.fromkeys(each.kind.label for each in identifying))
    if lifted := sum(each.was_lifted for each in identifying):
        labels += f"; the agent marked {lifted} as not personal"
    is_floor = any(each.value_id is None for each in left)
    clause = _count(len(left), is_floor) + _identifying(len(left), len(identifying), is_floor, labels)
    tone = "accent" if all(each.was_meant for each in left) and not identifying else "warning"
    if not all(each.was_meant for each in identifying):
        tone = "danger"
    return _qualified(session, clause, tone, turns, requests)


def verdict_after_erasure(session: ChatSession) -> Verdict:
    """From the counts that an erasure leaves. An upgrade could only estimate how many of them identify."""
    count, is_floor = len(session.sent_in_clear), not all(map(str.isdigit, session.sent_in_clear))
    clause = _count(count, is_floor)
    if not session.is_estimated:
        clause += _identifying(count, session.identifying_left, is_floor)
    turns = session.turns.only("session", "index", "unread_languages")
    requests = session.requests.only("session", "turn", "was_sent")
    return _qualified(session, clause, "warning" if count else "accent", list(turns), list(requests))


def _count(count: int, is_floor: bool) -> str:
    """Blocked values are told apart by type alone, so one entry may stand for several."""
    number = f"At least {count}" if is_floor else count or "No"
    return f"{number} detected value{pluralize(count or 1)} reached the provider in clear"


def _identifying(count: int, identifying: int, is_floor: bool, labels: str = "") -> str:
    if not count:
        return ""
    if not identifying:
        return f", and {'it does not identify' if count == 1 else 'none of them identifies'} a person by itself"
    which = "it" if count == 1 else "each" if identifying == count else f"{'at least ' * is_floor}{identifying} of them"
    verb = "identifies" if identifying in (1, count) else "identify"
    return f", and {which} {verb} a person" + f" ({labels})" * bool(labels)


def _qualified(
    session: ChatSession, clause: str, tone: str, turns: Sequence[Turn], requests: Iterable[ProviderRequest]
) -> Verdict:
    sent_turns = {request.turn_id for request in requests if request.was_sent}
    if not sent_turns:
        return Verdict("Nothing has been sent to a provider.", "accent", has_sent=False)
    last = max(turn.index for turn in turns if turn.pk in sent_turns)
    # The chat resends only messages that have left before. A caller may resend any, even one that was refused.
    is_chat = session.way_in == ChatSession.WayIn.CHAT
    carried = (turn for turn in turns if (turn.pk in sent_turns if is_chat else turn.index <= last))
    if unread := list(dict.fromkeys(code for turn in carried for code in turn.unread_languages or ())):
        doubt = f"but text in {language_names(unread)}, which CAMP does not read, may have given away anything"
        return Verdict(f"{clause}, {doubt}.", "danger" if tone == "danger" else "warning")
    return Verdict(f"{clause}.", tone)
