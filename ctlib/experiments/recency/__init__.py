"""For the chapter "Recency"."""
