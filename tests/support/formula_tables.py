"""Tables made straight from typed columns, so that tests of the formula language need no reader."""

import numpy as np

from twicefit.formulas.data.settings import ReadSettings
from twicefit.formulas.data.table import FactorColumn, NumericColumn, Source


def column(name, cells):
    if isinstance(cells, NumericColumn | FactorColumn):
        return cells
    present = [cell for cell in cells if cell is not None]
    is_logical = bool(present) and all(isinstance(cell, bool) for cell in present)
    if not is_logical and not any(isinstance(cell, str) for cell in present):
        return NumericColumn(name=name, values=np.array(cells, dtype=float))
    levels = [False, True] if is_logical else sorted(set(present))
    places = {level: place for place, level in enumerate(levels)}
    return FactorColumn(
        name=name,
        codes=np.array([places.get(cell, -1) for cell in cells]),
        levels=("FALSE", "TRUE") if is_logical else tuple(levels),
        numbers=(0.0, 1.0) if is_logical else None,
        is_logical=is_logical,
    )


class TypedTable:
    def __init__(self, cells):
        self.columns = {name: column(name, values) for name, values in cells.items()}
        self.names = list(cells)
        self.categorical, self.settings = None, ReadSettings()

    def read(self, names, *, categorical=()):
        self.categorical = set(categorical)
        source = Source(name="data frame", path=None, checksum="")
        return {name: self.columns[name] for name in names}, source


def study(**changed):
    """Twelve made-up rows with a column of each kind."""
    cells = {
        "y": [3.1, 4.5, 2.2, 6.8, 5.0, 7.7, 4.1, 9.3, 6.6, 8.2, 5.9, 10.4],
        "x": [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12],
        "z": [2.5, 0.5, 4, 1, 3, 7, 6, 2, 9, 5, 8, 1.5],
        "g": list("abcabcabcabc"),
        "h": list("uuuvvvuuuvvv"),
        "site": [4, 4, 10, 10, 2, 2, 4, 4, 10, 10, 2, 2],
        "ok": [True, False, False, True] * 3,
        "arm": FactorColumn(
            name="arm",
            codes=np.array([0, 1, 1, 0, 1, 0] * 2),
            levels=("control", "active"),
            numbers=(1.0, 2.0),
        ),
        "mood": NumericColumn(
            name="mood",
            values=np.array([1.0, 2, 3, 3] * 3),
            value_labels={1.0: "low", 3.0: "high"},
        ),
        "day": NumericColumn(name="day", values=19783.0 + np.arange(12) // 4, is_date=True),
    }
    return TypedTable(cells | changed)
