"""Two correlated predictors that are significant together, though each hides the other."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from twicefit.formulas.fit.answers import JointTest
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.fit.requests import JointHypothesis, coefficient
from twicefit.formulas.inference.effects import is_significant
from twicefit.formulas.inference.predictors import Quantity
from twicefit.formulas.inference.topics import Topic
from twicefit.formulas.sample.variables import NumericVariable

_HIGH_CORRELATION = 0.7
_MOST_CANDIDATES = 12
_MOST_ROWS = 20_000


@dataclass(frozen=True, kw_only=True)
class Masking:
    topics: tuple[Topic, Topic]
    test: JointTest


def masking(
    fit: Inference, tests: Mapping[Topic, JointTest], focal: Collection[Topic]
) -> Masking | None:
    """Test only the most correlated pair, lest a search of many pairs find one by chance."""
    rows = dict(zip(fit.estimable, fit.coefficients(), strict=True))
    idle = [
        topic
        for topic, test in tests.items()
        if _is_slope(topic) and topic.columns[0] in rows and test.p_value is not None
        if not (
            is_significant(test, fit.level) or is_significant(rows[topic.columns[0]], fit.level)
        )
    ]
    if fit.model.absorbed or not 2 <= len(idle) <= _MOST_CANDIDATES:
        return None
    stride = fit.model.sample.n // _MOST_ROWS + 1
    with np.errstate(all="ignore"):
        variables = (topic.parts[0].variables[0] for topic in idle)
        columns = [v.values[::stride, 0] for v in variables if isinstance(v, NumericVariable)]
        sizes = np.nan_to_num(np.abs(np.corrcoef(columns)))
    pairs = [
        (i, j)
        for i, j in combinations(range(len(idle)), 2)
        if sizes[i, j] >= _HIGH_CORRELATION and (not focal or idle[i] in focal or idle[j] in focal)
    ]
    if not pairs:
        return None
    # Rounded, so that the formula's order settles a tie.
    one, other = (idle[i] for i in max(pairs, key=lambda pair: round(float(sizes[pair]), 8)))
    tested = tuple(coefficient(each.columns[0]) for each in (one, other))
    test = fit.joint(JointHypothesis(name=f"{one.name} + {other.name}", tested=tested))
    return Masking(topics=(one, other), test=test) if is_significant(test, fit.level) else None


def _is_slope(topic: Topic) -> bool:
    is_lone = topic.is_separable and len(topic.parts) == len(topic.columns) == 1
    return is_lone and isinstance(topic.parts[0], Quantity) and not topic.remainder
