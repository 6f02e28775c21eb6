"""Adjusted means, and pairwise contrasts corrected for their number."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from math import comb, isclose, prod, sqrt
from typing import Literal, TypeAlias

import numpy as np

from twicefit.formulas.fit.protocols import Inference, is_logistic
from twicefit.formulas.fit.requests import Family
from twicefit.formulas.model.records import Model

from .effects import At, Effect, Mean, Outcome, answered, difference, fitted_mean, mean_sizes
from .predictors import Centres, Groups, Predictor, Setting, settings_of
from .risks import average_risks

Adjustment: TypeAlias = Literal["tukey", "holm"]

_MOST_COMPARED = 6
_MOST_COMPARED_IF_MAIN = 12
"""The most levels that are compared in pairs: of any factor, and of a focal or only one."""


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """A factor of three or more levels."""

    groups: Groups
    means: tuple[Mean, ...]
    contrasts: tuple[Effect, ...] | None
    """None for too many levels. Holm's method has no intervals, so they are Bonferroni's."""
    adjustment: Adjustment


def adjusted_means(fit: Inference, outcome: Outcome, factors: Sequence[Groups]) -> tuple[Mean, ...]:
    """Return the mean of each cell that has one, with other predictors at their centres."""
    cells = list(product(*map(settings_of, factors)))
    positions = np.ravel_multi_index([f.codes for f in factors], [len(f.levels) for f in factors])
    counts = np.bincount(positions, minlength=len(cells))
    means = means_at(fit, outcome, dict(zip(cells, counts.tolist(), strict=True)))
    values, places = fit.model.outcome.values[:, 0], {at: place for place, at in enumerate(cells)}
    if outcome.kind == "log odds":
        events = np.bincount(positions, values, len(cells)).astype(int).tolist()
        return tuple(_with_events(mean, events[places[mean.at]]) for mean in means)
    if outcome.kind not in ("plain", "standardized") or fit.model.sample.weights:
        return means
    centres = np.bincount(positions, values, len(cells)) / np.maximum(counts, 1)
    squares = np.bincount(positions, (values - centres[positions]) ** 2, len(cells))
    return tuple(
        replace(
            mean,
            observed_mean=float(centres[places[mean.at]]) if mean.n else None,
            observed_sd=sqrt(squares[places[mean.at]] / (mean.n - 1)) if mean.n > 1 else None,
        )
        for mean in means
    )


def is_balanced(model: Model, predictors: Sequence[Predictor]) -> bool:
    """Say whether any two terms are crossed in cells of one size, as even a Latin square's are."""
    groups = {each.variable: each for each in predictors if isinstance(each, Groups)}
    if not groups or set(groups) != set(model.variables) or model.absorbed or model.sample.weights:
        return False
    crossings = {frozenset(a.variables + b.variables) for a, b in combinations(model.terms, 2)}
    return all(_are_equal([groups[v] for v in each], model.sample.n) for each in crossings)


def _are_equal(factors: Sequence[Groups], n: int) -> bool:
    shape = [len(each.levels) for each in factors]
    if n % prod(shape):
        return False
    counts = np.bincount(np.ravel_multi_index([each.codes for each in factors], shape))
    return bool((counts == n // prod(shape)).all())


def are_observed(means: Sequence[Mean]) -> bool:
    """Say whether the model's means are the cases' own, as in any balanced design."""
    return bool(means) and all(
        mean.observed_mean is not None
        and mean.n_events is None
        and isclose(mean.observed_mean, mean.size.value, abs_tol=mean.size.std_error * 1e-6)
        for mean in means
    )


def _with_events(mean: Mean, events: int) -> Mean:
    return replace(mean, n_events=events, observed_mean=events / mean.n if mean.n else None)


def means_at(
    fit: Inference, outcome: Outcome, counts: Mapping[At, int], centres: Centres = ()
) -> tuple[Mean, ...]:
    """Return the model's mean wherever it has one. `counts` gives the places and their cases.

    A probability is averaged over the rows, since that of an average row can be far from typical.
    """
    if is_logistic(fit):
        rows = average_risks(fit, list(counts))
    else:
        rows = fit.estimates([fitted_mean(at, centres) for at in counts])
    found = {at: row for at, row in zip(counts, rows, strict=True) if row}
    sizes = mean_sizes(fit, list(found.values()), outcome)
    return tuple(
        Mean(row=row, at=at, n=counts[at], size=size)
        for (at, row), size in zip(found.items(), sizes, strict=True)
    )


def pairwise_differences(
    fit: Inference,
    outcome: Outcome,
    levels: Sequence[Setting],
    adjustment: Adjustment | None,
    at: At = (),
) -> tuple[Effect, ...]:
    """Compare each level with each earlier one, as one family."""
    pairs = [difference(this, that, at) for that, this in combinations(levels, 2)]
    family = family_of_pairs(adjustment, len(levels)) if adjustment else None
    return answered(fit, outcome, pairs, family)


def ranked_levels(fit: Inference, groups: Groups) -> tuple[Setting, ...]:
    """Order the levels from the lowest adjusted mean up, by differences, which need no means."""
    first, *others = settings_of(groups)
    rows = fit.estimates([difference(each, first).combination for each in others])
    heights = {each: row.estimate for each, row in zip(others, rows, strict=True) if row}
    if len(heights) < len(others):
        return ()
    return tuple(sorted((first, *others), key=lambda each: heights.get(each, 0.0)))


def family_of_pairs(adjustment: Adjustment, n_levels: int) -> Family:
    return Family(adjustment, n_levels if adjustment == "tukey" else comb(n_levels, 2))


def compare(
    fit: Inference, outcome: Outcome, groups: Groups, adjustment: Adjustment, *, is_main: bool
) -> Comparison:
    contrasts: tuple[Effect, ...] | None = None
    if len(groups.levels) <= (_MOST_COMPARED_IF_MAIN if is_main else _MOST_COMPARED):
        contrasts = pairwise_differences(fit, outcome, settings_of(groups), adjustment)
    means = adjusted_means(fit, outcome, [groups])
    return Comparison(groups=groups, means=means, contrasts=contrasts, adjustment=adjustment)
