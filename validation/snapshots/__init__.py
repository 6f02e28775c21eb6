"""A stored JSON report against a fresh run."""
