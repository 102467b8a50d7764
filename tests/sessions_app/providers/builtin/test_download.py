import signal
import subprocess
import sys
import threading
import time

import pytest

from sessions_app.providers import Kind, ProviderConfig, provider_for
from sessions_app.providers.builtin import download_status, start_download
from sessions_app.providers.builtin.download import model_folder
from tests.sessions_app.providers.builtin.hub import Hub
from tests.sessions_app.providers.support import failure, prompt
from tests.trial_model import TRIAL_CONFIG, settled_status

SERVER = """
import pathlib, sys
from sessions_app.providers.builtin import start_download
from tests.trial_model import TRIAL_CONFIG, settled_status
start_download(TRIAL_CONFIG, pathlib.Path(sys.argv[1]), print)
sys.exit(settled_status(pathlib.Path(sys.argv[1])).state != "ready")
"""


@pytest.fixture(autouse=True)
def hub(monkeypatch):
    with Hub() as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        yield hub
        hub.flowing.set()
        hub.shutdown()


def download(models_dir, report=print):
    start_download(TRIAL_CONFIG, models_dir, report)
    return settled_status(models_dir)


def other_server(models_dir):
    return subprocess.Popen([sys.executable, "-c", SERVER, models_dir], stderr=subprocess.DEVNULL)


def partial_progress(models_dir):
    deadline = time.monotonic() + 60
    while not (status := download_status(TRIAL_CONFIG, models_dir)).percent and time.monotonic() < deadline:
        time.sleep(0.02)
    return status


def downloads_of_weights(hub):
    return sum(request[:2] == ("GET", "model.safetensors") for request in hub.requests)


def test_the_model_is_fetched_once_with_progress_and_no_token(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_ambient")
    assert download_status(TRIAL_CONFIG, tmp_path).state == "waiting"
    lines = []
    hub.flowing.clear()
    start_download(TRIAL_CONFIG, tmp_path, lines.append)
    status = partial_progress(tmp_path)
    assert status.state == "downloading"
    assert 0 < status.percent <= 50
    hub.flowing.set()
    assert download(tmp_path).state == "ready"
    assert status.detail in lines
    assert any(line.startswith("Converting") for line in lines)
    assert {name for _, name, _ in hub.requests} == set(hub.files)
    assert not any("Authorization" in headers for _, _, headers in hub.requests)
    assert downloads_of_weights(hub) == 1

    hub.requests.clear()
    assert other_server(tmp_path).wait(60) == 0
    assert hub.requests == []


def test_a_second_process_follows_the_first_ones_download(hub, tmp_path):
    hub.flowing.clear()
    with other_server(tmp_path) as first:
        assert hub.halfway.wait(60)
        start_download(TRIAL_CONFIG, tmp_path, print)
        followed = partial_progress(tmp_path)
        hub.flowing.set()
    assert (followed.state, first.returncode) == ("downloading", 0)
    assert settled_status(tmp_path).state == "ready"
    assert downloads_of_weights(hub) == 1


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_download_leaves_no_process_and_no_broken_model(hub, tmp_path, how):
    hub.flowing.clear()
    with other_server(tmp_path) as server:
        assert hub.halfway.wait(60)
        server.send_signal(how)
    assert hub.disconnected.wait(10)
    assert not model_folder(TRIAL_CONFIG, tmp_path).exists()
    hub.flowing.set()
    assert other_server(tmp_path).wait(60) == 0
    assert (model_folder(TRIAL_CONFIG, tmp_path) / "model.bin").exists()
    assert list(tmp_path.rglob("*.incomplete")) == []


def test_a_failure_says_why_and_a_later_start_tries_again(hub, tmp_path):
    weights = hub.files.pop("model.safetensors")
    error, _ = failure(provider_for(TRIAL_CONFIG, tmp_path))
    assert (error.code, error.message) == ("model_unavailable", download_status(TRIAL_CONFIG, tmp_path).detail)
    assert "HTTP 403" in error.message

    hub.files["model.safetensors"] = weights[:1000]
    assert "could not be converted" in download(tmp_path).detail
    assert [path for path in tmp_path.iterdir() if path.is_dir()] == []

    hub.files["model.safetensors"] = weights
    assert download(tmp_path).state == "ready"


def test_offline_mode_is_named_as_the_cause(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert "HF_HUB_OFFLINE" in download(tmp_path).detail


def test_an_unwritable_folder_is_named_as_the_cause(tmp_path):
    (tmp_path / "file").touch()
    assert "models could not be written" in download(tmp_path / "file" / "models").detail


def test_a_reply_that_waits_for_the_model_can_be_stopped(hub, tmp_path):
    hub.flowing.clear()
    assert not any(provider_for(TRIAL_CONFIG, tmp_path).stream(prompt(), cancelled=hub.halfway))
    assert download_status(TRIAL_CONFIG, tmp_path).state == "downloading"
    hub.flowing.set()
    assert settled_status(tmp_path).state == "ready"


def test_an_endpoint_needs_no_download(hub, tmp_path):
    config = ProviderConfig(Kind.OPENAI, "chat", "http://localhost/v1")
    start_download(config, tmp_path, print)
    assert download_status(config, tmp_path).state == "ready"
