"""A study of several analyses as one chapter."""

from .parts import SharedTable, StudyCalculation, StudyModel
from .whole import compose_chapter

__all__ = ["SharedTable", "StudyCalculation", "StudyModel", "compose_chapter"]
