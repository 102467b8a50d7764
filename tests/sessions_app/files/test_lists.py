from io import BytesIO

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from engine.detection import detect
from sessions_app.core.errors import Refused
from sessions_app.files import read_file, word_lists


def lines(name, data):
    return [line for line in read_file(name, data).splitlines() if line]


@pytest.mark.parametrize(
    ("html", "read"),
    [
        ("<ol><li>A<li> <p>B</p></ol><ol><li>C</ol>", ["1. A", "2. B", "1. C"]),
        ("<ol start=3><li>A<li value=9>B<li>C</ol>", ["3. A", "9. B", "10. C"]),
        ("<ol reversed type=I><li>A<li>B<li>C<li>D</ol>", ["IV. A", "III. B", "II. C", "I. D"]),
        ("<ol><li>A<ol type=a><li>B</ol><ul><li>C</ul><li>D</ol>", ["1. A", "  a. B", "C", "2. D"]),
        ("<ol><li>A</li><ol><li>B</ol><div><li>C</div></ol>", ["1. A", "  1. B", "2. C"]),
        ("<ol start=27 style='list-style-type: lower-alpha'><li>A<li>B</ol>", ["aa. A", "ab. B"]),
        ("<ol start=x><li style='list-style: none'>A<li>B</ol>", ["A", "2. B"]),
        ("<table><tr><td>X<td>Y<tr><td>Z<td><ol><li>A<li>B</ol></table>", ["X\tY", "Z\t1. A 2. B"]),
    ],
)
def test_a_pages_lists_keep_their_numbers(html, read):
    assert lines("a.html", html.encode()) == read


def level(depth, kind, text, start=1):
    settings = f'<w:start w:val="{start}"/><w:numFmt w:val="{kind}"/><w:lvlText w:val="{text}"/>'
    return f'<w:lvl w:ilvl="{depth}">{settings}</w:lvl>'


def test_a_documents_lists_nest_continue_and_restart(monkeypatch):
    document, file, names = docx.Document(), BytesIO(), nsdecls("w")
    levels = level(0, "decimal", "Step %1:", 3) + level(1, "lowerLetter", "%1.%2)") + level(2, "lowerRoman", "(%3)", 4)
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    numbering = document.part.numbering_part.element
    numbering.append(parse_xml(f'<w:abstractNum {names} w:abstractNumId="70">{levels}</w:abstractNum>'))
    for name, change in ((71, ""), (72, ""), (73, restart)):
        numbering.append(parse_xml(f'<w:num {names} w:numId="{name}"><w:abstractNumId w:val="70"/>{change}</w:num>'))

    def add(text, name, depth=0, to=document, style=None):
        settings = to.add_paragraph(text, style)._p.get_or_add_pPr()
        settings.append(parse_xml(f'<w:numPr {names}><w:ilvl w:val="{depth}"/><w:numId w:val="{name}"/></w:numPr>'))
        return settings

    for item in (("A", 71), ("B", 71, 1), ("C", 71, 2), ("D", 71, 1)):
        add(*item)
    document.add_paragraph("E", "List Number")
    document.add_paragraph("F", "List Bullet")
    add("G", 0, style="List Number")
    add("", 71).append(parse_xml(f"<w:rPr {names}><w:del/></w:rPr>"))
    add("H", 72, to=document.add_table(1, 1).cell(0, 0))
    for item in (("I", 71, 1), ("J", 73), ("K", 73), ("L", 999)):
        add(*item)
    document.add_paragraph("M", "List Number")
    document.save(file)

    assert lines("a.docx", file.getvalue()) == [
        *("Step 3: A", "  3.a) B", "    (iv) C", "  3.b) D", "1. E", "F", "G"),
        *("Step 4: H", "  4.a) I", "Step 1: J", "Step 2: K", "L", "2. M"),
    ]
    monkeypatch.setattr(word_lists, "MOST_CHARACTERS", 20)
    with pytest.raises(Refused, match="too much text"):
        read_file("a.docx", file.getvalue())


@pytest.mark.parametrize("label", ["1.", "2.1", "(a)", "  b.", "3.a)", "(iv)", "IV.", "Step 3:"])
def test_an_items_number_does_not_part_a_value_from_its_label(label):
    for text, value, kind in (
        (f"The security code is:\n{label} 482", "482", "CARD_SECURITY_CODE"),
        (f"Password:\n{label} Tr0ub4dor", "Tr0ub4dor", "CREDENTIAL"),
        (f"Account\tSum\n{label} 77304182\t4", "77304182", "ACCOUNT_NUMBER"),
    ):
        assert [found.entity_type for found in detect(text) if value in text[found.start : found.end]] == [kind]
    assert "US_SSN" not in {found.entity_type for found in detect(f"Results\n{label} 120\n{label} 45\n{label} 1800")}
