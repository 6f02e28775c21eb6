"""The difference between two groups, in their pooled standard deviations."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from twicefit.formulas.distributions.noncentral import crossing, t_tails
from twicefit.formulas.fit.answers import Estimate
from twicefit.formulas.fit.derivations import Rescaling
from twicefit.formulas.fit.protocols import Inference

from .effects import Mean

_LARGEST_T = 1e6


@dataclass(frozen=True, kw_only=True)
class CohensD:
    term: str
    estimate: float
    conf_low: float
    conf_high: float
    pooled_sd: float
    """Of the observed outcome, so that covariates do not inflate d."""


def cohens_d(fit: Inference, difference: Estimate, means: Sequence[Mean]) -> CohensD | None:
    """The interval inverts the noncentral t of the difference, so both agree about zero."""
    spreads = [(mean.n - 1, mean.observed_sd) for mean in means if mean.observed_sd is not None]
    t = difference.statistic
    if len(spreads) != 2 or t is None or abs(t) > _LARGEST_T:
        return None
    df = sum(own for own, _ in spreads)
    if not (sd := math.hypot(*(math.sqrt(own / df) * each for own, each in spreads))):
        return None
    size = fit.derive(Rescaling(difference, "standard deviations", 1 / sd))
    tail = (1 - fit.level) / 2
    return CohensD(
        term=difference.term,
        estimate=size.value,
        conf_low=_least_noncentrality(t, difference.df, tail) * size.std_error,
        conf_high=-_least_noncentrality(-t, difference.df, tail) * size.std_error,
        pooled_sd=sd,
    )


def _least_noncentrality(t: float, df: float, tail: float) -> float:
    """Return the noncentrality under which `t` is exceeded with the probability `tail`."""
    guess = abs(t) + 3
    above = crossing(lambda at: t_tails(t, df, at)[1] - tail, guess)
    return above or -crossing(lambda at: tail - t_tails(t, df, -at)[1], guess)
