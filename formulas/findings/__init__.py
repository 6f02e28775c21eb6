"""Every number that a Results section gives, asked of the fit so that both engines answer."""

from twicefit.formulas.inference.term_tests import term_tests

from .search import Findings, find

__all__ = ["Findings", "find", "term_tests"]
