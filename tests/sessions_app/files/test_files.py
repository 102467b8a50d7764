import json
from email.message import EmailMessage
from io import BytesIO

import pytest
from docx import Document
from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from engine.masker import CAMPMasker
from sessions_app.core.errors import Refused
from sessions_app.files import LARGEST_FILE, MOST_CHARACTERS, read_file
from tests.attachments import archive, docx, pdf, xlsx


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(encoding, line_end):
    text = "name,town\nJosé Muñoz,Zürich"
    assert read_file("EXPORT.CSV", text.replace("\n", line_end).encode(encoding)) == text


def test_a_long_whole_number_loses_the_point_that_a_program_gave_it():
    assert read_file("a.csv", b"Phone,Version\n4155550132.0,2.0") == "Phone,Version\n4155550132,2.0"


def test_json_escapes_are_spelled_out():
    data = json.dumps({"note": "From\nJosé 😀", "path": "C:\\new", "half": "\ud800\0"}).encode()
    assert read_file("a.json", data) == '{"note": "From\nJosé 😀", "path": "C:\\\\new", "half": "?"}'


@pytest.mark.parametrize(
    ("name", "text", "sent"),
    [
        ("a.csv", 'Note,PIN\n"one\ntwo",4821', '"one two",[BLOCKED]'),
        ("a.csv", 'Note,PIN\n"a ""big"", red one",4821', 'one",[BLOCKED]'),
        ("a.csv", f'Note,PIN\n"{"so, " * 99}on",4821', 'on",[BLOCKED]'),
        ("a.csv", "Note,PIN\none,7716\n   \ntwo,4821", "two,[BLOCKED]"),
        ("a.csv", 'Note,Account number\none,"48,729,913"', 'one,"[BLOCKED]"'),
        ("a.csv", "Note,Account number\none,4.87299E+11", "one,[BLOCKED]"),
        ("a.csv", "PIN;Salary\n4 821;84 500,50", "[BLOCKED];[SALARY_1]"),
        ("a.csv", "PIN,Salary\n4821.0,about 84500.50", "[BLOCKED],about [SALARY_1]"),
        ("a.csv", 'Note,Quantity\none,"4,821"', 'one,"4,821"'),
        ("a.json", '{"pin": 4821.0}', '{"pin": [BLOCKED]}'),
        ("a.json", '{"rate": 1e-7, "pin": 4.821E3}', '{"rate": 1e-7, "pin": [BLOCKED]}'),
        ("a.log", "PIN: \x1b[32m4821\x1b[0m", "PIN: [BLOCKED]"),
    ],
    ids=lambda value: value[:30],
)
def test_the_way_a_file_was_saved_lets_no_value_through(name, text, sent):
    assert CAMPMasker(threshold=0).process_turn(read_file(name, text.encode()), 0).sent_to_llm.endswith(sent)


def test_a_date_of_birth_saved_as_a_serial_number_is_hidden():
    result = CAMPMasker(threshold=0).process_turn(read_file("a.csv", b"Note,Date of birth\none,30758"), 0)
    assert [entity.entity_type for entity in result.entities] == ["DATE_OF_BIRTH"]
    assert "30758" not in result.sent_to_llm


def test_an_email_gives_decoded_headers_and_text_and_its_attachments():
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "José Muñoz <jose@example.com>", "Reçu"
    html = "<style>p{}</style><p>SSN 512-<b>34</b>-7891\n&amp; more</p><table><tr><td><p>PIN</p></td><td>4821</td></tr>"
    mail.set_content(html, subtype="html", cte="base64")
    mail.add_attachment("Read too", filename="a.txt")
    assert read_file("a.eml", bytes(mail)) == (
        "From: José Muñoz <jose@example.com>\nSubject: Reçu\n\nSSN 512-34-7891 & more\n\nPIN\t4821\n\n"
        "Attachment: a (txt)\n\nRead too"
    )


@pytest.mark.parametrize(
    ("rows", "text"),
    [
        ("<tr><td>A<td>B<td>PIN<tr><td colspan=2><p>one<p>two<td>4821", "A\tB\tPIN\none two\t\t4821"),
        ("<tr><td rowspan=2>A<td>PIN\n<tr><td>4821<tr><td><td>7716", "A\tPIN\n\t4821\n\t7716"),
        ("<tr><th>PIN<tr><td><p>4821<tr><td>7716", "PIN\n4821\n7716"),
        ("<tr><td><img><td>Thanks,<br>Maria", "Thanks,\nMaria"),
        ("<tr><td>A<td>PIN<tr><td>one<td>4821<tr><td><table><tr><td>Bye</table>", "A\tPIN\none\t4821\n\nBye"),
    ],
)
def test_an_emails_cells_stay_in_their_columns_unless_they_only_lay_it_out(rows, text):
    mail = f"Subject: Hi\nContent-Type: text/html\n\n<table>{rows}</table>"
    assert read_file("a.eml", mail.encode()) == f"Subject: Hi\n\n{text}"


def test_an_email_is_read_past_a_picture_and_past_an_empty_plain_version():
    mail = EmailMessage()
    mail["Subject"] = "Hi"
    mail.set_content(" ")
    mail.add_alternative("<p>Before</p>", subtype="html")
    mail.add_attachment(b"\x89PNG", "image", "png", disposition="inline")
    mail.add_attachment("After", disposition="inline")
    text = read_file("a.eml", bytes(mail))
    assert text.startswith("Subject: Hi\n\nBefore\n\nAttachment: unnamed (png)\n\n(Not read: ")
    assert text.endswith(")\n\nAfter")


