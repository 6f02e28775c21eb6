"""A test, an estimate or a table's row, as the manuscript prints it."""

from collections.abc import Mapping
from dataclasses import dataclass

from .content import Place
from .cues import Cue
from .notation import Numeral, Role, TestName

ESTIMATES: tuple[Role, ...] = ("estimate", "beta", "ratio", "r")
_SUBJECTS = {"statistic", *ESTIMATES, "r_squared", "adj_r_squared", "delta_r_squared", "low"}


@dataclass(frozen=True, kw_only=True, eq=False)
class PrintedResult:
    text: str
    place: Place = Place()  # noqa: RUF009
    position: tuple[int, int] = (0, 0)
    """Which part of the manuscript, and the offset in that passage or the row in that grid."""
    values: Mapping[Role, Numeral]
    """An F has `df` and `df_error`; any other test has only `df`."""
    test: TestName | None = None
    level: float | None = None
    """Of the interval, as a share, if it is stated."""
    interval_of: Role | None = None
    """What the interval follows, and so probably belongs to."""
    subject: str = ""
    """The words that lead up to it in its sentence, or its row's label."""
    setting: str = ""
    """The words further off: the sentences before it, or its table's caption and headings."""
    cues: frozenset[Cue] = frozenset()
    """What its own passage or table says of the methods."""
    own_cues: frozenset[Cue] = frozenset()
    """What the words just before it, and the rest of its sentence, say of them."""
    block: object = None
    """Shared by the rows of one model in one table."""
    fewest_df: float = 5
    """What a t without df is taken to have at least."""
    is_unsure: bool = False
    """Its numbers may have been misread, or may not belong together."""

    @property
    def is_inferential(self) -> bool:
        """A mean, or a p alone, is worth listing only where an analysis has it too."""
        roles = self.values.keys()
        if self.block is not None and roles & {"sum_sq", "estimate", "beta", "ratio"}:
            return True
        if "statistic" in roles and "df" in roles:
            return True
        if self.test == "other":
            return "p" in roles
        has_decimals = any(self.values[role].unit < 1 for role in roles & _SUBJECTS)
        return has_decimals or (bool(roles & _SUBJECTS) and len(roles - {"n", "mean", "sd"}) > 1)
