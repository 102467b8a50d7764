"""What an agent tells the detector: hide this, or this is not personal."""
