from collections.abc import Iterator

from sessions_app.files.pieces import Picture

PICTURE_EXTENSIONS = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff")


def is_picture(name: str) -> bool:
    return name.strip().lower().endswith(PICTURE_EXTENSIONS)


def read_picture_file(data: bytes) -> Iterator[Picture]:
    yield Picture("the picture", data)
