"""What the engine offers to a program."""

import dataclasses
import inspect
from collections.abc import Callable, Iterator
from pkgutil import resolve_name
from typing import get_args, get_type_hints

from tests.release.contract.facts import Facts, signature

# Each with all its public members.
WHOLE = [
    "engine.CAMPMasker",
    "engine.CAMPSession",
    "engine.policy.Policy",
    "engine.integrations.langchain.CAMPChain",
    "engine.integrations.langchain.CAMPCallbackHandler",
    "engine.integrations.agent_framework.CAMPAgentMiddleware",
]
SINGLE = [
    "engine.masker.CAMPMasker",
    "engine.session.CAMPSession",
    "engine.conversation.Conversation",
    "engine.conversation.Conversation.screen",
    "engine.conversation.Conversation.protect",
    "engine.conversation.Conversation.restore",
    "engine.state.SessionState.to_dict",
    "engine.state.SessionState.from_dict",
    "engine.integrations.agent_framework.create_camp_middleware",
]
PACKAGES = ["engine", "engine.integrations.langchain", "engine.integrations.agent_framework"]


def names() -> Facts:
    facts = {}
    for path in WHOLE:
        facts[path] = _described(resolve_name(path))
        facts |= {f"{path}.{name}": fact for name, fact in _members(resolve_name(path))}
    facts |= {path: _described(resolve_name(path)) for path in SINGLE}
    for package in PACKAGES:
        facts |= {f"{package}.__all__ {name}": "exported" for name in resolve_name(package).__all__}
    for package in PACKAGES[1:]:
        bases = resolve_name(f"{package}.CallStopped").__mro__
        facts |= {f"{package}.CallStopped is a {base.__name__}": "yes" for base in bases[1:-2]}
    conversation = resolve_name("engine.conversation.Conversation")(resolve_name("engine.policy.Policy")())
    facts["engine.conversation.Conversation().state"] = type(conversation.state).__name__
    return facts


def results() -> Facts:
    """Programs get these from `process_turn`, so the classes may live anywhere."""
    result = get_type_hints(resolve_name("engine.CAMPMasker").process_turn)["return"]
    hints = get_type_hints(result)
    facts = {f"result.{name}": fact for name, fact in _members(result)}
    facts |= {f"result.entities[].{name}": fact for name, fact in _members(get_args(hints["entities"])[0])}
    for field in ("decision", "risk_band"):
        facts |= {f"result.{field} {member.name}": repr(member.value) for member in hints[field]}
        facts[f"result.{field} is a str"] = str(issubclass(hints[field], str))
    return facts


def shipped_policies() -> Facts:
    return {
        f"engine.policy.SHIPPED_POLICIES[{name!r}] {setting}": repr(value)
        for name, policy in resolve_name("engine.policy.SHIPPED_POLICIES").items()
        for setting, value in policy.to_dict().items()
    }


def _members(owner: type) -> Iterator[tuple[str, str]]:
    ours = [base for base in owner.__mro__ if base.__module__.partition(".")[0] == "engine"]
    fields = {field.name for field in dataclasses.fields(owner)} if dataclasses.is_dataclass(owner) else set()
    for name in sorted(fields.union(*map(vars, ours))):
        if not name.startswith("_"):
            yield name, "attribute" if name in fields else _described(getattr(owner, name))


def _described(thing: object) -> str:
    if inspect.isclass(thing):
        return f"class {signature(thing.__init__)}"
    return signature(thing) if callable(thing) else "attribute"


PARTS: dict[str, Callable[[], Facts]] = {"engine": names, "results": results, "policies": shipped_policies}
