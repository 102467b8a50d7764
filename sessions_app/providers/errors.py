"""What can go wrong with a model, in words for the person who is waiting for its reply."""

_MESSAGES = {
    "timeout": "The model took too long to answer. Try again.",
    "unreachable": "CAMP could not connect to the model. Try again, or ask an admin to check the provider's address.",
    "rate_limited": "The provider is getting too many requests. Wait a moment, then try again.",
    "quota": "The provider account is out of quota. Ask an admin to check its billing, then try again.",
    "bad_key": "The provider refused CAMP's API key. Ask an admin to check the key.",
    "forbidden": "The provider does not allow this request. Ask an admin to check that the key may use this model, "
    "and that the provider accepts CAMP's network and region.",
    "too_large": "This request is larger than the provider account's limit, so waiting will not help. Shorten the "
    "last message or start a new session, or ask an admin to lower the model's context size.",
    "adjusted": "The provider does not take one of CAMP's request options, which CAMP has now adjusted. Try again.",
    "unknown_model": "The provider does not know this model. Ask an admin to check the model's name and the base URL.",
    "server_error": "The provider had an error of its own. Try again in a moment.",
    "rejected": "The provider rejected the request. Change it, or ask an admin to look at the provider's log.",
    "redirect": "The provider's address redirects elsewhere, which CAMP does not follow. Ask an admin to correct it.",
    "bad_response": "The provider's answer was not a chat reply. Ask an admin to check the base URL.",
    "cut": "The connection to the model broke before the reply was complete. Try again.",
    "context_full": "This is too long for the model's context. Shorten or remove the last message, or start a new "
    "session. If it keeps happening, ask an admin to check the model's context size.",
    "length": "The reply reached its length limit and was cut short. Ask the model to continue, or try again.",
    "unfinished": "The model stopped without saying that its reply was complete. Ask it to continue, or try again.",
    "content_filter": "The provider's content filter stopped this reply. Reword the message and send it again.",
    "empty": "The model sent an empty reply. Try again.",
    "internal": "CAMP hit a fault while talking to the model. Try again, or ask an admin to look at the server's log.",
}


class ProviderError(Exception):
    """The message never quotes the provider or the prompt: servers echo the request in their errors.

    `nothing_sent` is true only where it is certain that no byte of the request left.
    """

    def __init__(self, code: str, message: str = "", *, nothing_sent: bool = False) -> None:
        self.code = code
        self.nothing_sent = nothing_sent
        self.message = message or _MESSAGES[code]
        super().__init__(code, self.message)

    def __str__(self) -> str:
        return self.message
