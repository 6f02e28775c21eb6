"""From data and a formula to estimates: reading, the design, the fit and inference on it."""
