"""Invented people and sessions for `camp demo`, made through the same actions as real ones."""
