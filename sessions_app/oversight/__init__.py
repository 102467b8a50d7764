"""The dashboard: figures, session pages, reveals, reviews and alerts."""
