"""Doubts about the data's values: what is mended without asking, and what is asked."""
