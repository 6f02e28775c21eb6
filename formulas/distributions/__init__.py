"""Tails, quantiles and densities, central and noncentral, on SciPy's special functions."""
