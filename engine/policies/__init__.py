"""The settings under which a conversation is screened, and their file format."""
