from datetime import date, datetime, time, timedelta

import pytest
from openpyxl.comments import Comment

from sessions_app.files import read_file, read_parts
from tests.attachments import rewritten, xlsx

SHOWN = [
    ((935, "0000"), "0935"),
    ((12347891, r"000\-00\-0000"), "012-34-7891"),
    (4012888888881881, "4012888888881881"),
    ((4012888888881881, "0.00E+00"), "4012888888881881"),
    ((4012888888881881, "0000 0000 0000 0000"), "4012 8888 8888 1881"),
    ((4155550132, r"[<=9999999]###\-####;\(###\)\ ###\-####"), "(415) 555-0132"),
    ((-1234.5, '"$"#,##0.00;[Red]("$"#,##0.00)'), "($1,234.50)"),
    ((0.256, "0.0%"), "25.6%"),
    (0.1 + 0.2, "0.3"),
    ((40, ";;;"), "40"),
    (True, "TRUE"),
    ((date(1984, 3, 7), "dd.mm.yyyy"), "07.03.1984"),
    ((date(1984, 3, 7), "mm-dd-yy"), "1984-03-07"),
    ((datetime.fromisoformat("2024-03-07 14:05"), "d mmm yyyy h:mm AM/PM"), "7 Mar 2024 2:05 PM"),
    ((time(9, 5), "hh:mm"), "09:05"),
    ((timedelta(hours=30), "[h]:mm"), "30:00"),
    ("one_x000D_\ntwo\tthree", "one two three"),
]


def test_cells_read_as_they_are_displayed():
    lines = read_file("a.xlsx", xlsx(*([cell] for cell, _ in SHOWN))).splitlines()
    assert lines[2:] == [text for _, text in SHOWN]


def test_cells_stay_under_their_headings_past_titles_gaps_and_merges():
    rows = [["Cards"], [], ["Name", None, "PIN", None], ["Ana", None, 4821, 7716], [None, None, None, 1357]]
    data = xlsx(*rows, edit=lambda sheet: [sheet.merge_cells(cells) for cells in ("A1:D1", "C3:D3", "A4:A5")])
    assert read_file("a.xlsx", data) == 'Sheet "Sheet"\n\nCards\n\nName\tPIN\tPIN\nAna\t4821\t7716\n\t\t1357'


def test_hidden_sheets_comments_and_page_headers_are_read():
    def edit(sheet):
        sheet["A1"].comment, sheet.oddHeader.center.text = Comment("Check this", "Sam"), "Draft"
        hidden = sheet.parent.create_sheet("Old")
        hidden.sheet_state, hidden["XFD9000"] = "hidden", "Far away"

    assert read_file("a.xlsx", xlsx(["One"], edit=edit)).split("\n\n") == [
        *('Sheet "Sheet"', "One", "Draft", "Comment on A1: Check this"),
        *('Hidden sheet "Old"', "Far away"),
    ]


def test_a_formula_gives_its_saved_result_or_is_named():
    data = rewritten(xlsx([2, "=A1*2", "=A1*3"]), lambda part: part.replace(b"A1*2</f><v>", b"A1*2</f><v>4"))
    reading = read_parts("a.xlsx", data)
    assert "\n2\t4\n" in reading.text
    assert [note.part for note in reading.unread] == ["the formulas in C1 of the sheet Sheet"]


@pytest.mark.parametrize(
    ("usual", "other"),
    [
        (b'ref="A1:B2"', b'ref="A1"'),
        (b"schemas.openxmlformats.org/spreadsheetml/2006", b"purl.oclc.org/ooxml/spreadsheetml"),
    ],
    ids=["wrong size", "strict"],
)
def test_another_programs_workbook_reads_the_same(usual, other):
    data = rewritten(xlsx(["A", "B"], [1, 2]), lambda part: part.replace(usual, other))
    assert read_file("a.xlsx", data) == 'Sheet "Sheet"\n\nA\tB\n1\t2'