@pytest.mark.parametrize(("declared", "used"), [("us-ascii", "utf-8"), ("unknown-8bit", "cp1252"), ("cp850", "cp850")])
def test_an_email_is_read_whatever_encoding_it_declares(declared, used):
    mail = f"Subject: Hi\nContent-Type: text/plain; charset={declared}\n\nJosé"
    assert read_file("a.eml", mail.encode(used)) == "Subject: Hi\n\nJosé"


def test_a_word_cell_stays_in_its_column_after_merged_cells():
    document, saved = Document(), BytesIO()
    table = document.add_table(2, 3)
    table.cell(0, 2).text, table.cell(1, 2).text = "PIN", "4821"
    table.cell(0, 0).text, table.cell(0, 1).text = "A", "B"
    table.cell(1, 0).merge(table.cell(1, 1)).text = "one"
    document.save(saved)
    assert read_file("a.docx", saved.getvalue()) == "A\tB\tPIN\none\t\t4821"


def test_a_word_cell_stays_in_its_column_in_a_row_that_starts_late():
    document, saved = Document(), BytesIO()
    table = document.add_table(2, 2)
    table.cell(0, 0).text, table.cell(0, 1).text, table.cell(1, 1).text = "A", "PIN", "4821"
    row = table.rows[1]._tr
    row.remove(row.tc_lst[0])
    row.get_or_add_trPr().append(OxmlElement("w:gridBefore", {qn("w:val"): "1"}))
    document.save(saved)
    assert read_file("a.docx", saved.getvalue()) == "A\tPIN\n\t4821"


def test_a_pdfs_table_gets_tabs_and_its_justified_prose_does_not():
    table = [(50, 700, "Note"), (250, 700, "PIN"), (50, 680, "late parcel"), (250, 680, "4821")]
    prose = [(50 + 80 * place, 660, word) for place, word in enumerate(["on", "415", "555", "0132"])]
    assert read_file("a.pdf", pdf(table + prose)) == "Note\tPIN\nlate parcel\t4821\non 415 555 0132"


def test_a_word_file_gives_header_body_tables_and_footer_in_order():
    document, saved = Document(), BytesIO()
    document.sections[0].header.paragraphs[0].text = "Top"
    document.sections[0].footer.paragraphs[0].text = "Bottom"
    paragraph, insertion = document.add_paragraph("Dear "), OxmlElement("w:ins")
    insertion.append(paragraph.add_run("Maria").element)
    paragraph._p.append(insertion)
    for row, texts in zip(document.add_table(2, 2).rows, [("Name", "PIN"), ("Maria\nLopez", "4821")], strict=True):
        row.cells[0].text, row.cells[1].text = texts
    document.save(saved)
    assert read_file("a.docx", saved.getvalue()) == "Top\nDear Maria\nName\tPIN\nMaria Lopez\t4821\nBottom"


def test_a_pdf_says_which_pages_had_no_text():
    assert read_file("a.pdf", pdf("One", "", "Two")) == "One\n(Not read: page 2. It is scanned or blank.)\nTwo"


def test_text_at_the_limit_is_read_whole():
    assert read_file("a.log", "é".encode() * MOST_CHARACTERS) == "é" * MOST_CHARACTERS


@pytest.mark.parametrize(
    ("extension", "make", "cause"),
    [
        (".pptx", lambda: b"Torres", "cannot read this format"),
        (".txt", lambda: b"a" * (LARGEST_FILE + 1), "too large"),
        (".txt", lambda: b"a" * (MOST_CHARACTERS + 1), "too much text"),
        (".pdf", lambda: pdf(*["a" * 70_000] * 3), "too much text"),
        (".docx", lambda: archive({"word/document.xml": b"a" * 21 * 2**20}), "too much text"),
        (".xlsx", lambda: archive({"xl/sheet1.xml": b"a" * 21 * 2**20}), "too much text"),
        (".docx", lambda: docx("", image=bytes(65 * 2**20)), "too large once it is unpacked"),
        (".xlsx", lambda: xlsx(*[["Torres" * 5000]] * 7), "too much text"),
        (".html", lambda: b"<b>" * 200_001, "too much text"),
        (".xlsx", lambda: b"\xd0\xcf\x11\xe0Torres", "encrypted"),
        (".xlsx", lambda: xlsx(), "empty"),
        (".xlsx", lambda: docx("Torres"), "damaged"),
        (".docx", lambda: xlsx(["Torres"]), "damaged"),
        (".docx", lambda: docx("<w:b/>" * 1_000_000), "too much text"),
        (".eml", lambda: b"To: a\nContent-Type: multipart/mixed; boundary=b\n\n" + b"--b\n\n" * 1001, "many parts"),
        (".msg", lambda: b"Torres", "damaged"),
        (".eml", lambda: b"To: Torres\nContent-Type: text/html\n\n<table><tr>" + b"<td colspan=99>" * 11, "too much"),
        (".txt", lambda: b"Torres" + bytes(range(256)), "unknown encoding"),
        (".pdf", lambda: b"", "empty"),
        (".md", lambda: b" \r\n", "empty"),
        (".pdf", lambda: pdf(""), "scanned"),
        (".pdf", lambda: pdf("Torres", password="secret"), "encrypted"),
        (".docx", lambda: b"\xd0\xcf\x11\xe0Torres", "encrypted"),
        (".pdf", lambda: b"Torres", "damaged"),
        (".docx", lambda: archive({"Torres.xml": b"Torres"}), "damaged"),
        (".eml", lambda: b"Torres", "damaged"),
        (".txt", lambda: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\0", "damaged"),
    ],
)
def test_a_refusal_names_the_cause_and_quotes_nothing(extension, make, cause, caplog):
    with pytest.raises(Refused, match=cause) as refusal:
        read_file(f"Torres{extension}", make())
    assert "Torre" not in str(refusal.value) + caplog.text
