"""What every feature builds on: keys and encryption, roles, events, queues, leases and jobs."""
