"""When adjusted means take a covariate's groups as observed, and not in equal shares."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from twicefit.formulas.common.deviations import standard_deviation
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.sample.variables import FactorVariable

from .effects import exact
from .predictors import Groups, Shift, Shifts
from .topics import Topic

_FAR = 1 / 3
"""In standard deviations of the outcome."""


def observed_shifts(fit: Inference, topics: Sequence[Topic], focal: Sequence[str]) -> Shifts:
    """Return the shifts of all groups that are in no interaction, if any would move a mean far.

    A lone `focal` factor is never averaged over, so its own shares are no reason.
    """
    shifts = {
        groups.name: _shift(topic, groups)
        for topic in topics
        if len(topic.predictors) == 1 and isinstance(groups := topic.predictors[0], Groups)
        if topic.is_separable and _is_whole(topic, groups)
    }
    reasons = [shift for name, shift in shifts.items() if [name] != list(focal)]
    if len(topics) < 2 or not reasons:
        return ()
    estimates = {row.term: row.estimate for row in fit.coefficients()}
    moves = [sum(estimates[column] * float(weight) for column, weight in each) for each in reasons]
    far = _FAR * standard_deviation(fit.model.outcome.values[:, 0])
    return tuple(shifts.items()) if max(map(abs, [*moves, sum(moves)])) > far else ()


def _is_whole(topic: Topic, groups: Groups) -> bool:
    n_columns = len(groups.levels) - (0 if any(topic.terms[0].every_level) else 1)
    return len(topic.terms) == 1 and len(topic.columns) == n_columns


def _shift(topic: Topic, groups: Groups) -> Shift:
    variable, size = groups.variable, len(groups.levels)
    codes = variable.codes if isinstance(variable, FactorVariable) else groups.codes
    counts = np.bincount(codes, minlength=size).tolist()
    excess = [Fraction(count, len(codes)) - Fraction(1, size) for count in counts]
    if not isinstance(variable, FactorVariable):
        low, high = (exact(float(level)) for level in groups.levels)
        return ((topic.columns[0].name, excess[1] * (high - low)),)
    return tuple((column.name, excess[column.parts[0]]) for column in topic.columns)
