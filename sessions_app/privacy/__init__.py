"""Finding a person, access requests, erasure, holds and retention."""
