"""The assumption checks in words and plots."""

from .section import assumptions_section, summary_warning

__all__ = ["assumptions_section", "summary_warning"]
