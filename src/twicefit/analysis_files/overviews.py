"""The descriptives of a study: one overview for the models of each data set."""

from collections.abc import Hashable, Mapping
from typing import Any

from twicefit.formulas.data.table import DATA_FRAME
from twicefit.formulas.inference.pooled import Pooled, pool
from twicefit.output import Output, jsonable
from twicefit.problem import Problem


def overviews(results: Mapping[str, Output], frames: Mapping[str, int] = {}) -> dict[str, Pooled]:
    """Return each model's overview, which those of the same data share.

    `frames` numbers the table that each model had, for a rerun, which gives each its own copy.
    """
    from twicefit.result import Result  # It loads statsmodels, which calculations do without.

    data_sets: dict[Hashable, dict[str, Result]] = {}
    for name, result in results.items():
        if isinstance(result, Result):
            data_sets.setdefault(_data_set(result._problem, frames.get(name)), {})[name] = result
    found: dict[str, Pooled] = {}
    for members in data_sets.values():
        fits = [each._fit for each in members.values()]
        focal = [each._options.focal for each in members.values()]
        beside = [fit for each in members.values() for fit in each._beside]
        found |= dict.fromkeys(members, pool(fits, focal, beside=beside))
    return found


def pooled_numbers(by_model: Mapping[str, Pooled]) -> list[dict[str, Any]]:
    return [
        {
            "models": [name for name, its in by_model.items() if its is each],
            **jsonable(each.numbers()),
        }
        for each in dict.fromkeys(by_model.values())
    ]


def overviews_again(stored: Any, results: Mapping[str, Output]) -> dict[str, Pooled]:
    """Return today's overviews of the data sets that a study's JSON holds."""
    frames = {
        str(name): number
        for number, each in enumerate(stored if isinstance(stored, list) else ())
        if isinstance(each, dict) and isinstance(each.get("models"), list)
        for name in each["models"]
    }
    return overviews(results, frames)


def _data_set(problem: Problem, frame: int | None) -> Hashable:
    sample = problem.models[-1].sample
    source = sample.source
    if source.name == DATA_FRAME:  # Its checksum covers only the columns that one model uses.
        return id(problem.table) if frame is None else frame, sample.n_read
    return source.path, source.name, source.notes, sample.n_read
