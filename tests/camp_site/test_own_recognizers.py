from tests.server import camp


def test_a_bad_recognizer_file_stops_the_server_with_its_cause(tmp_path):
    (tmp_path / "own.yaml").write_text("recognizers: [{name: lockers, supported_entity: LOCKER}]")
    run = camp(tmp_path / "data", "serve", "--port", "0", CAMP_RECOGNIZERS=str(tmp_path / "own.yaml"))
    assert run.returncode == 1
    assert "own.yaml, which cannot be used. Recognizer 1:" in run.stderr
    assert "Traceback" not in run.stderr
