"""The first engine: patsy builds the design, and statsmodels answers."""
