from tests.chat_socket import ChatSocket
from tests.server import Server, Visitor, camp


def test_a_running_server_is_backed_up_and_rotated_and_the_backup_is_restored(tmp_path, provider, provider_settings):
    server, backup = Server(tmp_path / "data", **provider_settings), str(tmp_path / "backup")
    with server:
        admin = Visitor(server.url, "admin")
        with ChatSocket(admin) as chat:
            chat.say("Before")
            assert camp(server.data_dir, "backup", backup).returncode == 0
            assert "Rewrapped" in camp(server.data_dir, "rotate_keys").stdout
            assert chat.say("After")["status"] == "done"
        assert "Stop it first" in camp(server.data_dir, "restore", backup).stderr

    new_key = (server.data_dir / "master.key").read_text().split()[0]
    assert "does not open this backup" in camp(server.data_dir, "restore", backup, CAMP_MASTER_KEY=new_key).stderr
    assert "not a whole CAMP backup" in camp(server.data_dir, "restore", str(server.log_path)).stderr
    assert camp(server.data_dir, "restore", backup).returncode == 0

    with server, ChatSocket(admin, chat.session_id) as chat:
        assert [turn["parts"][0]["text"] for turn in chat.turns.values()] == ["Before"]
