"""Data files and frames, read into typed columns."""
