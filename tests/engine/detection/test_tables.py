import pytest

from engine import CAMPMasker
from engine.detection import detect
from engine.detection.headings import names_no_one
from tests.engine.detection.pasting import assert_sent_as_marked, assert_streamed_as_marked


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


TABLES = [
    "Ref,SSN,PIN,Balance ($)\nA1,⟦457555462⟧,⟦7302⟧,12.50\nA2,⟦219099999⟧,⟦5518⟧,80.00",
    "#;size in m²;% off;PIN;2025\n1;40;5;⟦7302⟧;1200\n2;55;0;⟦5518⟧;1300",
    "番号\tPIN\t残高\n1\t⟦7302⟧\t1200",
    'Ref,"Amount (net, EUR)",Did the customer ever agree to be called back?,CVV\nA1,"1,200",yes,⟦914⟧',
    "Ref;Amount (net, EUR);Paid on 31/12/2025;CVV\nA1;12,50;yes;⟦914⟧",
    "Ref,SSN (last 4),PIN*,Account no. (main),SSN of the spouse\nA1,⟦5462⟧,⟦7302⟧,⟦00482913⟧,⟦219099999⟧",
    "Ref,Savings ($),Account balance,Number of accounts\nA1,4120,482,2",
    'Ref,"Card\nPIN",Note,CVV\nA1,⟦7302⟧,"two\nlines",⟦914⟧\nA2,⟦5518⟧,,⟦208⟧',
    "Report,March,,\ndate,2026-03-01,,\nRef,Q1 %,PIN,Total\nA1,5,⟦7302⟧,1200",
    "Ref, PIN, Total (net), Paid in full or in part\nA1, ⟦7302⟧, 1200, part",
    "Well, I have tried to change the PIN, and it did not work.\nSo far, 1200 others say so, too.",
    "Ref,PIN\nA1,⟦7302⟧\nlate orders\nA2,⟦5518⟧",
    "CVV\n⟦914⟧\nNaN\n⟦208⟧\n#DIV/0!\n⟦355⟧\nmissing\n⟦761⟧",
    "Ref,PIN\nA1,⟦7302⟧\nlate,none,again\nA2,⟦5518⟧",
    "Ref   PIN    Total €\nA1    ⟦7302⟧   1200\nA2    ⟦5518⟧   1300",
    'Ref,SSN,Account number\nA1,="⟦057555462⟧",="⟦00482913⟧"',
    'Ref;PIN;Total\nA1;"=""⟦0302⟧""";="1200"',
    "CVV\n⟦914⟧\n⟦208⟧\nn/a\n⟦355⟧\n\nWhich of these 3 is wrong?",
    'Here is the export:\n"SSN (full)"\n="⟦057555462⟧"\n="⟦219099999⟧"',
    "Export\nAccount number\n⟦00482913⟧\n⟦55910274⟧\n⟦66120945⟧",
    "| PIN |\n|---|\n| ⟦7302⟧ |\n| ⟦5518⟧ |",
    "PINs:\n- ⟦7302⟧\n- ⟦5518⟧",
    "Password\n⟦Qx7!aa22⟧\n⟦sunshine⟧\n⟦hunter22⟧",
    "PIN\n⟦7302⟧\nOrder\n55120\nTotal\n1200",
    "PIN\n⟦7302⟧\n1500 people have the same problem",
    "Ref,Total,PIN\n" + "".join(f"A{row},1200,⟦{7302 + row}⟧\n" for row in range(30)) + "\nThere are 4410 more.",
    "PIN\n" + "\n".join(f"⟦{7302 + row}⟧" for row in range(60)),
    "".join(f"| Column {n} " for n in range(20)) + "| CVV |\n" + ("| nothing yet " * 20 + "| ⟦914⟧ |\n") * 2,
]


@pytest.mark.parametrize("example", TABLES)
def test_a_column_is_screened_by_its_heading(example, chat_with):
    assert_sent_as_marked(example)
    assert_streamed_as_marked(example, chat_with())


@pytest.mark.parametrize(
    "example",
    [
        "Customer,Plan,Colour,Status\n«Anna Roth»,Silver,Olive,Pending\n«Lea Voss»,Gold,Amber,Closed",
        "Name\tPlan name\tHair color\tOrderStatus\n«Hugo Lindqvist»\tRuby\tHazel\tNew\n«Ida Roos»\tJade\tSienna\tOpen",
        "Name;Tarif;Farbe;Bestellstatus\n«Hugo Lindqvist»;Silber;Oliv;Offen",
        "| Plan owner | Product | Status |\n|---|---|---|\n| «Ida Roos» | Aurora Max | Waiting for «Hugo Lindqvist» |",
        "Name,Plan\n«Roos»,«Maria Lopez»,Gold",
    ],
)
def test_a_guess_is_dropped_only_where_the_heading_names_no_one(example):
    assert_sent_as_marked(example)


@pytest.mark.parametrize("heading", ["Couleur", "Nombre del plan", "payment_method", "Size (EU)", "Type of room"])
def test_headings_of_things(heading):
    assert names_no_one(heading)


@pytest.mark.parametrize("heading", ["Plan owner", "Name", "State", "Estado", "Name/Status", "Owner of the plan", ""])
def test_headings_that_may_be_of_people_or_places(heading):
    assert not names_no_one(heading)
