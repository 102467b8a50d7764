from engine.detection.overlaps import resolve
from engine.values.entities import Entity


def test_a_guess_joined_to_a_sure_finding_does_not_take_a_sure_neighbours_text():
    text = "(364)297-8695, charlotte97@example.net"
    findings = [
        Entity("PHONE_NUMBER", 0, 13, 0.85),
        Entity("PHONE_NUMBER", 0, 26, 0.7),
        Entity("EMAIL_ADDRESS", 15, 38, 1),
    ]

    assert [text[found.start : found.end] for found in resolve(text, findings)] == text.split(", ")
