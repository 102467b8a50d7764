"""The OCR process. It imports neither Django nor the engine, and its memory goes when it ends."""
