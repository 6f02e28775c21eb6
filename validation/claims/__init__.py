"""Published figures against their recomputed values."""
