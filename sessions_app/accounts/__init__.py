"""Users, teams and signing in."""
