"""Small files of each kind that CAMP reads."""

import struct
from email.message import EmailMessage
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from pypdf import PdfWriter
from pypdf.generic import ArrayObject, ContentStream, DictionaryObject, NameObject, read_object

OFFICE = "http://schemas.openxmlformats.org"
WORD_NAMESPACES = (
    f'xmlns:w="{OFFICE}/wordprocessingml/2006/main" xmlns:r="{OFFICE}/officeDocument/2006/relationships" '
    f'xmlns:mc="{OFFICE}/markup-compatibility/2006" xmlns:a="{OFFICE}/drawingml/2006/main"'
)


def archive(members):
    saved = BytesIO()
    with ZipFile(saved, "w", ZIP_DEFLATED) as target:
        for name, content in members.items():
            target.writestr(name, content)
    return saved.getvalue()


def rewritten(data, change):
    with ZipFile(BytesIO(data)) as source:
        return archive({name: change(source.read(name)) for name in source.namelist()})


def links(**targets):
    """Each link's id is its kind."""
    listed = (
        f'<Relationship Id="{kind}" Type="{OFFICE}/officeDocument/2006/relationships/{kind}" Target="{target}"/>'
        for kind, target in targets.items()
    )
    return f'<Relationships xmlns="{OFFICE}/package/2006/relationships">{"".join(listed)}</Relationships>'


def docx(body, **parts):
    names = {kind: f"{kind}.xml" if isinstance(content, str) else f"{kind}.bin" for kind, content in parts.items()}
    contents = {
        f"word/{names[kind]}": f"<w:{kind} {WORD_NAMESPACES}>{part}</w:{kind}>" if isinstance(part, str) else part
        for kind, part in parts.items()
    }
    return archive(
        {
            "_rels/.rels": links(officeDocument="word/document.xml"),
            "word/_rels/document.xml.rels": links(**names),
            "word/document.xml": f"<w:document {WORD_NAMESPACES}><w:body>{body}</w:body></w:document>",
            **contents,
        }
    )


def xlsx(*rows, edit=lambda sheet: None):
    """A cell is a value, or a value and its format."""
    book, saved = Workbook(), BytesIO()
    for row, cells in enumerate(rows, 1):
        for column, cell in enumerate(cells, 1):
            value, code = cell if isinstance(cell, tuple) else (cell, "General")
            book.active.cell(row, column, value).number_format = code
    edit(book.active)
    book.save(saved)
    return saved.getvalue()


def pdf(*pages, password=None, annotations=(), edit=lambda writer: None):
    """A page is a text, a list of texts with their places, or its own drawing. Annotations are in PDF's syntax."""
    writer, saved = PdfWriter(), BytesIO()
    font = DictionaryObject({NameObject("/BaseFont"): NameObject("/Helvetica")})
    for words in pages:
        placed = [(50, 700, words)] if isinstance(words, str) else words
        page, content = writer.add_blank_page(600, 800), ContentStream(None, None)
        page["/Resources"][NameObject("/Font")] = DictionaryObject({NameObject("/F1"): font})
        lines = (f"BT /F1 12 Tf {x} {y} Td ({text}) Tj ET" for x, y, text in placed)
        content.set_data(words if isinstance(words, bytes) else " ".join(lines).encode())
        page.replace_contents(content)
        page[NameObject("/Annots")] = ArrayObject(pdf_object(f"<< {entries} >>") for entries in annotations)
    edit(writer)
    if password:
        writer.encrypt(password)
    writer.write(saved)
    return saved.getvalue()


def pdf_object(source):
    return read_object(BytesIO(f"{source} ".encode()), None)


def eml(text, files=()):
    mail = EmailMessage()
    mail["Subject"] = "Hi"
    mail.set_content(text)
    for name, data in files:
        mail.add_attachment(data, "application", "octet-stream", filename=name)
    return bytes(mail)


def outlook_fields(fields, header=8, **storages):
    """By MAPI id: text, bytes or a number."""
    numbers = (struct.pack("<HH4xQ", 3, key, value) for key, value in fields.items() if isinstance(value, int))
    streams = {
        f"__substg1.0_{key:04X}{'001F' if isinstance(value, str) else '0102'}": (
            value.encode("utf-16-le") if isinstance(value, str) else value
        )
        for key, value in fields.items()
        if not isinstance(value, int)
    }
    return {"__properties_version1.0": bytes(header) + b"".join(numbers), **streams, **storages}


def msg(fields, recipients=(), attachments=(), **streams):
    parts = {f"__recip_version1.0_#{number:08X}": part for number, part in enumerate(recipients)}
    parts |= {f"__attach_version1.0_#{number:08X}": part for number, part in enumerate(attachments)}
    return compound_file(outlook_fields(fields, 32, **parts, **streams))


def compound_file(tree):
    """MS-CFB, with short streams only. No library that writes one has a licence that suits."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF
    entries, small, small_chain = [], bytearray(), []

    def chain(start, count):
        return [*range(start + 1, start + count), end][:count]

    def padded(data, size):
        return bytes(data) + bytes(-len(data) % size)

    def add(name, content):
        index, entry = len(entries), {"name": name, "next": free, "child": free, "start": end, "size": 0, "kind": 1}
        entries.append(entry)
        if isinstance(content, dict):
            for child in [add(*item) for item in content.items()]:
                entries[child]["next"], entry["child"] = entry["child"], child
        else:
            assert len(content) < 4096
            entry |= {"kind": 2, "start": len(small_chain) if content else end, "size": len(content)}
            small_chain.extend(chain(len(small_chain), -(-len(content) // 64)))
            small.extend(padded(content, 64))
        return index

    add("Root Entry", tree)
    entries[0] |= {"kind": 5, "start": 1, "size": len(small)}
    directory = b"".join(
        struct.pack("<64sHBB", entry["name"].encode("utf-16-le"), 2 * len(entry["name"]) + 2, entry["kind"], 1)
        + struct.pack("<III36xIQ", free, entry["next"], entry["child"], entry["start"], entry["size"])
        for entry in entries
    )
    blocks = [padded(data, 512) for data in (small, struct.pack(f"<{len(small_chain)}I", *small_chain), directory)]
    table, starts = [0xFFFFFFFD], []
    for block in blocks:
        starts.append(len(table))
        table += chain(len(table), len(block) // 512)
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H10x9I", 62, 3, 0xFFFE, 9, 6, 1, starts[2], 0, 4096, starts[1], len(blocks[1]) // 512, end, 0, 0
    )
    return header.ljust(512, b"\xff") + struct.pack(f"<{len(table)}I", *table).ljust(512, b"\xff") + b"".join(blocks)
