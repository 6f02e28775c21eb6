"""Compare a manuscript with analyses: by its results, by its wording, and by an old snapshot."""
