"""Run every check on a logistic fit."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.data.table import Table
from twicefit.formulas.fit.covariance import CLASSICAL
from twicefit.formulas.fit.protocols import LogisticFit
from twicefit.formulas.inference.added_products import with_squares
from twicefit.formulas.inference.influence import influence, largest
from twicefit.formulas.language.trees import number_text
from twicefit.formulas.model.records import Model
from twicefit.formulas.sample.variables import FactorVariable, NumericVariable, Variable

from .assessment import Assessment
from .binned import LEAST_EVENTS, BinnedTest, Bins, binned
from .collinearity import check_collinearity
from .grading import CONVINCING, SUGGESTIVE, ChiSquareTest, Grade, chi_square_test
from .independence import Independence, check_independence
from .linearity import MOST_TRIED
from .outliers import LARGE_COOK, LARGE_SHIFT, NOTICEABLE_COOK
from .residuals import Residuals, is_two_valued

FEW_EVENTS, TOO_FEW_EVENTS = 10, 5
"""For each coefficient (Peduzzi et al., 1996; Vittinghoff & McCulloch, 2007)."""
_SHIFT_WORTH_A_REFIT = 0.5
_MOST_TAGGED = 3
_NEAR_MISS, _MANY_EVENTS = 0.2, 1000
"""With a larger p, or more events, a square's score test speaks for its likelihood ratio."""


@dataclass(frozen=True, kw_only=True)
class Events:
    verdict: Grade
    n_rarer: int
    """The events or the non-events, whichever are fewer."""
    n_coefficients: int
    """Apart from the intercept."""
    per_coefficient: float


@dataclass(frozen=True, kw_only=True)
class LoneException:
    """A group in which all rows but one have the same outcome."""

    predictor: str
    level: str
    n: int
    n_events: int


@dataclass(frozen=True, kw_only=True)
class InfluentialRow:
    verdict: Grade
    max_cooks_distance: float
    max_cooks_row: int
    is_indispensable: bool = False
    """Without it, the outcome is separated."""
    exception: LoneException | None = None
    """The group whose outcome would then never vary, if that is why."""
    term: str | None = None
    """The coefficient that moves most without it, if any could move far."""
    estimate: float | None = None
    estimate_without: float | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class LogisticAssessment(Assessment):
    """It has none of a linear model's residual `checks`."""

    events: Events
    calibration: Bins
    by_predictor: tuple[Bins, ...]
    """The worst fitting first."""
    independence: Independence
    influence: InfluentialRow
    leverage: Floats
    standardized: Floats
    tagged: Integers
    refitted_square: tuple[str, ChiSquareTest] | None = None
    """A predictor whose square is significant by the likelihood ratio, and not by the score."""

    @property
    def can_be_binned(self) -> bool:
        return self.events.n_rarer >= LEAST_EVENTS

    @property
    def bends(self) -> list[BinnedTest]:
        return [each.summary for each in self.by_predictor if each.summary.test]

    @property
    def squares(self) -> dict[str, ChiSquareTest]:
        """The tests of each predictor's square, the clearest first."""
        summaries = (each.summary for each in self.by_predictor)
        tests = [(str(each.predictor), each.quadratic) for each in summaries if each.quadratic]
        is_testable = self.events.n_rarer >= FEW_EVENTS
        return dict(sorted(tests, key=lambda entry: entry[1].p_value)) if is_testable else {}

    @property
    def wants_squares(self) -> list[Variable]:
        return [self.predictors[n] for n, test in self.squares.items() if test.p_value < CONVINCING]

    @property
    def verdicts(self) -> dict[str, Grade]:
        linearity: Grade = self.bends[0].verdict(len(self.bends)) if self.bends else "no clear sign"
        calibration = self.calibration.summary.verdict()
        if not self.can_be_binned:
            linearity = calibration = "cannot be judged"
        return {
            "linearity": linearity,
            "calibration": calibration,
            "independence": self.independence.verdict,
            "events": self.events.verdict,
            "influence": self.influence.verdict,
            "collinearity": self.collinearity.verdict,
        }

    def numbers(self) -> dict[str, Any]:
        square = self.refitted_square
        return {
            "verdicts": self.verdicts,
            "max_cooks_distance": self.influence.max_cooks_distance,
            "max_leverage": self.max_leverage,
            "linearity": [{"term": each.predictor, **vars(each)} for each in self.bends],
            "refitted_square": square and {"term": square[0], **vars(square[1])},
            "calibration": self.calibration.summary,
            "independence": self.independence,
            "events": self.events,
            "influence": self.influence,
            "collinearity": self.collinearity,
        }


