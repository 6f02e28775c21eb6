"""Named choices, kept apart from the records so that the command's help loads no NumPy."""

from typing import Literal, TypeAlias

Alternative: TypeAlias = Literal["two-sided", "less", "greater"]
ModelFamily: TypeAlias = Literal["gaussian", "binomial"]

DEFAULT_SEED = 2027
