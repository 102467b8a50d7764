"""Running an installation: set-up, connections, health, backups, key rotation and the demo."""
