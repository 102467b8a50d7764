from collections.abc import Iterable, Mapping


class CallStopped(RuntimeError):
    """CAMP could not protect a call to the model, or the policy refuses it. Nothing was sent."""


def cannot_screen(kind: str) -> CallStopped:
    return CallStopped(f"CAMP screens only text, so it stopped a call that holds content of type {kind}.")


def held_by_provider(setting: str) -> CallStopped:
    return CallStopped(f"CAMP cannot rewrite a history that the provider holds. Remove {setting}, and resend it.")


def refuse_provider_history(settings: Mapping[str, object], names: Iterable[str]) -> None:
    for name in names:
        if settings.get(name):
            raise held_by_provider(name)
