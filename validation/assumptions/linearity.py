"""Do the residuals bend? RESET, and the next power of each predictor, with no refit."""

from dataclasses import dataclass, replace

import numpy as np

from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.language.syntax import Arithmetic, Number, Polynomial, Spline
from twicefit.formulas.language.trees import variable_text
from twicefit.formulas.sample.variables import NumericVariable, Variable

from .added_powers import AddedPowers, Bend, Power, Shape
from .grading import SUGGESTIVE, Grade, graded
from .residuals import NEGLIGIBLE, Residuals, is_two_valued

NOTICEABLE_SHARE = 0.005
LARGE_SHARE = 0.02
MOST_TRIED, _MOST_NAMED = 3, 8
_OVERWHELMING_SHARE = 0.5
_CORROBORATING = 0.01
_HIGHEST_POWER = 4
_ENDS = (0.1, 0.9)
"""The quantiles at which a curve's slopes are compared. Beyond them a parabola can mislead."""
_TURN = 1 / 3
"""A curve turns if it goes back at this share of the slope at its other end."""
_HC3 = Covariance("hc3")


@dataclass(frozen=True, kw_only=True)
class Linearity:
    verdict: Grade
    reset: Bend | None
    curvature: tuple[Bend, ...]
    """One for each predictor that can bend, the clearest first."""
    culprit: Bend | None
    """The predictor that earns a caution or worse by itself."""
    further: tuple[Bend, ...]
    """Those of other predictors that are just as convincing."""
    r_squared: float
    n_out_of_range: int
    """Fitted values beyond the two values of a binary outcome."""

    @property
    def bends(self) -> list[Bend]:
        return [*self.curvature, *filter(None, [self.reset])]


def check_linearity(residuals: Residuals) -> Linearity:
    r_squared = residuals.fit.least_squares().summary().r_squared
    powers, of_fitted = _next_powers(residuals), _powers_of_fitted(residuals)
    added = AddedPowers(residuals, [*powers.values(), *of_fitted])
    reset_columns = list(range(len(powers), len(added.powers)))
    reset, verdict = _judged(
        added.bend(reset_columns, r_squared), added, reset_columns, 2, is_named=True
    )

    # Rounded, so that the formula's order settles a tie on every processor.
    found = sorted(
        _curvature(added, powers, r_squared), key=lambda entry: -round(entry[0].share, 10)
    )
    curvature, culprit, further = [bend for bend, _, _ in found], None, []
    # A wild row can put a false bend ahead of a true one, so look a little past the first.
    for place, (bend, source, j) in enumerate(found[:_MOST_NAMED]):
        if place == MOST_TRIED and not culprit:
            break
        is_named = not culprit and (place == 0 or bend.test.p_value < SUGGESTIVE)
        confirmed, own = _judged(bend, source, [j], 2 * len(found), is_named=is_named)
        if confirmed and confirmed.reported_test and confirmed.reported_test.p_value < SUGGESTIVE:
            confirmed = replace(confirmed, shape=_shape(confirmed, source, j))
        if culprit:
            if confirmed and own != "no clear sign" and confirmed.is_convincing:
                further.append(confirmed)
        elif confirmed and own != "no clear sign":
            culprit = curvature[place] = confirmed
            verdict = "problem" if "problem" in (own, verdict) else own
        else:
            curvature[place] = confirmed or bend

    out_of_range = _count_out_of_range(residuals) if residuals.is_binary else 0
    return Linearity(
        verdict="cannot be judged" if residuals.is_scant else verdict,
        reset=reset,
        curvature=tuple(curvature),
        culprit=culprit,
        further=tuple(further),
        r_squared=r_squared,
        n_out_of_range=out_of_range,
    )


def _judged(
    bend: Bend | None, added: AddedPowers, chosen: list[int], n_tests: int, *, is_named: bool
) -> tuple[Bend | None, Grade]:
    """Unequal variance fools the plain test, so the robust one must agree with it.

    `is_named` says that the report quotes this bend even if it is no cause for concern.
    """
    if not bend:
        return None, "no clear sign"
    errors = added.residuals.fit.errors
    if bend.test.p_value * n_tests >= SUGGESTIVE or bend.share < NOTICEABLE_SHARE:
        return (_with_reported(bend, added, chosen) if is_named else bend), "no clear sign"
    bend, robust_p, score_p = _with_reported(bend, added, chosen), 1.0, 1.0
    if errors.allows_dependence:
        robust = bend.reported_test
    else:
        robust = None if added.rests_on_one_row(chosen) else added.robust_test(chosen, _HC3)
    if robust:
        robust_p, score_p = robust.p_value, added.score_p(chosen)
    p = max(bend.test.p_value * n_tests, robust_p)
    # The score test cannot reach its level in a handful of rows, however plain the curve.
    is_large = bend.share >= (LARGE_SHARE if score_p < _CORROBORATING else _OVERWHELMING_SHARE)
    verdict = graded(p, is_noticeable=True, is_large=is_large)
    return replace(bend, robust_p_value=robust_p), verdict


