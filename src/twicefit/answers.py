"""The answer to one further question about a fitted model."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from twicefit.formulas.model.records import INTERCEPT
from twicefit.reporting.document.assembly import assemble
from twicefit.reporting.document.blocks import Block, Document, Section
from twicefit.reporting.document.text import styled
from twicefit.reporting.style import apa

from .frames import frame_of
from .output import Excerpt, Output, jsonable

_TITLES = {
    "tests": "Hypothesis Test",
    "permutation": "Permutation Test",
    "bootstrap": "Bootstrap",
    "means": "Means",
    "contrasts": "Contrasts",
    "slopes": "Slopes",
}


class Answer(Output):
    """Tests, estimates or a resampling run. With one row, its fields are attributes."""

    def __init__(
        self,
        key: str,
        rows: Sequence[Any],
        blocks: Callable[[], Sequence[Block]],
        *,
        formula: str,
        inputs: tuple[Path, ...],
        draws: Any = None,
        decimals: int | None = None,
    ) -> None:
        self._key, self._rows, self._blocks = key, rows, blocks
        self._formula, self._files, self._decimals = formula, inputs, decimals
        self.draws = draws
        """The resampled statistics; None for a test."""

    def tidy(self) -> pd.DataFrame:
        return frame_of(self._rows)

    def table(self, key: str | None = None) -> Excerpt:
        """Return one APA table: the first, unless `key` names another."""
        return super().table(key or self.contents()["table"][0])

    def __getattr__(self, name: str) -> Any:
        rows = [] if name.startswith("_") else jsonable(self._rows)
        slopes = [row for row in rows if row["term"] != INTERCEPT] or rows
        if not slopes or name not in slopes[0]:
            raise AttributeError(name)
        if len(slopes) > 1:
            raise AttributeError(f"There is a {name} for each of {len(slopes)} terms: see tidy().")
        return slopes[0][name]

    def __getstate__(self) -> dict[str, Any]:
        # The blocks are a closure, which is done with once the report is.
        return super().__getstate__() | {"_blocks": None}

    def _numbers(self) -> Mapping[str, Any]:
        return {"formula": self._formula, self._key: self._rows}

    def _compose(self) -> Document:
        with apa.precision(self._decimals):
            results = Section("Results", tuple(self._blocks()), key="results")
        return assemble(_TITLES[self._key], [results], subtitle=styled(self._formula, "code"))

    def _inputs(self) -> tuple[Path, ...]:
        return self._files
