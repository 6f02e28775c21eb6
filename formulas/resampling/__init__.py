"""Permutation tests and the case bootstrap, worked in the fit's orthonormal basis."""

from .bootstrapping import Bootstrap, BootstrapRow, bootstrap
from .permutation import Permutation, PermutationRow, permute

__all__ = ["Bootstrap", "BootstrapRow", "Permutation", "PermutationRow", "bootstrap", "permute"]
