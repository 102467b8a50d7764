from collections.abc import Iterable, Mapping

from engine.values.errors import CallStopped


def held_by_provider(setting: str) -> CallStopped:
    return CallStopped(f"CAMP cannot rewrite a history that the provider holds. Remove {setting}, and resend it.")


def refuse_provider_history(settings: Mapping[str, object], names: Iterable[str]) -> None:
    for name in names:
        if settings.get(name):
            raise held_by_provider(name)
