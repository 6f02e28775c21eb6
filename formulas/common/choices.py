"""Named choices, kept apart from the records so that the command's help loads no NumPy."""

from typing import Literal, TypeAlias

Alternative: TypeAlias = Literal["two-sided", "less", "greater"]

DEFAULT_SEED = 2027
