"""A team's articles, and the passages that a message draws on."""
