"""Statistics that need no fitted model: look-ups, printed summaries, power and simulation."""
