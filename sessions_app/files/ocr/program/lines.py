"""One picture's text, in rows as it stands there."""

from collections.abc import Iterator
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from rapidocr import RapidOCR
from rapidocr.utils.process_img import get_rotate_crop_image

# Finding text takes memory by the pixel, so it is done on a smaller copy, a strip at a time.
_WIDEST, _NARROWEST = 1920, 640
_STRIP, _OVERLAP = 1280, 160
_LEGIBLE, _UPRIGHT = 0.6, 0.9

Box = NDArray[np.float32]


class Piece(NamedTuple):
    text: str
    score: float
    left: float
    right: float
    middle: float
    height: float


class Reader:
    def __init__(self) -> None:
        models = files("rapidocr") / "models"
        self._engine = RapidOCR(
            params={
                # Given no path, it would download a model that it misses.
                "Det.model_path": str(models / "PP-OCRv6_det_small.onnx"),
                "Rec.model_path": str(models / "PP-OCRv6_rec_small.onnx"),
                "Det.limit_type": "max",
                "Det.limit_side_len": _WIDEST,
                "Det.max_candidates": 5000,
                "Rec.rec_batch_num": 1,
                "Global.use_cls": False,
                "Global.use_preprocess_img": False,
                "Global.use_vertical_padding": False,
                "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            }
        )

    def read(self, picture: Image.Image) -> tuple[str, bool]:
        """The text, and whether all that looked like text was legible."""
        boxes = list(self._find(picture))
        if sum(_height(box) - _width(box) for box in boxes) > 0:
            picture = picture.transpose(Image.Transpose.ROTATE_90)
            boxes = list(self._find(picture))
        if not boxes:
            return "", True
        pixels = _pixels(picture)
        if self._is_upside_down(pixels, boxes):
            pixels = np.ascontiguousarray(pixels[::-1, ::-1])
            boxes = [np.roll(np.array(picture.size, np.float32) - box, 2, axis=0) for box in boxes]
        slope = float(np.median([(box[1, 1] - box[0, 1]) / _width(box) for box in _longest(boxes)]))
        pieces = [self._piece(pixels, box, slope) for box in boxes]
        legible = [piece for piece in pieces if piece.text and piece.score >= _LEGIBLE]
        # What is no wider than a letter or two is more likely an icon.
        lost = [piece for piece in pieces if piece not in legible and piece.right - piece.left > 2 * piece.height]
        return "\n".join(map(_joined, _rows(legible))), not lost

    def _find(self, picture: Image.Image) -> Iterator[Box]:
        scale = min(_WIDEST / picture.width, max(1, min(2, _NARROWEST / max(picture.size))))
        size = round(picture.width * scale), max(1, round(picture.height * scale))
        pixels = _pixels(picture.resize(size, Image.Resampling.LANCZOS))
        tops = range(0, max(1, len(pixels) - _OVERLAP), _STRIP - _OVERLAP)
        for top in tops:
            strip = pixels[top : top + _STRIP]
            # It resizes to a multiple of 32, which for a thin strip would be none.
            strip = np.pad(strip, ((0, -strip.shape[0] % 32), (0, -strip.shape[1] % 32), (0, 0)), "edge")
            found = getattr(self._engine(strip, use_rec=False), "boxes", None)
            # A line that two strips share belongs to the one that holds more around it.
            first = _OVERLAP / 2 if top else 0
            last = _STRIP if top == tops[-1] else _STRIP - _OVERLAP / 2
            for box in () if found is None else found:
                if first <= box[:, 1].mean() < last:
                    yield ((box + np.array([0, top])) / scale).astype(np.float32)

    def _is_upside_down(self, pixels: NDArray[np.uint8], boxes: list[Box]) -> bool:
        lines = [get_rotate_crop_image(pixels, box) for box in _longest(boxes)]
        as_it_is = np.mean(self._engine.recognize_txt(lines).scores)
        if as_it_is >= _UPRIGHT:
            return False
        return bool(np.mean(self._engine.recognize_txt([np.rot90(line, 2) for line in lines]).scores) > as_it_is + 0.05)

    def _piece(self, pixels: NDArray[np.uint8], box: Box, slope: float) -> Piece:
        line = get_rotate_crop_image(pixels, box)
        # It takes a tall box for vertical writing and turns it, but here that is a lone digit.
        if _height(box) > _width(box) and line.shape[1] > line.shape[0]:
            line = np.rot90(line, -1)
        found, (x, y) = self._engine.recognize_txt([line]), box.mean(axis=0)
        return Piece(
            "".join(found.txts or ()).strip(), found.scores[0], box[0, 0], box[1, 0], y - slope * x, _height(box)
        )


def _rows(pieces: list[Piece]) -> list[list[Piece]]:
    rows: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.middle):
        if rows and piece.middle - rows[-1][0].middle < min(piece.height, rows[-1][0].height) / 2:
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=lambda piece: piece.left) for row in rows]


def _joined(row: list[Piece]) -> str:
    """With tabs between a table's cells, so that the detector finds each cell's heading."""
    rest = (("\t" if piece.left - last.right > piece.height else " ") + piece.text for last, piece in pairwise(row))
    return row[0].text + "".join(rest)


def _pixels(picture: Image.Image) -> NDArray[np.uint8]:
    """Blue first, as OpenCV has them."""
    return np.ascontiguousarray(np.asarray(picture)[:, :, ::-1])


def _longest(boxes: list[Box]) -> list[Box]:
    return sorted(boxes, key=_width)[-3:]


def _width(box: Box) -> float:
    return float(np.linalg.norm(box[1] - box[0]))


def _height(box: Box) -> float:
    return float(np.linalg.norm(box[3] - box[0]))
