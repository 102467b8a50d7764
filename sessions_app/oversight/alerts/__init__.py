"""The alerts as officers see them, and acknowledge them."""
