"""The ways of stating an effect for a power analysis, each turned into Cohen's f and back."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from twicefit.formulas.common.errors import InputError

from .arguments import MOST_CASES, given, location, refuse_unused, spread, within
from .options import PowerOptions
from .planned_tests import ModelTest, PearsonTest, SlopeTest

EffectName: TypeAlias = Literal["slope", "r", "r2", "delta_r2", "f2"]

MOST_PREDICTORS = 100_000
_BELOW_ONE = 1 - 1e-10
_SHARED = "n power alpha "


@dataclass(frozen=True, kw_only=True)
class PlannedEffect:
    name: EffectName
    test: SlopeTest
    f: float | None
    """None where the effect is to be solved for."""
    from_f: Callable[[float], float]


def stated_effect(options: PowerOptions) -> PlannedEffect:
    if given(options, "sd_x sd_y"):
        return _slope_with_sds(options)
    if given(options, "se pilot_n"):
        return _slope_with_error(options)
    if given(options, "slope"):
        raise InputError("A slope needs a scale. Give sd_x and sd_y, or give se.")
    if given(options, "r") or not given(options, "r2 delta_r2 base_r2 f2 predictors tested"):
        refuse_unused(options, _SHARED + "r alternative", "a correlation")
        r = None if options.r is None else within("r", options.r, -_BELOW_ONE, _BELOW_ONE)
        test = PearsonTest(predictors=1, alpha=options.alpha, alternative=options.alternative)
        return PlannedEffect(name="r", test=test, f=_f_of_r(r), from_f=_r_of_f)
    return _explained_variance(options)


def _f_of_r(r: float | None) -> float | None:
    return None if r is None else r / math.sqrt((1 - r) * (1 + r))


def _r_of_f(f: float) -> float:
    return f / math.hypot(1, f)


def _slope_with_sds(options: PowerOptions) -> PlannedEffect:
    refuse_unused(options, _SHARED + "slope sd_x sd_y alternative", "a slope and two SDs")
    steepest = spread("sd_y", options.sd_y) / spread("sd_x", options.sd_x)
    r = None if options.slope is None else options.slope / steepest
    if r is not None and abs(r) > _BELOW_ONE:
        raise InputError(
            f"A slope of {options.slope:g} would explain all of the outcome's variance or more. "
            f"Give one smaller in size than sd_y / sd_x = {steepest:.6g}."
        )
    test = SlopeTest(predictors=1, alpha=options.alpha, alternative=options.alternative)
    return PlannedEffect(
        name="slope", test=test, f=_f_of_r(r), from_f=lambda f: steepest * _r_of_f(f)
    )


def _slope_with_error(options: PowerOptions) -> PlannedEffect:
    used = _SHARED + "slope se pilot_n predictors alternative"
    refuse_unused(options, used, "a slope and its standard error")
    predictors = 1 if options.predictors is None else options.predictors
    within("predictors", predictors, 0, MOST_PREDICTORS)
    name = "n" if options.pilot_n is None else "pilot_n"
    if getattr(options, name) is None:
        raise InputError(
            "A standard error belongs to a sample size. Give n, or, to solve for n, give "
            "pilot_n, the size of the sample that the error came from."
        )
    cases = within(
        name, getattr(options, name), predictors + 2, MOST_CASES, ", to leave an error df"
    )
    unit = spread("se", options.se) * math.sqrt(cases)
    return PlannedEffect(
        name="slope",
        test=SlopeTest(predictors=predictors, alpha=options.alpha, alternative=options.alternative),
        f=None if options.slope is None else location("slope", options.slope) / unit,
        from_f=lambda f: f * unit,
    )


def _explained_variance(options: PowerOptions) -> PlannedEffect:
    name: EffectName
    if given(options, "delta_r2 base_r2"):
        if options.base_r2 is None:
            raise InputError("delta_r2 needs base_r2, the R² without the tested predictors.")
        name, used, purpose = "delta_r2", "base_r2 tested", "an increase in R²"
    elif given(options, "f2 tested") and options.r2 is None:
        name, used, purpose = "f2", "tested", "f²"
    else:
        name, used, purpose = "r2", "", "the R² of a whole model (for an increase, use delta_r2)"
    refuse_unused(options, f"{_SHARED} predictors {name} {used}", purpose)
    predictors = within("predictors", options.predictors, 1, MOST_PREDICTORS)
    tested = options.tested
    if tested is None:
        tested = 1 if name == "delta_r2" else predictors
    within("tested", tested, 1, predictors, ", the number of predictors")
    unexplained = 1 - within("base_r2", options.base_r2 or 0.0, 0, _BELOW_ONE)
    if options.base_r2 and tested == predictors:
        raise InputError("base_r2 needs predictors of its own. Make predictors exceed tested.")
    test = ModelTest(
        predictors=predictors, tested=tested, alpha=options.alpha, alternative="greater"
    )
    value = getattr(options, name)
    if name == "f2":
        f = None if value is None else math.sqrt(within(name, value, 0, 10**10))
        return PlannedEffect(name=name, test=test, f=f, from_f=lambda f: f * f)
    if value is not None:
        within(name, value, 0, unexplained * _BELOW_ONE, ", so that R² stays below 1")
    f = None if value is None else math.sqrt(value / (unexplained - value))
    return PlannedEffect(name=name, test=test, f=f, from_f=lambda f: unexplained * _r_of_f(f) ** 2)
