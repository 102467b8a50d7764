"""The agent's page and its socket."""
