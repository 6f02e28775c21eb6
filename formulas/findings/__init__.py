"""Every number that a Results section gives, asked of the fit so that both engines answer."""

from .search import Findings, find
from .terms import term_tests

__all__ = ["Findings", "find", "term_tests"]
