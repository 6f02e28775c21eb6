"""The data at a glance: each column as the analysis would read it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from twicefit.app.mistakes import asked, pieces
from twicefit.formulas.common.errors import DataError
from twicefit.formulas.common.questions import OpenQuestionsError
from twicefit.formulas.data.settings import ReadSettings
from twicefit.formulas.data.sources import open_table
from twicefit.formulas.data.table import Column, FactorColumn, NumericColumn, Table
from twicefit.formulas.language.levels import level_names
from twicefit.formulas.language.syntax import Name
from twicefit.formulas.language.trees import variable_text

_FIRST_BATCH, _BATCH = 60, 400
_MOST_BARS, _MOST_LEVELS = 16, 50


def column_events(path: Path, settings: ReadSettings) -> Iterator[dict[str, Any]]:
    """Yield the names at once, and then the columns in batches."""
    table = open_table(path, settings)
    names = list(table.names)
    settings.check_columns(names)
    yield {"event": "names", "names": [[name, variable_text(Name(name))] for name in names]}
    starts = [0, *range(_FIRST_BATCH, len(names), _BATCH)]
    for start, end in zip(starts, [*starts[1:], len(names)], strict=True):
        yield {"event": "columns", "columns": _described(table, names[start:end])}


def _described(table: Table, names: Sequence[str]) -> list[dict[str, Any]]:
    """A column that cannot be read shows why, and the others are read without it."""
    troubled: dict[str, dict[str, Any]] = {}
    while True:
        rest = [name for name in names if name not in troubled]
        try:
            columns, _ = table.read(rest)
        except DataError as error:
            questions = error.questions if isinstance(error, OpenQuestionsError) else ()
            troubles: list[tuple[str, dict[str, Any]]] = [
                (each.text, {"question": asked(each)}) for each in questions
            ]
            for text, trouble in troubles or [(str(error), {"pieces": pieces(str(error))})]:
                named = [name for name in rest if repr(name) in text]
                if not named:  # The fault is the whole file's.
                    raise
                name = min(named, key=lambda name: text.index(repr(name)))
                troubled[name] = {"name": name, "kind": "unclear", **trouble}
        else:
            return [troubled.get(name) or _summary(columns[name]) for name in names]


def _summary(column: Column) -> dict[str, Any]:
    own = _of_groups(column) if isinstance(column, FactorColumn) else _of_numbers(column)
    return {"name": column.name, "label": column.label, **own}


def _of_groups(column: FactorColumn) -> dict[str, Any]:
    counts = np.bincount(column.codes + 1, minlength=len(column.levels) + 1)
    present = np.flatnonzero(counts[1:])
    return {
        "kind": "groups" if len(present) else "empty",
        "rows": len(column.codes),
        "missing": int(counts[0]),
        "distinct": len(present),
        "levels": [column.levels[code] for code in present[:_MOST_LEVELS]],
        "bars": counts[1:][present[:_MOST_BARS]].tolist(),
        "has_codes": column.numbers is not None,
    }


def _of_numbers(column: NumericColumn) -> dict[str, Any]:
    values, counts = np.unique(column.values[np.isfinite(column.values)], return_counts=True)
    found = {"rows": len(column.values), "missing": int(np.isnan(column.values).sum())}
    if not len(values):
        return {"kind": "empty", **found}
    low, high = values[0], values[-1]
    if len(values) > _MOST_BARS:
        places = (values / 2 - low / 2) / (high / 2 - low / 2)  # Halved, so as not to overflow.
        counts = np.histogram(places, _MOST_BARS, weights=counts)[0]
    ends = [f"{end:,.0f}" if 1e4 <= abs(end) < 1e12 else f"{end:.5g}" for end in (low, high)]
    if column.is_date:
        ends = level_names(column, np.floor([low, high]))
    return found | {
        "kind": "dates" if column.is_date else "numbers",
        "distinct": len(values),
        "levels": level_names(column, values.tolist()) if len(values) <= _MOST_LEVELS else [],
        "bars": counts.tolist(),
        "range": ends,
    }
