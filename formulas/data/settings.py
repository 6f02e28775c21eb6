"""What a user can tell twicefit about a file that does not settle it by itself."""

import re
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from twicefit.formulas.common.errors import DataError

DecimalMark: TypeAlias = Literal["point", "comma"]
DateOrder: TypeAlias = Literal["dmy", "mdy", "ymd"]


@dataclass(frozen=True, kw_only=True)
class ReadSettings:
    sheet: str | None = None
    """The sheet of a workbook, by name or by number from 1."""
    header: int | None = None
    """The line of the file, or row of the sheet, that holds the column names."""
    start: int | None = None
    """The line or row where the data start, if units or questions stand under the header."""
    rows: int | None = None
    """Read only this many rows of data, leaving out totals and notes below them."""
    encoding: str | None = None
    """The text's encoding, such as cp1250; UTF-8, UTF-16 and cp1252 are recognised."""
    delimiter: str | None = None
    """The character between columns, or tab; comma, semicolon, tab and | are recognised."""
    decimal: DecimalMark | None = None
    """The decimal mark, where 1,200 or 1.200 could be read in two ways."""
    dates: DateOrder | None = None
    """The order of day, month and year, where 01/02/2024 could be read in two ways."""
    missing: tuple[str, ...] = ()
    """Further codes that mean a missing value, such as -99."""
    keep: tuple[str, ...] = ()
    """Codes that are real categories and not missing values, such as NA for North America."""
    as_is: bool = False
    """Take the values as they stand: mend nothing that could be meant, and ask no question."""

    def __post_init__(self) -> None:
        for name in ("header", "start", "rows"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int) and value >= 1):
                raise DataError(f"--{name} must be a whole number from 1 up, not {value!r}.")
        for name, choices in (("decimal", DecimalMark), ("dates", DateOrder)):
            value = getattr(self, name)
            if value not in (None, *get_args(choices)):
                allowed = " or ".join(get_args(choices))
                raise DataError(f"--{name} must be {allowed}, not {value!r}.")
        # From Python, missing=-99 and missing=[-99] are as natural as a tuple of strings.
        for name in ("missing", "keep"):
            value = getattr(self, name)
            codes = [value] if isinstance(value, str | int | float) else value
            object.__setattr__(self, name, tuple(str(code).strip() for code in codes))
        for code in () if self.decimal else self.missing:
            if re.fullmatch(r"[-−\d.]+(, ?[-−\d.]+)+", code):
                raise DataError(
                    f"--missing {code} could be one code or several. Give each code a --missing "
                    "of its own, with a point for decimals."
                )
