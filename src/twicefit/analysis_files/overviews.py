"""The descriptives of a study: one overview for the models of each data set."""

from collections.abc import Hashable, Mapping
from typing import Any

from twicefit.formulas.data.table import DATA_FRAME
from twicefit.formulas.inference.pooled import Pooled, pool
from twicefit.output import Output, jsonable
from twicefit.problem import Problem

POOLED = "data_sets"
"""Their key in the study's JSON."""


def overviews(results: Mapping[str, Output]) -> dict[str, Pooled]:
    """Return each model's overview, which those of the same data share."""
    from twicefit.result import Result  # It loads statsmodels, which calculations do without.

    data_sets: dict[Hashable, dict[str, Result]] = {}
    for name, result in results.items():
        if isinstance(result, Result):
            data_sets.setdefault(_data_set(result._problem), {})[name] = result
    found: dict[str, Pooled] = {}
    for members in data_sets.values():
        fits = [each._fit for each in members.values()]
        found |= dict.fromkeys(members, pool(fits, [m._options.focal for m in members.values()]))
    return found


def pooled_numbers(by_model: Mapping[str, Pooled]) -> list[dict[str, Any]]:
    return [
        {
            "models": [name for name, its in by_model.items() if its is each],
            **jsonable(each.numbers()),
        }
        for each in dict.fromkeys(by_model.values())
    ]


def _data_set(problem: Problem) -> Hashable:
    sample = problem.models[-1].sample
    source = sample.source
    if source.name == DATA_FRAME:  # Its checksum covers only the columns that one model uses.
        return id(problem.table)
    return source.path, source.name, source.notes, sample.n_read