def _shape(bend: Bend, added: AddedPowers, j: int) -> Shape | None:
    """A predictor that is also in another term has no one curve."""
    fit, power = added.residuals.fit, added.powers[j]
    if not (added.residuals.spans_constant or added.residuals.absorption):
        return None  # A square would stand in for the missing intercept.
    sources = {s for v in fit.model.variables if v.name == bend.predictor for s in v.sources}
    columns = [
        place
        for place, column in enumerate(fit.estimable)
        if any(sources.intersection(each.sources) for each in column.term.variables)
    ]
    if power.exponent != 2 or len(columns) != 1 or fit.estimable[columns[0]].name != bend.predictor:
        return None
    ends = np.quantile(power.values, _ENDS)
    if ends[0] == ends[1]:
        return None
    low, high = added.slopes(j, columns[0], ends)
    if _turns(low, high):
        # A parabola also turns where the cases only level off, so they are asked on each side.
        values, vertex = power.values, ends[0] + (ends[1] - ends[0]) * low / (low - high)
        inner = values[(values.min() < values) & (values < values.max())]
        low, high = added.slopes_apart(j, columns[0], inner[np.abs(inner - vertex).argmin()])
        if _turns(low, high):
            return "peaks" if low > 0 else "dips"
    return "steepens" if abs(high) > abs(low) else "flattens"


def _turns(low: float, high: float) -> bool:
    return low * high < 0 and _TURN <= abs(low / high) <= 1 / _TURN


def _with_reported(bend: Bend, added: AddedPowers, chosen: list[int]) -> Bend:
    errors = added.residuals.fit.errors
    test = bend.test if errors.is_classical else added.robust_test(chosen, errors)
    return replace(bend, reported_test=test)


def _curvature(
    added: AddedPowers, powers: dict[Variable, Power], r_squared: float
) -> list[tuple[Bend, AddedPowers, int]]:
    """Test each power; where the model has it already, under whatever name, try the next."""
    found, higher = [], {}
    for j, (variable, power) in enumerate(powers.items()):
        if bend := added.bend([j], r_squared):
            found.append((_named(bend, variable, power.exponent, added.residuals), added, j))
        elif power.exponent < _HIGHEST_POWER:
            higher[variable] = replace(power, exponent=power.exponent + 1)
    if higher:
        found += _curvature(AddedPowers(added.residuals, list(higher.values())), higher, r_squared)
    return found


def _named(bend: Bend, variable: Variable, exponent: int, residuals: Residuals) -> Bend:
    expression, bend = (
        variable.expression,
        replace(bend, predictor=variable.name, exponent=exponent),
    )
    if isinstance(expression, Polynomial):
        term = variable_text(replace(expression, degree=exponent))
        name = residuals.predictors[variable].name
        return replace(bend, predictor=name, term=term, replaces=variable_text(expression))
    return replace(bend, term=variable_text(Arithmetic("^", expression, Number(exponent))))


def _next_powers(residuals: Residuals) -> dict[Variable, Power]:
    alone = {term.variables[0] for term in residuals.model.terms if len(term.variables) == 1}
    powers = {}
    for variable, predictor in residuals.predictors.items():
        expression = variable.expression
        if not isinstance(predictor, NumericVariable) or isinstance(expression, Spline):
            continue
        values = predictor.values[:, 0]
        if is_two_valued(values):
            continue
        # Centring keeps digits, and changes nothing if the lower powers are in the model.
        has_constant = residuals.spans_constant or residuals.absorption
        centre = float(values.mean()) if has_constant and variable in alone else 0.0
        exponent = expression.degree + 1 if isinstance(expression, Polynomial) else 2
        scale = max(values.max() - centre, centre - values.min())
        powers[variable] = Power(values, exponent, centre, scale)
    return powers


def _powers_of_fitted(residuals: Residuals) -> list[Power]:
    if residuals.fitted is None or residuals.absorption:
        return []
    values, centre = residuals.fitted.values, residuals.fitted.centre
    if not residuals.spans_constant:
        values, centre = residuals.rows.fitted, 0.0
    scale = max(values.max() - centre, centre - values.min())
    return [Power(values, exponent, centre, scale) for exponent in (2, 3)]


def _count_out_of_range(residuals: Residuals) -> int:
    outcome = residuals.model.outcome.values
    low, high = outcome.min(), outcome.max()
    beyond = np.abs(residuals.rows.fitted - (low + high) / 2) > (high - low) * (0.5 + NEGLIGIBLE)
    return int(np.count_nonzero(beyond))
