import logging
from threading import Event

import pytest
from presidio_analyzer import EntityRecognizer, Pattern, PatternRecognizer, RecognizerResult

from engine import CAMPMasker
from engine.detection import BadRecognizer, RecognizerFailed, added, analyzer, detect, load_detector
from engine.detection.added_sources import added_recognizers

FILE = r"""
recognizers:
  - name: locker key
    supported_language: de
    supported_entity: LOCKER
    patterns: [{name: weak, regex: '\bL\d{3}\b', score: 0.1}]
    context: [Schließfach, casier privé]
  - name: ships
    type: custom
    supported_entity: PERSON
    supported_languages: [{language: fr, context: [navire]}]
    deny_list: [Étoile Polaire]
  - name: weak national number
    supported_entity: NATIONAL_ID
    patterns: [{name: weak, regex: '\bQ\d\d\b', score: 0.05}]
    context: [kennitala]
  - name: badges
    supported_entity: BADGE
    patterns: [{name: badge, regex: '\bB-\d{6}\b', score: 0.6}]
  - {name: unused, enabled: false, supported_entity: WORD, deny_list: [ready]}
"""
RELEASED = Event()


class AfterHull(EntityRecognizer):
    def __init__(self):
        super().__init__(["HULL"], "hull mark", "nl")

    def load(self):
        pass

    def analyze(self, text, entities, nlp_artifacts):
        if "explode" in text:
            raise ValueError(text)
        if "overrun" in text:
            return [RecognizerResult("HULL", 0, len(text) + 1, 1)]
        if "stall" in text:
            RELEASED.wait()
        marks = [token for token in nlp_artifacts.tokens[1:] if nlp_artifacts.lemmas[token.i - 1] == "hull"]
        return [RecognizerResult("HULL", mark.idx, mark.idx + len(mark), 0.9) for mark in marks]


def endless():
    return [PatternRecognizer("SLOW", "endless", patterns=[Pattern("endless", r"(?:z|zz)+(?<!z)!", 0.9)])]


@pytest.fixture(scope="module")
def configured(tmp_path_factory):
    load_detector()
    path = tmp_path_factory.mktemp("recognizers") / "own.yaml"
    path.write_text(FILE, encoding="utf-8")
    stock = "presidio_analyzer.predefined_recognizers.PlPeselRecognizer"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CAMP_RECOGNIZERS", f"{path}, {__name__}:AfterHull,{__name__}:endless,{stock}")
        engine = analyzer._analyzer.__wrapped__()
    # Its guesses at the words nearby are beside the point.
    engine.registry.remove_recognizer("tagger")
    return engine


@pytest.fixture
def _own(configured, monkeypatch):
    monkeypatch.setattr(analyzer, "_analyzer", lambda: configured)


@pytest.mark.usefixtures("_own")
@pytest.mark.parametrize(
    ("previous", "text", "expected"),
    [
        ([], "it is L204 and ready", []),
        ([], "schließfach L204", [("LOCKER", "L204", "locker key")]),
        ([], "casier privé L204", [("LOCKER", "L204", "locker key")]),
        (["Quel casier privé ?"], "L204", [("LOCKER", "L204", "locker key")]),
        ([], "on the étoile polaire", [("PERSON", "étoile polaire", "ships")]),
        ([], "see Q12", []),
        ([], "kennitala Q12", [("NATIONAL_ID", "Q12", "weak national number")]),
        ([], "employee ID B-204177", [("BADGE", "B-204177", "badges")]),
        ([], "the hull seven leaks", [("HULL", "seven", "hull mark")]),
        ([], "it is 44051401359", [("PL_PESEL", "44051401359", "PlPeselRecognizer")]),
    ],
)
def test_an_added_recognizer_reads_every_language_with_its_context(previous, text, expected):
    found = detect(text, previous=previous)
    assert [(each.entity_type, text[each.start : each.end], each.recognizer) for each in found] == expected


@pytest.mark.usefixtures("_own")
def test_its_finding_is_hidden_and_no_word_is_logged(caplog):
    with caplog.at_level(logging.DEBUG):
        sent = CAMPMasker(threshold=0).process_turn("please open schließfach L204", 0).sent_to_llm
    assert sent.endswith(" [LOCKER_1]")
    assert not any(word in caplog.text.lower() for word in ("please", "l204"))


@pytest.mark.usefixtures("_own")
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("explode L204", "'hull mark' raised ValueError"),
        ("overrun L204", "'hull mark' raised .*BadOffsets"),
        ("stall L204", "'hull mark' took more than"),
        ("L204 " + "z" * 80 + "!", "'endless' (took more than|raised .*TimedOut)"),
    ],
)
def test_a_failure_or_timeout_stops_screening_and_quotes_nothing(text, cause, monkeypatch, caplog):
    monkeypatch.setattr(added, "SECONDS_ALLOWED", 1)
    RELEASED.clear()
    with pytest.raises(RecognizerFailed, match=cause) as raised:
        detect(text)
    RELEASED.set()
    assert str(raised.value) in caplog.text
    assert "L204" not in caplog.text
    assert raised.value.__context__ is None


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "list under `recognizers:`"),
        ("recognizers:\n  - deny_list: [Varga\n", "not valid YAML: see line 3"),
        ("recognizers: [!!python/name:os.getcwd ]", "not valid YAML"),
        ("recognizers: [EmailRecognizer]", "Recognizer 1: .*import path"),
        ("recognizers: [{supported_entity: A, deny_list: [a]}]", "needs a name"),
        ("recognizers: [{name: a, deny_list: [a]}]", "supported_entity"),
        ("recognizers: [{name: a, supported_entity: a b, deny_list: [a]}]", "capital letters"),
        ("recognizers: [{name: a, supported_entity: A}]", "patterns or with deny list"),
        ("recognizers: [{name: a, supported_entity: A, deny_list: Varga}]", "deny_list must be a list"),
        ("recognizers: [{name: a, supported_entity: A, deny_list: [a], contxt: [b]}]", "contxt"),
        ("recognizers: [{name: a, supported_entity: A, deny_list: [a], deny_list_score: 5}]", "between 0 and 1"),
        ("recognizers: [{name: a, supported_entity: A, patterns: [{name: b, regex: '(', score: 1}]}]", "Invalid regex"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, content, cause):
    (tmp_path / "own.yml").write_text(content)
    with pytest.raises(BadRecognizer, match=rf"CAMP_RECOGNIZERS names .*own\.yml.*{cause}") as raised:
        added_recognizers(str(tmp_path / "own.yml"))
    assert "Varga" not in str(raised.value)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("missing.yaml", "No such file"),
        ("no_such_module:Thing", "No module named"),
        ("os:getcwd", "must give a presidio_analyzer.EntityRecognizer"),
        ("presidio_analyzer.predefined_recognizers:EmailRecognizer", "needs a download or a service"),
        ("presidio_analyzer:RemoteRecognizer", "needs a download or a service"),
    ],
)
def test_a_bad_source_is_refused(source, cause):
    with pytest.raises(BadRecognizer, match=cause):
        added_recognizers(source)
