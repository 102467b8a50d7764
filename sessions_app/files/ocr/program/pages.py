"""A file's pages as upright, opaque pictures of a bounded size."""

from collections.abc import Iterator
from io import BytesIO
from itertools import islice
from math import ceil, sqrt

import numpy as np
from PIL import Image, ImageChops, ImageOps, ImageSequence, ImageStat
from pypdfium2 import PdfDocument, PdfiumError

# Pillow's other formats are rare, and one of them starts another program.
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")
_MOST_PIXELS = 64_000_000
_LONGEST_SIDE = 30_000
_PIXELS_KEPT = 20_000_000
_PDF_SCALE = 200 / 72
_MARGIN = 24

Image.MAX_IMAGE_PIXELS = None


class Unreadable(Exception):
    """Its message is for the agent."""


def pages_of_picture(data: bytes, most_pages: int) -> Iterator[Image.Image]:
    try:
        file = Image.open(BytesIO(data), formats=_FORMATS)
        # Only a TIFF's frames are pages. Those of the others are an animation or a thumbnail.
        is_paged = file.format == "TIFF"
        if is_paged and len(list(islice(ImageSequence.Iterator(file), most_pages + 1))) > most_pages:
            raise Unreadable(f"It is over the limit of {most_pages} pages. Split it into parts.")
        for frame in ImageSequence.Iterator(file) if is_paged else [file]:
            if frame.width * frame.height > _MOST_PIXELS or max(frame.size) > _LONGEST_SIDE:
                limit = f"{_MOST_PIXELS // 10**6} million pixels, or {_LONGEST_SIDE:,} a side"
                raise Unreadable(f"It is over the limit of {limit}. Crop it or scale it down.")
            ImageOps.exif_transpose(frame, in_place=True)
            yield _trimmed(_opaque(frame))
    except (OSError, SyntaxError, ValueError):
        raise Unreadable(f"It is damaged, or is in none of these formats: {', '.join(_FORMATS)}.") from None


def page_of_pdf(data: bytes, index: int) -> Image.Image:
    try:
        with PdfDocument(data) as document:
            page = document[index]
            width, height = page.get_size()
            scale = min(_PDF_SCALE, sqrt(_PIXELS_KEPT / (width * height)), _LONGEST_SIDE / max(width, height))
            return _trimmed(_opaque(page.render(scale=scale).to_pil()))
    except PdfiumError:
        raise Unreadable("It is damaged.") from None


def _opaque(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith(("I", "F")):
        # Pillow clips deep greys to white.
        levels = np.asarray(picture, dtype=np.float32)
        picture = Image.fromarray((levels * (255 / max(1, levels.max()))).astype(np.uint8))
    if not picture.has_transparency_data:
        return picture if picture.mode == "RGB" else picture.convert("RGB")
    picture = picture if picture.mode == "RGBA" else picture.convert("RGBA")
    alpha = picture.getchannel("A")
    is_light = alpha.getbbox() and ImageStat.Stat(picture.convert("L"), alpha).mean[0] > 160
    # Grey, since black text may stand beside what is light.
    ground = Image.new("RGB", picture.size, (88, 88, 88) if is_light else "white")
    ground.paste(picture, mask=alpha)
    return ground


def _trimmed(picture: Image.Image) -> Image.Image:
    """With a narrow margin: a wide one would shrink the text, and text that touches the edge is missed."""
    ground, grey = picture.getpixel((0, 0)), picture.convert("L")
    marks = ImageChops.difference(grey, Image.new("L", grey.size, grey.getpixel((0, 0))))
    picture = picture.crop(marks.point(lambda level: level > 8).getbbox() or (0, 0, 1, 1))
    picture = picture.reduce(ceil(sqrt(picture.width * picture.height / _PIXELS_KEPT)))
    framed = Image.new("RGB", (picture.width + 2 * _MARGIN, picture.height + 2 * _MARGIN), ground)
    framed.paste(picture, (_MARGIN, _MARGIN))
    return framed
