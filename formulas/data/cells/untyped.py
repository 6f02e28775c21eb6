"""A column of untyped cells, held as its distinct values so that each is judged only once."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from decimal import Decimal
from numbers import Real

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from twicefit.formulas.common.arrays import Flags, Floats, Integers
from twicefit.formulas.common.errors import DataError
from twicefit.formulas.common.questions import Choice, Question
from twicefit.formulas.data.arrow import select, strings, to_numpy
from twicefit.formulas.data.settings import DecimalMark, ReadSettings, for_one_column

INVISIBLE = " \u200b\u200e\u200f\ufeff\x1a\0"  # These come along when a cell is pasted or exported.


@dataclass(frozen=True, kw_only=True)
class Request:
    """What is known of a column apart from its cells."""

    name: str
    settings: ReadSettings
    """With the codes for this column alone."""
    is_group: bool
    file_mark: DecimalMark | None = None
    """The decimal mark that the file's other cells show."""
    trusts_points: bool = True
    """With no other evidence 1.200 is 1.2, but not among semicolons or in a lone column."""
    has_points: bool = False
    """Other cells of the file are numbers with a decimal point, or are stored as numbers."""
    has_flags: bool = False
    """Letters may follow a number and ":" is missing, as in Eurostat's tables."""
    questions: list[Question] = field(default_factory=list)
    """Filled while the column is read. A column with any is a guess, and must not be used."""
    place: Callable[[int], str | None] = lambda index: None
    """Where the row at this index stands in the file, such as "line 7"."""

    def ask(self, evidence: str, *choices: Choice) -> None:
        self.questions.append(Question(f"Column {self.name!r} {evidence}", choices))

    def ask_how(self, evidence: str, meanings: Mapping[str, str]) -> None:
        """Ask a question that --read-as answers."""
        choices = (
            Choice(meaning, {"read_as": [for_one_column(self.name, how)]})
            for how, meaning in meanings.items()
        )
        self.ask(evidence, *choices)


@dataclass(frozen=True, kw_only=True, eq=False)
class Cells:
    request: Request
    texts: pa.Array
    """The distinct cells, trimmed."""
    codes: Integers
    """Each row's position in `texts`; -1 where it has no value."""
    stored: Floats
    """For each text, the number if the source stored it as one, and otherwise NaN."""
    was_padded: bool

    def counts(self) -> Integers:
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]

    def spread(self, values: Floats) -> Floats:
        """Turn a value for each text into a value for each row."""
        return np.append(values, np.nan)[self.codes]

    def without(self, dropped: Flags) -> "Cells":
        if not dropped.any():
            return self
        positions = np.append(np.where(dropped, -1, np.cumsum(~dropped) - 1), -1)
        return replace(
            self,
            texts=select(self.texts, ~dropped),
            codes=positions[self.codes],
            stored=self.stored[~dropped],
        )

    def first(self, chosen: Flags) -> str:
        """Quote and locate the first row that holds one of the chosen texts."""
        index = int(np.append(chosen, False)[self.codes].argmax())
        text = self.texts[int(self.codes[index])].as_py()
        place = self.request.place(index)
        return f"{excerpt(text)} in row {index + 1:,}" + (f" ({place})" if place else "")

    def refusal(self, problem: str) -> DataError:
        return DataError(f"Column {self.request.name!r} {problem}")


def excerpt(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def from_texts(texts: pa.Array | pa.ChunkedArray, request: Request) -> Cells:
    encoded = pc.dictionary_encode(texts)
    if isinstance(encoded, pa.ChunkedArray):
        encoded = encoded.combine_chunks()
    codes = to_numpy(encoded.indices, np.int32, null=-1)
    distinct = encoded.dictionary.cast(pa.large_string())
    return _trimmed(distinct, codes, np.full(len(distinct), np.nan), request)


def from_objects(objects: Sequence[object], request: Request) -> Cells:
    """Take a sheet's or a frame's cells, which may mix text with real numbers and dates."""
    positions: dict[tuple[str, bool], int] = {}
    codes = [
        positions.setdefault((text_of(cell), _is_number(cell)), len(positions)) for cell in objects
    ]
    stored = np.array([float(text) if is_number else np.nan for text, is_number in positions])
    texts = strings(text for text, _ in positions)
    return _trimmed(texts, np.array(codes, dtype=np.int32), stored, request)


def text_of(cell: object) -> str:
    """Spell a cell as a CSV file would.

    >>> [text_of(cell) for cell in (None, 3.0, 0.1, True, timedelta(hours=30))]
    ['', '3', '0.1', 'TRUE', '30:00:00.000000']
    """
    if isinstance(cell, str):
        return cell
    if cell is None:
        return ""
    if isinstance(cell, bool | np.bool_):
        return str(cell).upper()
    if isinstance(cell, int | np.integer):
        return str(cell)
    if _is_number(cell):
        return repr(float(cell)).removesuffix(".0")  # type: ignore[arg-type]
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(abs(cell.total_seconds()), 60)
        sign = "-" if cell < timedelta(0) else ""
        return f"{sign}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)


def _is_number(cell: object) -> bool:
    return not isinstance(cell, str | bool) and isinstance(cell, float | int | Decimal | Real)


def _trimmed(texts: pa.Array, codes: Integers, stored: Floats, request: Request) -> Cells:
    trimmed = pc.utf8_trim(pc.utf8_trim_whitespace(texts), INVISIBLE)
    was_padded = not trimmed.equals(texts)
    return Cells(request=request, texts=trimmed, codes=codes, stored=stored, was_padded=was_padded)


def phrase(*parts: str) -> str:
    """Join the remarks on how a column was read."""
    return "; ".join(parts)
