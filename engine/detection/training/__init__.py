"""Train the tagger: `python -m engine.detection.training FILE...`."""
