import pytest
from pypdf.generic import DecodedStreamObject, NameObject

from sessions_app.files import read_file, read_parts
from tests.attachments import pdf, pdf_object

FIELD = "/Subtype /Widget /Rect [50 100 200 120]"
BESIDE = "/Rect [200 695 300 715]"


@pytest.mark.parametrize(
    ("annotation", "line"),
    [
        (f"{FIELD} /FT /Tx /T (Reason) /V (Late)", "Reason: Late"),
        (f"{FIELD} /FT /Tx /T (f1) /TU (Reason:) /V <FEFF005A006F00EB>", "Reason: Zoë"),
        (f"{FIELD} /FT /Tx /T (Reason) /RV (<p>Very <b>late</b></p>)", "Reason: Very late"),
        (f"{FIELD} /Parent << /FT /Tx /T (Reason) /V (Late) >>", "Reason: Late"),
        (f"{FIELD} /FT /Btn /T (Opened) /V /Yes", "Opened: ☒ Yes"),
        (f"{FIELD} /FT /Btn /T (Opened) /V /Off", "Opened: ☐"),
        (f"{FIELD} /AS /Off /Parent << /FT /Btn /Ff 32768 /T (Wish) /V /1 /Opt [(Fix) (Refund)] >>", "Wish: Refund"),
        (f"{FIELD} /FT /Ch /T (Faults) /V [(a) (Dent)] /Opt [[(a) (Leak)] (Dent)]", "Faults: Leak, Dent"),
        (f"{FIELD} /FT /Sig /T (Claimant) /V << /Name (Ana Ruiz) >>", "Claimant: signed Ana Ruiz"),
        (f"{FIELD} /FT /Tx /T (Reason)", ""),
        (f"{FIELD} /FT /Btn /Ff 65536 /T (Print)", ""),
        (f"/Subtype /Widget {BESIDE} /FT /Tx /T (Text1) /V (4821)", "PIN: 4821"),
        ("/Subtype /Widget /Rect [50 675 200 695] /FT /Tx /T (Text1) /V (4821)", "PIN: 4821"),
        (f"/Subtype /FreeText {BESIDE} /Contents (4821)", "PIN: 4821"),
        ("/Subtype /Highlight /Contents (Check this)", "Comment: Check this"),
        ("/Subtype /Ink", "(Not read: a stamp or handwriting. It is a drawing.)"),
    ],
    ids=range(16),
)
def test_answers_and_comments_follow_their_page_with_their_labels(annotation, line):
    assert read_file("a.pdf", pdf("PIN:", annotations=[annotation])) == f"PIN:\n{line}".strip()


def test_an_xfa_forms_answers_are_read():
    def add_form(writer):
        stream, form = DecodedStreamObject(), pdf_object("<< /Fields [] >>")
        stream.set_data(b"<xdp><datasets><data><claim><Reason>Late</Reason></claim></data></datasets></xdp>")
        form[NameObject("/XFA")] = writer._add_object(stream)
        writer.root_object[NameObject("/AcroForm")] = form

    reading = read_parts("a.pdf", pdf("Please wait", edit=add_form))
    assert reading.text.startswith("Please wait\nReason: Late\n")
    assert [note.part for note in reading.unread] == ["the form's own wording"]


@pytest.mark.parametrize("algorithm", ["RC4-40", "RC4-128", "AES-128", "AES-256"])
def test_a_file_that_only_forbids_editing_is_read(algorithm):
    field = f"{FIELD} /FT /Tx /T (Reason) /V (Late)"
    data = pdf("Claim", annotations=[field], edit=lambda writer: writer.encrypt("", "owner", algorithm=algorithm))
    assert read_file("a.pdf", data) == "Claim\nReason: Late"


@pytest.mark.parametrize(
    ("size", "parts"), [("60 0 0 40", []), ("300 0 0 200", ["the pictures on page 1"]), ("600 0 0 800", ["page 1"])]
)
def test_a_picture_larger_than_a_logo_is_named_even_under_a_line_of_text(size, parts):
    page = f"q {size} 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI Q BT /F1 12 Tf 50 700 Td (Fax) Tj ET"
    assert [note.part for note in read_parts("a.pdf", pdf(page.encode())).unread] == parts


def test_a_damaged_page_is_named_and_the_rest_is_read():
    assert read_file("a.pdf", pdf(b"BT (never closed", "Two")) == "(Not read: page 1. It is damaged.)\nTwo"


def test_a_file_inside_a_pdf_is_read():
    data = pdf("Claim", edit=lambda writer: writer.add_attachment("note.txt", b"It leaks."))
    assert read_file("a.pdf", data) == "Claim\n\nAttachment: note (txt)\n\nIt leaks."
