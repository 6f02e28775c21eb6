"""Topics are defined in `inference.topics`."""

from twicefit.formulas.inference.topics import Topic, topics_of

__all__ = ["Topic", "topics_of"]
