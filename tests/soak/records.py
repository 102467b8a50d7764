"""Runs in `camp shell`, and prints what the database holds."""

import json
from collections import Counter

from sessions_app.models import AuditEvent, ChatSession, Turn


def show(surname):
    """Every session, or those that began with this customer. It does not trust the index that an erasure uses."""
    sessions = ChatSession.objects.all()
    if surname:
        firsts = Turn.objects.filter(index=0, session__erased_at=None).select_related("session")
        sessions = [turn.session for turn in firsts if surname in turn.message.text]
    audited = Counter(AuditEvent.objects.values_list("session_id", "action"))
    print(json.dumps([_session(session, audited) for session in sessions]))


def _session(session, audited):
    is_erased, turns = bool(session.erased_at), list(session.turns.all())
    sealed = [session.wrapped_key, session.sealed_title, session.sealed_state]
    sealed += [value for turn in turns for name, value in vars(turn).items() if name.startswith("sealed_")]
    return {
        "id": str(session.id),
        "is_erased": is_erased,
        "holds_text": any(sealed) or session.renderings.exists(),
        "audited_turns": audited[session.id, AuditEvent.Action.MESSAGE_SCREENED],
        "audited_requests": audited[session.id, AuditEvent.Action.REQUEST_SENT],
        "turns": [_turn(turn, is_erased) for turn in turns],
        "requests": [_request(request, session) for request in session.requests.all()],
    }


def _turn(turn, is_erased):
    facts = {"id": str(turn.client_id), "index": turn.index, "status": turn.status}
    return facts if is_erased else facts | {"text": turn.message.text, "reply": turn.reply and turn.reply.text}


def _request(request, session):
    facts = {"number": request.number, "was_sent": request.was_sent, "sent_at": request.sent_at.timestamp()}
    if session.erased_at:
        return facts
    messages, settings = request.by_position(), {}
    if session.way_in == ChatSession.WayIn.GATEWAY:
        settings = json.loads(messages.pop(0).parts[0].content)
    chat = [message.as_chat() for message in messages.values() if message]
    return facts | {"body": {"model": request.model, "messages": chat, **settings}}
