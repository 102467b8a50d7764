"""Conversations under their stand-ins, as training data."""
