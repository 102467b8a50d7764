"""Alerts on their way to people, by webhook and by e-mail."""
