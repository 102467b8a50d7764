"""Sockets check access and relay. They do no slow work: their database calls share one thread."""
