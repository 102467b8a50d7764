"""Requests, tokens, errors, delay and cost, for admins."""
