from base64 import encodebytes
from email import message_from_bytes
from email.message import EmailMessage

import pytest
from compressed_rtf import compress

from sessions_app.files import MOST_CHARACTERS, read_file, read_parts
from sessions_app.files.limits import MOST_ENCLOSED
from tests.attachments import eml, msg, outlook_fields, pdf

LETTER = "The kettle leaks from its base, and I would like my money back."
SUBJECT, BODY, RTF, HTML, FILE_NAME, FILE_DATA, METHOD = 0x37, 0x1000, 0x1009, 0x1013, 0x3707, 0x3701, 0x3705


@pytest.mark.parametrize(
    ("plain", "html", "text"),
    [("Use an HTML viewer.", LETTER, LETTER), (LETTER, LETTER, LETTER), (LETTER, "Logo", f"{LETTER}\n\nLogo")],
)
def test_a_stub_hides_neither_version(plain, html, text):
    mail = EmailMessage()
    mail["Subject"] = "Hi"
    mail.set_content(plain)
    mail.add_alternative(f"<p>{html}</p>", subtype="html")
    assert read_file("a.eml", bytes(mail)) == f"Subject: Hi\n\n{text}"
    assert read_file("a.msg", msg({SUBJECT: "Hi", BODY: plain, HTML: html.encode()})) == f"Subject: Hi\n\n{text}"


@pytest.mark.parametrize(
    ("label", "body", "text"),
    [
        ("format=flowed", b"Ana \r\nRuiz\r\n From here", "Ana Ruiz\nFrom here"),
        ("format=Flowed; DelSp=Yes", b"Ana Ru \r\niz  \r\nwrote", "Ana Ruiz wrote"),
        ("format=flowed", b"> Ana \n> Ruiz \n>> Older\n-- \nSam", "> Ana Ruiz \n>> Older\n-- \nSam"),
        ("format=fixed", b"Ana \nRuiz", "Ana \nRuiz"),
        ("charset=iso-8859-1", b"It\x92s \x8040", "It’s €40"),
        ("charset=iso-8859-1", "Zoë".encode(), "Zoë"),
        ("charset=utf-8", "Zoë Müller".encode("cp1252"), "Zoë Müller"),
        ("charset=ks_c_5601-1987", "주문".encode("cp949"), "주문"),
        ("charset=iso-2022-jp", "注文".encode("iso-2022-jp"), "注文"),
    ],
)
def test_a_plain_message_reads_as_it_was_written(label, body, text):
    mail = f"Subject: Hi\nContent-Type: text/plain; {label}\n\n".encode() + body
    assert read_file("a.eml", mail) == f"Subject: Hi\n\n{text}"


@pytest.mark.parametrize(
    "subject",
    [b"Zo\xeb paid \x8040", "Zoë paid €40".encode(), b"=?iso-8859-1?q?Zo=EB?= paid\n =?iso-8859-1?q?=8040?="],
)
def test_a_header_is_read_however_it_is_encoded(subject):
    assert read_file("a.eml", b"Subject: " + subject + b"\n\n") == "Subject: Zoë paid €40"


@pytest.mark.parametrize(("encoding", "encode"), [(b"7bit", bytes), (b"base64", encodebytes)])
def test_a_forwarded_email_is_read_with_its_own_attachments(encoding, encode):
    headers = b"Subject: Fwd\nContent-Type: message/rfc822\nContent-Transfer-Encoding: %s\n\n" % encoding
    assert read_file("a.eml", headers + encode(eml("See", [("Ana_Ruiz.pdf", pdf("Claim"))]))) == (
        "Subject: Fwd\n\nAttached e-mail:\nSubject: Hi\n\nSee\n\nAttachment: Ana Ruiz (pdf)\n\nClaim"
    )


def test_each_attachment_that_cannot_be_read_is_named_and_the_rest_is_read():
    half = b"a" * (MOST_CHARACTERS // 2)
    files = {"a.zip": b"PK", "b.pdf": pdf("One", ""), "c.docx": b"?", "d.txt": half, "e.txt": half, "f.txt": b"Last"}
    reading = read_parts("a.eml", eml("See", files.items()))
    assert [(note.part, note.cause[:22]) for note in reading.unread] == [
        ("a.zip", "CAMP cannot read this "),
        ("page 2 in b.pdf", "It is scanned or blank"),
        ("c.docx", "This file is damaged, "),
        ("e.txt", "This file holds too mu"),
    ]
    assert reading.text.endswith("Last")


def test_attachments_share_their_limit_at_every_depth():
    inner = eml("See", [(f"{number}.txt", b"Text") for number in range(MOST_ENCLOSED)])
    reading = read_parts("a.eml", eml("See", [("b.eml", inner)]))
    assert [note.part for note in reading.unread] == [f"{MOST_ENCLOSED - 1}.txt in b.eml"]


def test_an_email_that_is_cut_short_or_encrypted_says_so():
    whole = eml("See", [("a.txt", b"Text")])
    cut = whole[: whole.rindex(f"--{message_from_bytes(whole).get_boundary()}".encode())]
    encrypted = b"Subject: Hi\nContent-Type: application/pkcs7-mime\n\nAAAA"
    parts = [note.part for data in (whole, cut, encrypted) for note in read_parts("a.eml", data).unread]
    assert parts == ["the end of the e-mail", "the message"]


def test_an_outlook_message_gives_its_people_its_date_and_its_attachments():
    fields = {SUBJECT: "Reçu", BODY: "See", 0x0C1A: "Ana Ruiz", 0x0C1F: "/O=EX/CN=ARUIZ", 0x5D01: "ana@example.org"}
    recipients = [outlook_fields({0x3001: "Sam", 0x3003: "sam@example.org", 0x0C15: 2})]
    inner = {"__substg1.0_3701000D": outlook_fields({SUBJECT: "Older", BODY: LETTER}, 24)}
    attachments = [outlook_fields({FILE_NAME: "a.txt", FILE_DATA: b"Text"}), outlook_fields({METHOD: 5}, **inner)]
    assert read_file("a.msg", msg(fields | {0x39: 133_500_000_000_000_000}, recipients, attachments)) == (
        "From: Ana Ruiz <ana@example.org>\nCc: Sam <sam@example.org>\nDate: Wed, 17 Jan 2024 21:20:00 +0000\n"
        f"Subject: Reçu\n\nSee\n\nAttachment: a (txt)\n\nText\n\nAttached e-mail:\nSubject: Older\n\n{LETTER}"
    )


@pytest.mark.parametrize(
    ("rtf", "text"),
    [
        (rb"{\rtf1\ansi{\fonttbl{\f0 Arial;}}Zo\'eb\par paid \u8364?40}", "Zoë\npaid €40"),
        (
            rb"{\rtf1\ansi\fromhtml1{\*\htmltag96 <table><tr><td>}A\htmlrtf\par\htmlrtf0{\*\htmltag96 <td>}PIN"
            rb"{\*\htmltag96 <tr><td>}\htmlrtf{\b\htmlrtf0 Zo\'eb\htmlrtf}\htmlrtf0{\*\htmltag96 <td>}4821}",
            "A\tPIN\nZoë\t4821",
        ),
    ],
    ids=["rtf", "html in rtf"],
)
def test_an_outlook_body_that_is_only_rtf_is_read(rtf, text):
    assert read_file("a.msg", msg({RTF: compress(rtf, compressed=True)})) == text


def test_an_old_outlook_message_is_read_in_its_code_page():
    assert read_file("a.msg", msg({0x3FFD: 1253}, **{"__substg1.0_1000001E": "Ω\0".encode("cp1253")})) == "Ω"
