"""Which findings a report tells, and how many probes and figures; `inference` computes them."""

from .probes import MOST_PROBES
from .search import Findings, find

__all__ = ["MOST_PROBES", "Findings", "find"]
