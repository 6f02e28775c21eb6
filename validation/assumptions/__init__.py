"""Checks of a linear model's assumptions: statistics and verdicts, from one factorisation."""

from .assessment import Assessment, ResidualChecks, assess

__all__ = ["Assessment", "ResidualChecks", "assess"]
