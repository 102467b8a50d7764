from concurrent.futures import Future

from sessions_app.providers.base import Chat, Emit, Provider


class ScriptedProvider(Provider):
    """Gives one prepared reply, and contacts nothing."""

    def __init__(self, reply: str = "") -> None:
        super().__init__("Demo data (nothing was contacted)", "scripted replies", context_tokens=100_000)
        self.reply = reply

    def _begin(self, chat: Chat, emit: Emit) -> Future[None]:
        emit(self.reply)
        finished: Future[None] = Future()
        finished.set_result(None)
        return finished
