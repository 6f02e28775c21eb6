"""What a user can tell twicefit about a file that does not settle it by itself."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class ReadSettings:
    sheet: str | None = None
    """The sheet of a workbook, by name or by number from 1."""
    header: int | None = None
    """The line of the file, or row of the sheet, that holds the column names."""
    rows: int | None = None
    """Read only this many rows under the header, leaving out totals and notes below them."""
    encoding: str | None = None
    """The text's encoding, such as cp1250; UTF-8, UTF-16 and cp1252 are recognised."""
    delimiter: str | None = None
    """The character between columns, or tab; comma, semicolon, tab and | are recognised."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark, where 1,200 or 1.200 could be read in two ways."""
    dates: Literal["dmy", "mdy", "ymd"] | None = None
    """The order of day, month and year, where 01/02/2024 could be read in two ways."""
    missing: tuple[str, ...] = ()
    """Further codes that mean a missing value, such as -99."""
