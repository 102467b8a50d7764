import pytest

from engine import CAMPMasker
from engine.detection import detect


@pytest.mark.parametrize("above", ["", "Export,March,Billing\n", "Sorry, Ann, here it is.\n\n", "a,b,c\n1,2,3\n\n"])
def test_a_line_above_the_header_does_not_take_its_place(above):
    text = f"{above}status,ssn,total\nopen,512347891,120\nclosed,457555462,80"

    assert CAMPMasker().process_turn(text, 0).sent_to_llm.endswith("open,[BLOCKED],120\nclosed,[BLOCKED],80")


def test_a_place_ends_with_its_cell():
    text = "street,city\n12 Oak Street,Austin\n9 Elm Road,Denver"

    assert [text[found.start : found.end] for found in detect(text)] == [
        "12 Oak Street",
        "Austin",
        "9 Elm Road",
        "Denver",
    ]
