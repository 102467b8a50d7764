"""Which model to use, and how the CAMP_LLM_ settings say so."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from urllib.parse import urlsplit

OLLAMA_PORT = 11434
ANTHROPIC_URL = "https://api.anthropic.com"
OPENAI_URL = "https://api.openai.com/v1"
_OPENAI_MODEL = "gpt-4o-mini"
_AZURE_HOST = re.compile(r"\.(openai|cognitiveservices|services\.ai|api\.cognitive)\.(azure|microsoft)\.(com|us|cn)$")
_AZURE_DEPLOYMENT = re.compile(r"/openai/deployments/([^/?]+)")
_BUILTIN_NAME = re.compile(r"(?:(?:HuggingFaceTB/)?SmolLM2[-:])?(135M|360M|1\.7B)(?:-Instruct)?", re.IGNORECASE)
_VISIBLE_ASCII = re.compile(r"[!-~]*")
_MIN_CONTEXT_TOKENS = 128
_MAX_TIMEOUT = 3600


class Kind(StrEnum):
    BUILTIN = "builtin"
    OPENAI = "openai"
    AZURE = "azure"
    ANTHROPIC = "anthropic"


class ConfigError(ValueError):
    """`str()` is for someone who sets variables; `field` and `plain` are for a form."""

    def __init__(self, field: str, message: str, plain: str = "") -> None:
        super().__init__(field, message, plain)
        self.field = field
        self.plain = plain or re.sub(r" \(CAMP_LLM_\w+\)", "", message)
        self._message = message

    def __str__(self) -> str:
        return self._message


@dataclass(frozen=True)
class ProviderConfig:
    """Raises ConfigError naming a bad setting, but never its value, which may be a misplaced key."""

    kind: Kind
    model: str
    base_url: str = ""
    api_key: str = field(default="", repr=False)
    context_tokens: int | None = None
    # Seconds that an endpoint may stay silent.
    timeout: float = 60
    # What people see. Without it, a provider goes by its host.
    name: str = ""

    def __post_init__(self) -> None:
        if Kind(self.kind) is Kind.BUILTIN:
            builtin_model(self.model)
        else:
            self._check_endpoint()
        if self.context_tokens is not None and self.context_tokens < _MIN_CONTEXT_TOKENS:
            raise ConfigError(
                "context_tokens", f"The context size (CAMP_LLM_CONTEXT_TOKENS) must be at least {_MIN_CONTEXT_TOKENS}."
            )
        if not 0 < self.timeout <= _MAX_TIMEOUT:
            raise ConfigError(
                "timeout", f"The timeout (CAMP_LLM_TIMEOUT) must be above 0 and at most {_MAX_TIMEOUT} seconds."
            )

    def _check_endpoint(self) -> None:
        if self.kind == Kind.ANTHROPIC and not self.base_url and not self.api_key:
            raise ConfigError("api_key", "The API key (CAMP_LLM_API_KEY) is missing. Anthropic needs one.")
        if self.base_url or self.kind == Kind.AZURE or not self.api_key:
            _check_url(self.base_url)
        if not self.model:
            raise ConfigError("model", "The model (CAMP_LLM_MODEL) is missing. Give its name as the endpoint knows it.")
        if not _VISIBLE_ASCII.fullmatch(self.api_key):
            raise ConfigError(
                "api_key", "The API key (CAMP_LLM_API_KEY) holds a space or an unusual character. Copy it again."
            )


def config_from_environment(environ: Mapping[str, str]) -> ProviderConfig:
    base_url, model, api_key = (_setting(environ, name) for name in ("BASE_URL", "MODEL", "API_KEY"))
    if base_url:
        _check_url(base_url)
        kind = Kind.AZURE if _is_azure(base_url) else Kind.OPENAI
        if deployment := _AZURE_DEPLOYMENT.search(base_url):
            model = model or deployment[1]
    elif api_key:
        kind, base_url, model = Kind.OPENAI, OPENAI_URL, model or _OPENAI_MODEL
    else:
        kind, model = Kind.BUILTIN, builtin_model(model)
    timeout = _whole_number(environ, "TIMEOUT")
    return ProviderConfig(
        kind,
        model,
        base_url,
        api_key,
        context_tokens=_whole_number(environ, "CONTEXT_TOKENS"),
        timeout=ProviderConfig.timeout if timeout is None else timeout,
    )


def builtin_model(name: str) -> str:
    """The hub id of the built-in model's size that `name` stands for."""
    size = _BUILTIN_NAME.fullmatch(name or "360M")
    if not size:
        raise ConfigError(
            "model",
            "The model (CAMP_LLM_MODEL) is not a size of the built-in one: 135M, 360M or 1.7B. "
            "For any other model, also set CAMP_LLM_BASE_URL or CAMP_LLM_API_KEY.",
            plain="The model is not a size of the built-in one: 135M, 360M or 1.7B.",
        )
    return f"HuggingFaceTB/SmolLM2-{size[1].upper()}-Instruct"


def _setting(environ: Mapping[str, str], name: str) -> str:
    return environ.get(f"CAMP_LLM_{name}", "").strip()


def _whole_number(environ: Mapping[str, str], name: str) -> int | None:
    text = _setting(environ, name)
    try:
        return int(text) if text else None
    except ValueError:
        raise ConfigError(
            name.lower(), f"CAMP_LLM_{name} must be a whole number, in digits only.", plain="Use digits only."
        ) from None


def _check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in {"http", "https"} and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not _VISIBLE_ASCII.fullmatch(url):
        raise ConfigError(
            "base_url", "The base URL (CAMP_LLM_BASE_URL) must be a whole address, such as http://localhost:11434/v1."
        )
    if "@" in parts.netloc:
        raise ConfigError(
            "base_url",
            "The base URL (CAMP_LLM_BASE_URL) must not hold a password. Use CAMP_LLM_API_KEY.",
            plain="The base URL must not hold a password. Give it as the API key.",
        )


def _is_azure(url: str) -> bool:
    parts = urlsplit(url)
    return bool(
        _AZURE_HOST.search(parts.hostname or "") or _AZURE_DEPLOYMENT.search(url) or "api-version=" in parts.query
    )
