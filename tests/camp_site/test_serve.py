import re
import shutil
import socket
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import requests

from tests.chat_socket import ChatSocket
from tests.server import Server, Visitor, camp
from tests.trial_model import trial_models_dir


def only_line(result):
    assert result.returncode != 0
    (line,) = (result.stdout + result.stderr).splitlines()
    return line


def test_the_first_start_sets_up_and_a_reply_cut_by_ctrl_c_resumes_at_the_next(tmp_path, provider, provider_settings):
    server = Server(tmp_path / "data", fresh=True, CAMP_ADMIN_PASSWORD="", **provider_settings)
    provider.reply = lambda messages: "We are sorry for the delay. " * 10
    provider.pause_after(5)
    with server:
        password = re.search(r"Password: (\S+)", server.log_path.read_text())[1]
        admin = Visitor(server.url, "admin", password)
        page = admin.get("/chat/").text
        chat = ChatSocket(admin)
        sent = chat.submit("Hello")
        chat.receive("reply")

    assert server.process.returncode == 0
    assert "Traceback" not in server.log_path.read_text()
    assert all(name in page for name in ("General", "Hiring", "Healthcare", "Finance", "Strict"))
    assert {stat.S_IMODE(file.stat().st_mode) for file in server.data_dir.iterdir()} == {0o600}

    provider.resume()
    server.fresh = False
    with server, ChatSocket(admin, chat.session_id) as chat:
        assert chat.finished(sent)["status"] == "done"
    assert "Password" not in server.log_path.read_text()


def test_a_gateway_call_that_outlasts_the_server_is_told_to_try_again(tmp_path, provider, provider_settings):
    provider.pause_after(1)
    with ThreadPoolExecutor() as threads, Server(tmp_path / "data", **provider_settings) as server:
        key = camp(server.data_dir, "create_api_key", "admin", "--name", "Bot").stdout.split()[-1]
        body = {"model": "Support", "messages": [{"role": "user", "content": "Hello"}]}
        url, headers = f"{server.url}/v1/chat/completions", {"Authorization": f"Bearer {key}"}
        call = threads.submit(requests.post, url, json=body, headers=headers, timeout=60)
        assert provider.paused.wait(60)

    response = call.result()
    assert (response.status_code, response.headers.get("x-should-retry")) == (503, "true")
    assert response.json()["error"]["code"] == "interrupted"


def test_a_taken_port_gets_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = camp(tmp_path, "serve", "--port", str(taken.getsockname()[1]))

    assert "already in use" in only_line(result)


def test_an_unwritable_folder_gets_one_line(tmp_path):
    (tmp_path / "file").touch()

    assert "Cannot write to the data folder" in only_line(camp(tmp_path / "file" / "data", "serve"))


@pytest.mark.parametrize(
    ("key", "cause"), [("not the key of this folder", "Wrong master key"), ("short", "fewer than")]
)
def test_a_wrong_master_key_gets_one_line(server, key, cause):
    assert cause in only_line(camp(server.data_dir, "serve", "--port", "0", CAMP_MASTER_KEY=key))


def test_a_lost_master_key_is_not_silently_replaced(server, tmp_path):
    shutil.copytree(server.data_dir, tmp_path / "data", ignore=shutil.ignore_patterns("master.key"))

    assert "Cannot read the master key" in only_line(camp(tmp_path / "data", "serve", "--port", "0"))


def test_a_body_that_would_be_spooled_to_disk_is_refused(server):
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(b"POST /login/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99000000\r\n\r\n")

        assert b" 413 " in connection.recv(100)


def test_the_real_trial_model_answers_through_the_socket(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "models").symlink_to(trial_models_dir())
    with Server(tmp_path / "data", CAMP_LLM_MODEL="HuggingFaceTB/SmolLM2-135M-Instruct") as server:
        admin = Visitor(server.url, "admin")
        with ChatSocket(admin) as chat:
            turn = chat.say("What is the capital of France? Answer in one sentence.")
        (request,) = admin.get(f"/chat/{chat.session_id}/turns/0/sent/").json()["requests"]

    assert "Paris" in turn["reply_text"]
    assert "135M" in request["model"]


def test_a_built_wheel_serves_pages_and_screens_outside_the_checkout(tmp_path, provider, provider_settings):
    target = tmp_path / "site"
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", target]
    subprocess.run([*install, Path(__file__).parents[2]], check=True)
    command = [sys.executable, str(target / "bin" / "camp")]

    with Server(tmp_path / "data", command, PYTHONPATH=str(target), **provider_settings) as server:
        admin = Visitor(server.url, "admin")
        assets = re.findall(r'"(/static/[^"]+)"', admin.get("/chat/").text)
        assert {admin.get(asset).status_code for asset in assets} == {200}
        with ChatSocket(admin) as chat:
            assert chat.say("My name is Michael Torres.")["score"] == 0.6
