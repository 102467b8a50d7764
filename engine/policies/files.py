"""A policy as a file, as the admin exports it. It never holds the terms that are always hidden."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from engine.policies.policy import Policy

# For the application that imports the file. The engine has no use for them.
_SETUP = ("retention_days", "left_out")
_UNSTORABLE = re.compile(r"(?<!\\)(?>(?:\\\\)*)\\u0000|[\ud800-\udfff]")


class PolicyFile(NamedTuple):
    name: str
    policy: Policy
    setup: Mapping[str, Any]


def dump_policy(name: str, policy: Policy, setup: Mapping[str, Any] | None = None) -> bytes:
    return (
        json.dumps({"name": name, **policy.to_dict(), **(setup or {})}, indent=2, ensure_ascii=False).encode() + b"\n"
    )


def parse_policy(data: bytes) -> tuple[str, Policy]:
    """The name and the policy. A ValueError says what is wrong with the file."""
    return read_policy_file(data)[:2]


def read_policy_file(data: bytes) -> PolicyFile:
    settings = _read_json(data)
    apart = {key: settings.pop(key) for key in ("name", *_SETUP) if isinstance(settings, dict) and key in settings}
    policy, name = Policy.from_dict(settings), apart.pop("name", "")
    if policy.always_hidden:
        raise ValueError("A policy file cannot hold terms always hidden. Remove always_hidden, and add them apart.")
    return PolicyFile(name if isinstance(name, str) else "", policy, apart)


def _read_json(data: bytes) -> Any:
    try:
        settings = json.loads(data)
        written = json.dumps(settings, ensure_ascii=False)
    except json.JSONDecodeError as error:
        raise ValueError(f"This is not a policy file: its JSON breaks at line {error.lineno}.") from None
    except (UnicodeError, RecursionError):
        raise ValueError("This is not a policy file, which is JSON in UTF-8.") from None
    except ValueError:
        raise ValueError("This policy file holds a number with thousands of digits.") from None
    if _UNSTORABLE.search(written):
        raise ValueError("This policy file holds a NUL or half of a surrogate pair.")
    return settings
