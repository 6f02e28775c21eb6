"""From a sample and a formula's terms to a model: its variables, coding and new rows."""
