import subprocess
import sys

import pytest

from sessions_app.providers import ConfigError, Kind, ProviderConfig, config_from_environment, provider_for


def configured(**settings):
    return config_from_environment({f"CAMP_LLM_{name.upper()}": value for name, value in settings.items()})


def test_nothing_configured_means_the_built_in_model_whatever_openai_settings_exist():
    config = config_from_environment({"OPENAI_API_KEY": "sk-other", "CAMP_LLM_API_KEY": " ", "CAMP_LLM_MODEL": ""})
    assert config == ProviderConfig(Kind.BUILTIN, "HuggingFaceTB/SmolLM2-360M-Instruct")


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("135M", "135M"),
        (" 135m\n", "135M"),
        ("smollm2:1.7b", "1.7B"),
        ("SmolLM2-360M-Instruct", "360M"),
        ("HuggingFaceTB/SmolLM2-135M-Instruct", "135M"),
    ],
)
def test_a_model_alone_names_a_size_of_the_built_in_one(name, size):
    assert configured(model=name) == ProviderConfig(Kind.BUILTIN, f"HuggingFaceTB/SmolLM2-{size}-Instruct")


def test_a_key_alone_means_openai(tmp_path):
    config = configured(api_key="sk-secret\n")
    assert (config.kind, config.base_url, config.api_key) == (Kind.OPENAI, "https://api.openai.com/v1", "sk-secret")
    provider = provider_for(config, tmp_path)
    assert (provider.name, provider.model) == ("api.openai.com", "gpt-4o-mini")
    assert "sk-secret" not in repr(config)


@pytest.mark.parametrize(
    ("url", "kind"),
    [
        ("https://acme.openai.azure.com", Kind.AZURE),
        ("https://acme.cognitiveservices.azure.com/openai/v1/", Kind.AZURE),
        ("https://acme.services.ai.azure.com/openai/v1", Kind.AZURE),
        ("https://acme.openai.azure.us/", Kind.AZURE),
        ("https://gateway.example/openai/deployments/chat", Kind.AZURE),
        ("https://gateway.example/?api-version=2024-10-21", Kind.AZURE),
        ("https://gateway.example/openai/v1", Kind.OPENAI),
        ("https://acme.openai.azure.com.example/v1", Kind.OPENAI),
        ("http://localhost:11434/v1", Kind.OPENAI),
    ],
)
def test_azure_is_recognised_from_the_base_url(url, kind):
    assert configured(base_url=url, model="chat").kind is kind


def test_an_azure_deployment_address_names_its_own_model():
    assert configured(base_url="https://acme.openai.azure.com/openai/deployments/help?api-version=1").model == "help"


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"model": "sk-secret"}, "CAMP_LLM_MODEL.*135M, 360M or 1.7B"),
        ({"model": "Someone/SmolLM2-135M-Instruct"}, "CAMP_LLM_MODEL"),
        ({"base_url": "http://localhost/v1"}, "CAMP_LLM_MODEL"),
        ({"base_url": "localhost:11434", "model": "m"}, "CAMP_LLM_BASE_URL"),
        ({"base_url": "http://localhost:port", "model": "m"}, "CAMP_LLM_BASE_URL"),
        ({"base_url": "http://[::1/v1", "model": "m"}, "CAMP_LLM_BASE_URL"),
        ({"base_url": "http://local host/v1", "model": "m"}, "CAMP_LLM_BASE_URL"),
        ({"base_url": "http://me:sk-secret@localhost", "model": "m"}, "CAMP_LLM_BASE_URL"),
        ({"api_key": "“sk-secret”"}, "CAMP_LLM_API_KEY"),
        ({"api_key": "sk-secret\nmore"}, "CAMP_LLM_API_KEY"),
        ({"context_tokens": "8k"}, "CAMP_LLM_CONTEXT_TOKENS"),
        ({"context_tokens": "0"}, "CAMP_LLM_CONTEXT_TOKENS"),
        ({"timeout": "0"}, "CAMP_LLM_TIMEOUT"),
    ],
)
def test_a_bad_setting_is_named_but_not_quoted(settings, named):
    with pytest.raises(ConfigError, match=named) as raised:
        configured(**settings)
    assert "sk-secret" not in str(raised.value)
    assert raised.value.field == named.partition(".")[0].removeprefix("CAMP_LLM_").lower()
    assert "CAMP_LLM" not in raised.value.plain
    assert raised.value.plain.endswith(".")


def test_anthropic_itself_needs_a_key_but_no_address(tmp_path):
    assert provider_for(ProviderConfig(Kind.ANTHROPIC, "m", api_key="key"), tmp_path).name == "api.anthropic.com"
    with pytest.raises(ConfigError) as raised:
        ProviderConfig(Kind.ANTHROPIC, "m")
    assert (raised.value.field, raised.value.plain) == ("api_key", "The API key is missing. Anthropic needs one.")


@pytest.mark.parametrize("kind", Kind)
def test_a_provider_goes_by_its_given_name(tmp_path, kind):
    assert provider_for(ProviderConfig(kind, "135M", "http://localhost", name="Ours"), tmp_path).name == "Ours"


def test_equal_configurations_share_a_provider(tmp_path):
    assert provider_for(configured(), tmp_path) is provider_for(configured(model="360m"), tmp_path)
    assert provider_for(configured(), tmp_path) is not provider_for(configured(model="135m"), tmp_path)


def test_choosing_a_provider_imports_no_heavy_library():
    script = """
import pathlib, sys
from sessions_app.providers import config_from_environment, provider_for
for environ in ({}, {"CAMP_LLM_API_KEY": "key"}):
    provider_for(config_from_environment(environ), pathlib.Path("unused"))
print(sorted({"anthropic", "openai", "ctranslate2", "tokenizers", "huggingface_hub", "django"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
