"""Screenshots and scans of given text."""

from io import BytesIO

from PIL import Image, ImageDraw, ImageFont


def drawn(*lines, size=20, ink="black", ground="white", mode="RGB", font=None):
    """A tab starts a column."""
    font = font or ImageFont.load_default(size)
    rows = [line.split("\t") for line in lines]
    column = round(max(font.getlength(cell) for row in rows for cell in row)) + 3 * size
    picture = Image.new(mode, (column * max(map(len, rows)), size * 2 * (len(rows) + 1)), ground)
    for down, row in enumerate(rows):
        for across, cell in enumerate(row):
            ImageDraw.Draw(picture).text((size + across * column, size + down * size * 2), cell, ink, font)
    return picture


def saved(picture, kind="PNG", **options):
    file = BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()
