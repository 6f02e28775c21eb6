"""The Results section: words, tables and figures for the findings of a fit."""

from .section import results_blocks, statistic_strings
from .summary import fragile_findings, summary_lines, summary_opening

__all__ = [
    "fragile_findings",
    "results_blocks",
    "statistic_strings",
    "summary_lines",
    "summary_opening",
]
