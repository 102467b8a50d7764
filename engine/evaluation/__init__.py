"""Evidence that users can rerun: a policy on labelled conversations, and the method against a baseline."""
