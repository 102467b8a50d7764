import re

import pytest

from sessions_app.files import read_file, read_parts
from tests.attachments import docx, rewritten


def run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


def paragraph(*parts):
    return f"<w:p>{''.join(part if part.startswith('<') else run(part) for part in parts)}</w:p>"


def table(*rows):
    cells = ("".join(f"<w:tc>{cell if '<' in cell else paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def form_field(settings):
    return f"<w:r><w:fldChar><w:ffData>{settings}</w:ffData></w:fldChar></w:r>"


BOX = f"<w:txbxContent>{paragraph('Fragile')}</w:txbxContent>"
BOX_TWICE = (
    f"<w:r><mc:AlternateContent><mc:Choice><w:drawing>{BOX}</w:drawing></mc:Choice>"
    f"<mc:Fallback><w:pict>{BOX}</w:pict></mc:Fallback></mc:AlternateContent></w:r>"
)
CHOICES = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Repair"/><w:listEntry w:val="Refund"/></w:ddList>'


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (paragraph("Ana Ruiz", '<w:r><w:br w:type="page"/></w:r>', "Next"), "Ana Ruiz\nNext"),
        (paragraph("Ana Ru", "<w:r><w:lastRenderedPageBreak/><w:softHyphen/></w:r>", "iz"), "Ana Ruiz"),
        (paragraph("<w:pPr><w:tabs><w:tab/></w:tabs></w:pPr>", "512", "<w:r><w:noBreakHyphen/></w:r>", "34"), "512-34"),
        (paragraph("Ana ", BOX_TWICE, "Ruiz"), "Ana Ruiz\nFragile"),
        (
            paragraph(f"<w:moveFrom>{run('late')}</w:moveFrom>", "Very ", f"<w:moveTo>{run('late')}</w:moveTo>"),
            "Very late",
        ),
        (f"<w:sdt><w:sdtContent>{paragraph('Ana')}</w:sdtContent></w:sdt>", "Ana"),
        (paragraph("<w:r><w:instrText>MERGEFIELD Name</w:instrText></w:r>", "Ana"), "Ana"),
        (
            paragraph(form_field("<w:checkBox><w:checked/></w:checkBox>"), " Lost ", form_field(CHOICES)),
            "☒ Lost Refund",
        ),
        (paragraph(form_field('<w:checkBox><w:default w:val="0"/></w:checkBox>'), " Lost"), "☐ Lost"),
        (table(["Cards", table(["Name", "PIN"], ["Ana", "4821"])]), "Cards\t\n\nName\tPIN\nAna\t4821"),
    ],
    ids=range(10),
)
def test_a_document_reads_as_word_shows_it(body, text):
    assert read_file("a.docx", docx(body)) == text


def test_tracked_changes_are_accepted_and_the_agent_is_told():
    body = paragraph("Refund ", "<w:del><w:r><w:delText>40</w:delText></w:r></w:del>", f"<w:ins>{run('30')}</w:ins>")
    reading = read_parts("a.docx", docx(body))
    assert reading.text.startswith("Refund 30\n")
    assert [note.part for note in reading.unread] == ["deleted text"]


@pytest.mark.parametrize("is_strict", [False, True])
@pytest.mark.parametrize("kind", ["footnote", "endnote", "comment"])
def test_a_note_follows_its_table_and_one_without_a_place_comes_last(kind, is_strict):
    heading = paragraph("PIN", f'<w:r><w:{kind}Reference w:id="2"/></w:r>')
    notes = "".join(
        f'<w:{kind} w:id="{number}" w:type="{role}">{paragraph(text)}</w:{kind}>'
        for number, (role, text) in enumerate([("separator", "---"), ("normal", "Loose"), ("normal", "Old card")])
    )
    data = docx(table(["Name", heading], ["Ana", "4821"]) + paragraph("Bye"), **{f"{kind}s": notes})
    if is_strict:
        usual = rb"schemas.openxmlformats.org/(wordprocessingml|officeDocument)/2006"
        data = rewritten(data, lambda part: re.sub(usual, rb"purl.oclc.org/ooxml/\1", part))
    assert read_file("a.docx", data) == f"Name\tPIN\nAna\t4821\n{kind.title()}: Old card\nBye\n{kind.title()}: Loose"


def test_a_diagram_is_read_and_pictures_and_charts_are_named():
    shown = "".join(f'<w:r><w:drawing r:id="{kind}"/></w:r>' for kind in ("image", "image", "chart", "diagramData"))
    data = docx(paragraph("See", shown), image=b"\x89PNG", chart="", diagramData="<a:p><a:t>Step one</a:t></a:p>")
    reading = read_parts("a.docx", data)
    assert reading.text.endswith("\nStep one")
    assert [note.part for note in reading.unread] == ["picture 1", "a chart"]
