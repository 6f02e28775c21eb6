"""What a report says of a mediation."""

from .design import mediation_method
from .effects import mediation_summary
from .section import mediation_section

__all__ = ["mediation_method", "mediation_section", "mediation_summary"]
