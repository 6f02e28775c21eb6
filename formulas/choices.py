"""Named choices, kept apart from the records so that the command's help loads no NumPy."""

from typing import Literal, TypeAlias

Alternative: TypeAlias = Literal["two-sided", "less", "greater"]
StandardErrors: TypeAlias = Literal["classical", "hc0", "hc1", "hc2", "hc3", "cluster"]

DEFAULT_SEED = 2027
