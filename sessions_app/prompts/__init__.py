"""Saved prompts: one's own, a team's and everyone's."""
