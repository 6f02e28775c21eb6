"""What a user can tell twicefit about a file that does not settle it by itself."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias, get_args

from twicefit.formulas.common.errors import DataError, nearest

DecimalMark: TypeAlias = Literal["point", "comma"]
DateOrder: TypeAlias = Literal["dmy", "mdy", "ymd"]

_READINGS = (
    *("positive", "negative"),
    *("categories", "numbers"),
    *("h:mm", "m:ss", "overnight", "same-day"),
)
_BY_COLUMN = ("missing", "keep", "read_as")
# "<=5" is a code, and names no column.
_PAIR = re.compile(
    r"(?:`(?P<quoted>[^`]+)`|(?P<name>[^=]*[^=<>!\s]))\s*=\s*(?P<code>.*)", re.DOTALL
)


def listed_codes(value: Any) -> Any:
    """Write a mapping from columns to codes as the command takes it; leave anything else.

    >>> listed_codes({"age": -99, "trust": [8, 9.0]})
    ['age=-99', 'trust=8', 'trust=9']
    """
    if not isinstance(value, Mapping):
        return value
    return [
        for_one_column(str(name), code if isinstance(code, str) else str(code).removesuffix(".0"))
        for name, codes in value.items()
        for code in (codes if isinstance(codes, list | tuple | set | range) else [codes])
    ]


def for_one_column(name: str, code: str) -> str:
    """Write COL=CODE, as --missing, --keep and --read-as take it."""
    return f"{name}={code}" if _split(f"{name}=")[0] == name else f"`{name}`={code}"


def _split(text: str) -> tuple[str | None, str]:
    pair = _PAIR.fullmatch(text)
    return (pair["quoted"] or pair["name"], pair["code"]) if pair else (None, text)


@dataclass(frozen=True, kw_only=True)
class ReadSettings:
    sheet: str | None = None
    """The sheet of a workbook, by name or by number from 1, or the data frame of an R file."""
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
    missing: tuple[str, ...] = field(default=(), metadata={"prepare": listed_codes})
    """A further code for a missing value: -99 in every column, or age=-99 in one. Repeatable."""
    keep: tuple[str, ...] = field(default=(), metadata={"prepare": listed_codes})
    """A code that is a real value, such as NA for North America, or region=NA. Repeatable."""
    read_as: tuple[str, ...] = field(default=(), metadata={"prepare": listed_codes})
    """COL=HOW, where twicefit asks how to read a column's cells. Repeatable."""
    numeric: tuple[str, ...] = ()
    """A column that is a quantity, though its values are labelled or look like codes."""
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
        for name in (*_BY_COLUMN, "numeric"):
            value = listed_codes(getattr(self, name))
            codes = [value] if isinstance(value, str | int | float) else value
            object.__setattr__(self, name, tuple(str(code).strip() for code in codes))
        for code in self.missing:
            if not self.decimal and re.fullmatch(r"[-−\d.]+(, ?[-−\d.]+)+", _split(code)[1]):
                raise DataError(
                    f"--missing {code} could be one code or several. Give each code a --missing "
                    "of its own, with a point for decimals."
                )

    def for_column(self, name: str) -> "ReadSettings":
        """Return the settings with plain codes: those for every column, and this one's own.

        >>> settings = ReadSettings(missing=("8", "9", "age=-99", "x=0"), keep=("age=8",))
        >>> settings.for_column("age").missing
        ('9', '-99')
        """
        kept = self._own("keep", name)
        missing = [code for code in self._general("missing") if code not in kept]
        return replace(
            self,
            missing=(*missing, *self._own("missing", name)),
            keep=(*self._general("keep"), *kept),
            read_as=tuple(self._own("read_as", name)),
        )

    def check_columns(self, names: Collection[str]) -> None:
        """Refuse a code for a mistyped column, which would otherwise go silently unused."""
        for text in self.read_as:
            name, how = _split(text)
            if name is None or how not in _READINGS:
                raise DataError(
                    f"--read-as {text} must be COL=HOW, where HOW is {', '.join(_READINGS)}."
                )
        for option in ("read_as",) if self.as_is else _BY_COLUMN:
            for text in getattr(self, option):
                if (name := _split(text)[0]) is not None and name not in names:
                    raise DataError(
                        f"--{option.replace('_', '-')} {text} is for {name!r}, which is not a "
                        f"column. {nearest(name, names, kind='columns')}"
                    )

    def _general(self, option: str) -> list[str]:
        # With as_is, as in stored analyses of format 1, "a=b" may also be a code for every column.
        return [text for text in getattr(self, option) if self.as_is or _split(text)[0] is None]

    def _own(self, option: str, name: str) -> list[str]:
        return [code for column, code in map(_split, getattr(self, option)) if column == name]
