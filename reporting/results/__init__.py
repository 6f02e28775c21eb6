"""The Results section: words, tables and figures for the findings of a fit."""

from .section import results_blocks, statistic_strings, summary_lines

__all__ = ["results_blocks", "statistic_strings", "summary_lines"]
