"""The plain values that every step shares: types, findings, messages, decisions and normalised text."""
