"""Rows that were entered or exported twice."""

import pandas as pd

from twicefit.formulas.common.arrays import Flags
from twicefit.formulas.data.table import Table

from .unused import keys, readable


def repeated_rows(table: Table) -> Flags:
    """Mark the rows that equal an earlier row in every column."""
    columns = readable(table, table.names, table.names)
    frame = pd.DataFrame({name: keys(column) for name, column in columns.items()})
    return frame.duplicated().to_numpy()
