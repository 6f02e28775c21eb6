"""A first course's worked answer."""

from .answer import course_answer

__all__ = ["course_answer"]