def assess_logistic(
    fit: LogisticFit, *, table: Table | None, ordered: bool, legacy: bool
) -> LogisticAssessment:
    residuals = Residuals(fit)
    quantities = [
        each
        for each in residuals.predictors.values()
        if isinstance(each, NumericVariable) and not is_two_valued(each.values[:, 0])
    ]
    by_predictor = [binned(fit, each.values[:, 0], each.name) for each in quantities]
    # Pearson residuals of rare events have tails too heavy for the tests of dependence.
    linear = Residuals(fit, fit.least_squares().rows())
    row, tagged = _most_influential(fit), largest(residuals.cooks_distance, _MOST_TAGGED)
    found = LogisticAssessment(
        model=fit.model,
        errors=fit.errors,
        df_residual=residuals.df,
        is_scant=False,
        is_binary=True,
        predictors={predictor.name: predictor for predictor in residuals.predictors.values()},
        max_leverage=min(float(residuals.rows.leverage.max()), 1.0),
        checks=None,
        collinearity=check_collinearity(residuals, legacy=legacy),
        events=_events(fit),
        calibration=binned(fit, residuals.rows.fitted, None),
        by_predictor=tuple(sorted(by_predictor, key=_evidence)),
        independence=check_independence(linear, table, ordered=ordered, legacy=legacy),
        influence=row,
        flagged=() if row.verdict == "no clear sign" else (int(tagged[0]),),
        leverage=residuals.rows.leverage,
        standardized=residuals.standardized,
        tagged=tagged,
    )
    return replace(found, refitted_square=_refitted_square(fit, found))


def _refitted_square(
    fit: LogisticFit, found: LogisticAssessment
) -> tuple[str, ChiSquareTest] | None:
    """Where no score test rejects, put the near misses to the test that a reader would run."""
    if not fit.errors.is_classical or found.events.n_rarer > _MANY_EVENTS:
        return None
    for name, score in list(found.squares.items())[:MOST_TRIED]:
        if not SUGGESTIVE <= score.p_value < _NEAR_MISS:
            break
        if larger := with_squares(fit, [found.predictors[name]]):
            test = chi_square_test(larger[1].statistic or 0, 1)
            if test.p_value < SUGGESTIVE:
                return name, test
    return None


def _evidence(bins: Bins) -> float:
    """Rounded, so that the formula's order settles a tie; an untested predictor comes last."""
    return float(f"{bins.summary.test.p_value:.8g}") if bins.summary.test else 2.0


def _events(fit: LogisticFit) -> Events:
    summary = fit.summary()
    rarer = min(summary.n_events, summary.n - summary.n_events)
    each = rarer / max(summary.df_model, 1)
    verdict: Grade = "caution" if each < FEW_EVENTS else "no clear sign"
    return Events(
        verdict="problem" if each < TOO_FEW_EVENTS else verdict,
        n_rarer=rarer,
        n_coefficients=summary.df_model,
        per_coefficient=each,
    )


def _lone_exception(model: Model, position: int) -> LoneException | None:
    outcome = model.outcome.values[:, 0]
    for (variable,) in (term.variables for term in model.terms if len(term.variables) == 1):
        if isinstance(variable, FactorVariable):
            code = variable.codes[position]
            level, own = variable.levels[code], outcome[variable.codes == code]
        elif variable.values.shape[1] == 1 and is_two_valued(values := variable.values[:, 0]):
            level, own = number_text(values[position]), outcome[values == values[position]]
        else:
            continue
        if np.count_nonzero(own == outcome[position]) == 1:
            return LoneException(
                predictor=variable.name, level=level, n=len(own), n_events=int(own.sum())
            )
    return None


def _most_influential(fit: LogisticFit) -> InfluentialRow:
    """Cook's distance is a first step toward the fit without a row, so a large one is refitted."""
    distances = np.nan_to_num(influence(fit.rows()).cooks_distance)
    top, plain = largest(distances), fit.with_errors(CLASSICAL)
    distance, row = float(distances[top[0]]), int(fit.model.sample.row_numbers[top[0]])
    if distance * len(fit.estimable) < _SHIFT_WORTH_A_REFIT**2:
        return InfluentialRow(
            verdict="no clear sign", max_cooks_distance=distance, max_cooks_row=row
        )
    try:
        pairs = list(zip(plain.coefficients(), plain.without(top).coefficients(), strict=True))
    except ModelError:
        return InfluentialRow(
            verdict="caution",
            max_cooks_distance=distance,
            max_cooks_row=row,
            is_indispensable=True,
            exception=_lone_exception(fit.model, int(top[0])),
        )
    if fit.model.has_intercept and len(pairs) > 1:
        pairs = pairs[1:]
    shifts = np.array([abs(b.estimate - a.estimate) / a.std_error for a, b in pairs])
    before, after = pairs[largest(shifts)[0]]
    verdict: Grade = "no clear sign"
    if distance >= LARGE_COOK and shifts.max() >= LARGE_SHIFT:
        verdict = "problem"
    elif distance >= NOTICEABLE_COOK or shifts.max() >= LARGE_SHIFT:
        verdict = "caution"
    return InfluentialRow(
        verdict=verdict,
        max_cooks_distance=distance,
        max_cooks_row=row,
        term=before.term,
        estimate=before.estimate,
        estimate_without=after.estimate,
    )
