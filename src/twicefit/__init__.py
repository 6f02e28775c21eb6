"""Linear models fitted twice, cross-checked, and written up in APA 7 style."""

__version__ = "0.1.0"
