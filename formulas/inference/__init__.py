"""Statistics of a fitted model, asked of the fit so that both engines answer."""
