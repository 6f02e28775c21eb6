"""What a report says of a mediation."""

from .design import mediation_method
from .section import mediation_section
from .summary import mediation_name, mediation_summary

__all__ = ["mediation_method", "mediation_name", "mediation_section", "mediation_summary"]
