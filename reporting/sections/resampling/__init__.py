"""Sentences, tables and histograms for permutation tests and the bootstrap."""

from .bootstrap import bootstrap_blocks
from .permutation import permutation_blocks

__all__ = ["bootstrap_blocks", "permutation_blocks"]
