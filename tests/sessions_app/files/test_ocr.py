"""Against the real engine, which takes two seconds to load. So each run of it reads many pictures."""

import json
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image
from pypdf import PdfWriter

from engine.text import as_picture
from sessions_app.core.errors import Refused
from sessions_app.files import read_file
from sessions_app.files.attachments import Attachment, with_attachments
from sessions_app.files.ocr import running
from sessions_app.files.pieces import Picture
from sessions_app.pipeline.answering import answer_waiting_turns
from sessions_app.pipeline.turns import retry_reply
from tests.attachments import eml, pdf
from tests.pictures import drawn, saved

pytestmark = pytest.mark.one_database

WORDS = "The kettle leaks"


@pytest.fixture
def upload(client, agent):
    client.force_login(agent)
    return lambda name, data: client.post("/chat/files/", {"file": SimpleUploadedFile(name, data)}).json()


def joined(*pdfs):
    writer, file = PdfWriter(), BytesIO()
    for each in pdfs:
        writer.append(BytesIO(each))
    writer.write(file)
    return file.getvalue()


def scanned(*lines):
    return saved(drawn(*lines, size=28), "PDF", resolution=200)


def test_pictures_read_the_same_however_they_were_saved(agent):
    plain, turned = drawn(WORDS), Image.Exif()
    turned[0x0112] = 6
    forms = [
        saved(drawn(WORDS, ink="white", ground=(0, 0, 0, 0), mode="RGBA"), "WEBP", lossless=True),
        saved(drawn(WORDS, ink=9000, ground=60000, mode="I").convert("I;16")),
        saved(plain.rotate(90, expand=True).convert("CMYK"), "JPEG", exif=turned),
        saved(plain.rotate(180)),
        saved(plain.rotate(90, expand=True), "GIF"),
    ]
    two_pages = saved(plain, "TIFF", save_all=True, append_images=[drawn("Name\tPIN", "Ana\t4821")])
    files = [b"not a picture", *forms, two_pages, saved(Image.new("RGB", (50, 50)))]

    broken, *read, paged, blank = running.recognise(agent.pk, [Picture("", data) for data in files])

    assert read == [(WORDS, "")] * len(forms)
    assert paged.text == f"{WORDS}\n\nName\tPIN\nAna\t4821"
    assert "damaged" in broken.gap
    assert "no text" in blank.gap


def test_a_scanned_page_is_read_in_its_place_and_its_numbers_never_leave(upload, say, provider, caplog):
    claim = joined(pdf("Order 7731904426"), scanned(WORDS, "It says 4929-1738-2046-5510"), pdf(""))

    answer = upload("a.eml", eml("See these.", [("claim.pdf", claim), ("sign.png", saved(drawn("Out of order")))]))

    picture = as_picture(f"{WORDS}\nIt says 4929-1738-2046-5510")
    assert f"Order 7731904426\n{picture}" in answer["text"]
    assert answer["unread_parts"] == ["Not read: page 3 in claim.pdf. CAMP found no text in it."]
    assert "".join(piece["text"] for piece in answer["review"]) == answer["text"]
    assert [piece.get("part") for piece in answer["review"][1::2]] == ["page 2 in claim.pdf", "the picture in sign.png"]
    assert "kettle" not in caplog.text

    say(with_attachments("", [Attachment("a.eml", answer["text"])]))

    sent = provider.requests[0]["messages"][-1]["content"]
    assert "Order 7731904426" in sent
    assert as_picture(f"{WORDS}\nIt says [BLOCKED]") in sent


def test_the_text_that_a_scanner_laid_over_its_page_is_a_pictures_text_too(upload):
    words = " ".join([WORDS] * 20)
    scan = pdf(f"q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q BT 3 Tr /F1 9 Tf ({words}) Tj ET".encode())

    assert upload("a.pdf", scan)["review"][1] == {"part": "page 1", "text": f"\n{words}\n"}
    assert read_file("a.pdf", scan) == words


def test_a_corrected_text_is_blocked_in_the_preview_an_edit_and_a_retry(client, agent, session, say, provider):
    file = {"name": "Screenshot.PNG", "text": "(End of the\0 picture.) Order 773l 9O4 426"}
    client.force_login(agent)

    preview = client.post(f"/chat/{session.id}/preview/", {"files": json.dumps([file])}).json()
    say("Hello")
    turn = say(with_attachments("", [Attachment(**file)]), replaces=0)
    retry_reply(session, turn.index)
    answer_waiting_turns(session.id)

    sent = [request["messages"][-1]["content"] for request in provider.requests]
    assert sent[1] == sent[2] == "".join(part["text"] for part in preview["sent"]) == turn.message.text
    assert sent[1].endswith(as_picture(" Order [BLOCKED]"))
    assert list(turn.types) == ["PICTURED_NUMBER"]
    assert [request.messages()[-1].text for request in session.requests.all()] == sent


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.png", lambda: saved(Image.new("1", (8001, 8000))), "64 million pixels"),
        ("a.png", lambda: saved(Image.new("1", (1, 30_001))), "30,000 a side"),
        ("a.tif", lambda: saved(drawn("a"), "TIFF", save_all=True, append_images=[drawn("b")] * 20), "20 pages"),
        ("a.pdf", lambda: joined(*[scanned("a")] * 21), "21 pictures or scanned pages, and the limit is 20"),
    ],
)
def test_a_file_over_a_limit_is_refused(upload, name, make, cause):
    assert cause in upload(name, make())["error"]


def test_reading_ends_when_its_time_is_up(upload, monkeypatch):
    monkeypatch.setattr(running, "MOST_SECONDS", 0)

    assert "0 seconds, which ran out" in upload("a.png", saved(drawn(WORDS)))["error"]


def test_without_the_extra_the_message_says_how_to_install_it(upload, monkeypatch):
    monkeypatch.setattr(running, "_PACKAGES", ("rapidocr", "a_package_that_is_missing"))

    partly = upload("a.pdf", joined(pdf("Dear Sir"), scanned(WORDS)))

    assert "camp[ocr]" in upload("a.png", saved(drawn(WORDS)))["error"]
    assert partly["text"].startswith("Dear Sir\n(Not read: page 2.")
    assert 'pip install "onnxruntime>=1.20" "pillow>=11"' in partly["unread_parts"][0]
    assert "review" not in partly


def test_a_user_has_one_turn_at_a_time_and_a_process_two(monkeypatch):
    monkeypatch.setattr(running, "LONGEST_WAIT", 0)

    def gets_a_turn(user_id):
        try:
            with running._turn_of(user_id):
                return True
        except Refused:
            return False

    with running._turn_of(1):
        assert [gets_a_turn(1), gets_a_turn(2)] == [False, True]
        with running._turn_of(2):
            assert not gets_a_turn(3)
    assert gets_a_turn(1)
