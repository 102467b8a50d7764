"""Files made from the record."""
