"""Reads. What a user may see is decided here, in the query."""
