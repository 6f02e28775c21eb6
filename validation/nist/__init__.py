"""The NIST Statistical Reference Datasets, and how many of their digits we get right."""
