class CallStopped(RuntimeError):
    """CAMP could not protect a call to the model, or the policy refuses it. Nothing was sent."""


def cannot_screen(kind: str) -> CallStopped:
    return CallStopped(f"CAMP screens only text, so it stopped a call that holds content of type {kind}.")
