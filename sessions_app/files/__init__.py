"""A file's bytes as text, read wholly in memory."""

from sessions_app.files.limits import LARGEST_FILE, MOST_CHARACTERS
from sessions_app.files.reading import EXTENSIONS, read_file, read_parts

__all__ = ["EXTENSIONS", "LARGEST_FILE", "MOST_CHARACTERS", "read_file", "read_parts"]
