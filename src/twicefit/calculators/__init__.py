"""The calculators, which need no fitted model: dist, summary, power and simulate."""
