"""Stand-ins, rewriting, streaming restore and the last check."""
