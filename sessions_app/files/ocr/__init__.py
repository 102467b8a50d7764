"""The text of pictures and scanned pages, by local OCR. Only `program/` needs the extra `camp[ocr]`."""
