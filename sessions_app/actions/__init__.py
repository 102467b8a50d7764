"""Every write. An action commits its change and its audit row together, and publishes afterwards."""
