"""The reports of the calculators."""
