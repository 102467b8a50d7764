"""CAMPAgentMiddleware: refuses a run that starts with a blocked value, and guards each model call of the others."""

from asyncio import to_thread
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextvars import ContextVar
from functools import partial
from typing import Any

from agent_framework import (
    AgentContext,
    AgentMiddleware,
    AgentResponse,
    AgentResponseUpdate,
    AgentSession,
    ChatContext,
    ChatMiddleware,
    ChatMiddlewareLayer,
    ChatResponse,
    Content,
    FunctionInvocationContext,
    FunctionMiddleware,
    Message,
    ResponseStream,
)

from engine.integrations.agent_framework.messages import copy_of, masked, restored
from engine.integrations.agent_framework.streams import restore_stream
from engine.integrations.conversations import Conversations
from engine.integrations.errors import held_by_provider, refuse_provider_history
from engine.integrations.guard import Changes, Guard
from engine.values.errors import CallStopped
from engine.values.messages import Role

CallNext = Callable[[], Awaitable[None]]

_PROVIDER_HISTORY = ("conversation_id", "conversation", "previous_response_id", "continuation_token")
# The guard of the run whose tool is running. A list, so that it can be emptied for tasks that outlive the tool.
_caller: ContextVar[list[Guard]] = ContextVar("camp_caller")


class CAMPAgentMiddleware(AgentMiddleware):
    """Each AgentSession is a conversation, and runs without one are one more. The properties tell of the latest.

    Further options are CAMPMasker's, and `max_conversations`.
    """

    def __init__(
        self, threshold: float = 2.0, alpha: float = 0.3, *, redact_blocked: bool = False, **options: Any
    ) -> None:
        self._conversations = Conversations(threshold, alpha, **options)
        self._redact_blocked = redact_blocked

    @property
    def cpe_score(self) -> float:
        return self._conversations.latest.masker.conversation.state.score

    @property
    def triggered(self) -> bool:
        return self._conversations.latest.masker.conversation.state.triggered

    @property
    def pseudonym_map(self) -> dict[str, str]:
        return self._conversations.latest.masker.pseudonym_map

    def forget(self, session: AgentSession | None = None) -> None:
        """Drop the vault and score of a conversation."""
        self._conversations.forget(session and session.session_id)

    async def process(self, context: AgentContext, call_next: CallNext) -> None:
        _require_guardable(context)
        guard = self._conversations.guard(context.session and context.session.session_id, *_caller.get([]))
        if not self._redact_blocked and (refusal := await to_thread(guard.refusal, partial(masked, context.messages))):
            context.result = _streamed(refusal) if context.stream else _whole(refusal)
            return
        # The session then keeps the history and resends it, which is what lets it be rewritten.
        context.options = {**(context.options or {}), "store": False}
        others = context.client_kwargs.get("middleware") or ()
        # Other middleware may retry the run, and a second pass would mask the stand-ins.
        if not any(isinstance(other, _ModelCalls) and other.guard is guard for other in others):
            context.client_kwargs["middleware"] = [*others, _ToolCalls(guard), _ModelCalls(guard)]
        await call_next()


def create_camp_middleware(threshold: float = 2.0, alpha: float = 0.3, **options: Any) -> CAMPAgentMiddleware:
    return CAMPAgentMiddleware(threshold, alpha, **options)


class _ToolCalls(FunctionMiddleware):
    """Lets an agent that a tool runs join the conversation."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    async def process(self, context: FunctionInvocationContext, call_next: CallNext) -> None:
        token = _caller.set([self._guard])
        try:
            await call_next()
        finally:
            _caller.get().clear()
            _caller.reset(token)


class _ModelCalls(ChatMiddleware):
    """Runs inside the tool loop, and after the agent's own chat middleware."""

    def __init__(self, guard: Guard) -> None:
        self.guard = guard

    async def process(self, context: ChatContext, call_next: CallNext) -> None:
        messages, options = context.messages, context.options or {}
        refuse_provider_history(options, _PROVIDER_HISTORY)
        context.messages, context.options = await to_thread(self.guard.mask, partial(_request, context))
        try:
            await call_next()
        finally:
            context.messages, context.options = messages, options
        response_format = options.get("response_format")
        if isinstance(context.result, ResponseStream):
            finalizer = partial(ChatResponse.from_updates, output_format_type=response_format)
            context.result = ResponseStream(restore_stream(context.result, self.guard), finalizer=finalizer)
        elif context.result is not None:
            context.result = await to_thread(self._restored, context.result, response_format)

    def _restored(self, response: ChatResponse, response_format: Any) -> ChatResponse:
        messages = [copy_of(reply, contents=restored(reply.contents, self.guard)) for reply in response.messages]
        # A value that the client has parsed holds stand-ins. Unset, it is parsed again from the restored text.
        return copy_of(response, messages=messages, _value=None, _value_parsed=False, _response_format=response_format)


def _request(context: ChatContext, changes: Changes) -> tuple[list[Message], Mapping[str, Any]]:
    options = dict(context.options or {})
    if options.get("instructions"):
        options["instructions"] = changes(Role.SYSTEM).data(options["instructions"])
    return masked(context.messages, changes), options


def _require_guardable(context: AgentContext) -> None:
    if not isinstance(getattr(context.agent, "client", None), ChatMiddlewareLayer):
        raise CallStopped("CAMP cannot guard this agent: its client does not run chat middleware.")
    if getattr(context.agent, "require_per_service_call_history_persistence", False):
        raise CallStopped(
            "CAMP cannot guard an agent with require_per_service_call_history_persistence: "
            "its history is added after the screening."
        )
    if context.session and context.session.service_session_id:
        raise held_by_provider("service_session_id")


def _whole(text: str) -> AgentResponse:
    return AgentResponse(messages=[Message("assistant", [text])])


def _streamed(text: str) -> ResponseStream[AgentResponseUpdate, AgentResponse]:
    async def updates() -> AsyncIterator[AgentResponseUpdate]:
        yield AgentResponseUpdate(role="assistant", contents=[Content.from_text(text)])

    return ResponseStream(updates(), finalizer=AgentResponse.from_updates)
