"""Computing the defined columns and scales: in every row of the file, and later in new rows."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Self

import numpy as np

from twicefit.formulas.common.arrays import Flags
from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.data.table import Column, NumericColumn
from twicefit.formulas.language import syntax as s
from twicefit.formulas.language.evaluation import n_rows, rows_text
from twicefit.formulas.language.row_values import RowEvaluator, RowValues
from twicefit.formulas.language.trees import sources

from .preparation import Items, Preparation, blaming_definition
from .records import Sample
from .scales import Scoring
from .scoring import check_range, keyed_answers, scoring_of


class Recipes:
    """Remembers the ranges, means and SDs of the first rows that it is given."""

    def __init__(self, preparation: Preparation) -> None:
        self.preparation = preparation
        self.scorings: dict[str, Scoring] = {}
        self.statistics: dict[s.Expression, Mapping[str, Column]] = {}

    @classmethod
    def of(cls, sample: Sample) -> Self:
        """Return the recipes by which a sample's columns were made."""
        recipes = cls(sample.preparation)
        recipes.scorings = {scale.name: scale.scoring for scale in sample.scales}
        recipes.statistics = dict(sample.statistics)
        return recipes

    def extended(
        self, columns: Mapping[str, Column], wanted: Collection[str], among: Flags | None = None
    ) -> dict[str, RowValues]:
        """Return the `wanted` defined columns and their inputs. `among` is for means and SDs."""
        used = {name for each in self.preparation.expressions for name in sources(each)}
        values = {name: RowValues.of(columns[name]) for name in used if name in columns}
        among = np.ones(n_rows(columns), dtype=bool) if among is None else among
        evaluator = RowEvaluator(values, among, self.statistics)
        for name, definition in self.preparation.definitions.items():
            if name not in wanted:
                continue
            with blaming_definition(name, is_scale=isinstance(definition, Items)):
                if isinstance(definition, Items):
                    values[name] = self._scored(name, definition, values)
                else:
                    found = evaluator.values(definition)
                    column = replace(found.column, name=name, label=None, reading="defined")
                    values[name] = RowValues(column, found.is_undefined)
        return values

    def check_ranges(
        self, values: Mapping[str, RowValues], names: Collection[str], among: Flags | bool = True
    ) -> None:
        """Refuse an answer outside its range `among` those rows, in any scale of these names."""
        for name, scoring in self.scorings.items():
            if name in names:
                columns = {item: values[item].column for item in scoring.items.is_reversed}
                with blaming_definition(name, is_scale=True):
                    check_range(scoring, columns, among)

    def _scored(self, name: str, items: Items, values: Mapping[str, RowValues]) -> RowValues:
        columns = {item: values[item].column for item in items.is_reversed}
        if name not in self.scorings:
            self.scorings[name] = scoring_of(items, columns)
        scores = self.scorings[name].scores(keyed_answers(self.scorings[name], columns))
        is_undefined = np.logical_or.reduce([values[item].is_undefined for item in columns])
        scores[is_undefined] = np.nan
        column = NumericColumn(name=name, values=scores, reading="scored from its items")
        return RowValues(column, is_undefined)


def refuse_undefined(what: str, is_undefined: Flags, *, new: bool = False) -> None:
    if is_undefined.any():
        rows = ("new " if new else "") + rows_text(np.flatnonzero(is_undefined) + 1)
        raise ModelError(
            f"{what} is infinite or undefined in {rows}, as after a division by 0 or the logarithm "
            "of 0. Leave those rows out with an earlier --where, or recode them with ifelse()."
        )
