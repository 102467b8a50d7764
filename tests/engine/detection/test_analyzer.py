import gc
import logging
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine.detection import detect
from tests.engine.detection.examples import MARK, OTHERS

TEXTS = [MARK.sub(r"\2", example) for example in OTHERS]

WATCH_SOCKETS = """
import socket, sys
seen = []
reaching_out = {"socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname", "subprocess.Popen"}
sys.addaudithook(lambda event, _: seen.append(event) if event in reaching_out else None)
from engine.detection import detect
assert "spacy" not in sys.modules
print(*sorted(found.entity_type for found in detect("Ask Maria Lopez at maria@example.co.uk about her metformin")))
print(seen)
socket.getaddrinfo("127.0.0.1", None)
print(seen)
"""


def test_loading_and_running_open_no_network_connection():
    root = Path(engine.__file__).parent.parent
    run = subprocess.run([sys.executable, "-c", WATCH_SOCKETS], cwd=root, capture_output=True, text=True, check=True)
    assert run.stdout.splitlines() == ["EMAIL_ADDRESS MEDICAL PERSON", "[]", "['socket.getaddrinfo']"]


FORK = """
import os, sys
from engine.detection import detect
detect("Ask Maria Lopez")
if not os.fork():
    sys.exit(0 if detect("Ask Maria Lopez") else 1)
sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
"""


def test_a_process_forked_after_loading_detects_and_exits():
    root = Path(engine.__file__).parent.parent
    assert subprocess.run([sys.executable, "-c", FORK], cwd=root, timeout=120, check=False).returncode == 0


def test_no_word_of_a_message_is_logged(caplog):
    with caplog.at_level(logging.DEBUG):
        assert detect("My name is Quillon Varga, SSN 219-09-9999", previous=["Is that Ottoline?"])
    assert not any(word in caplog.text.lower() for word in ("quillon", "9999", "ottoline"))


def test_the_tagger_remembers_nothing_of_a_message():
    def kept():
        texts = (each for each in gc.get_referents(*gc.get_objects()) if isinstance(each, str))
        return [text for text in texts if text.lower().endswith("hessaly") and len(text) > len("hessaly")]

    # Put together here, or this file's own constant would be found.
    assert detect(f"My name is {'Thessal' + chr(121)} Torres")
    gc.collect()
    assert kept() == []


def test_threads_get_the_results_that_one_would():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(detect, TEXTS * 2)) == list(map(detect, TEXTS)) * 2


def test_a_long_text_is_read_to_its_end():
    text = "My name is Maria Lopez. I live in Denver. " * 300
    assert [text[found.start : found.end] for found in detect(text)] == ["Maria Lopez", "Denver"] * 300


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(TEXTS) | st.text(st.characters(), max_size=8), max_size=5).map("".join))
def test_spans_are_ordered_apart_and_inside_any_text(text):
    spans = detect(text, previous=["What is your name and SSN?"])
    assert all(0 <= span.start < span.end <= len(text) for span in spans)
    assert all(first.end <= second.start for first, second in pairwise(spans))
