"""Slopes, differences and means at chosen values, on the scale on which a reader thinks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, TypeAlias

from twicefit.formulas.common.errors import CrossCheckError, ModelError
from twicefit.formulas.data.table import Column, FactorColumn
from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.formulas.fit.derivations import Rescaling, Size, SizeScale
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.fit.requests import Combination, Family, Point
from twicefit.formulas.language import syntax as s
from twicefit.formulas.model.records import Model
from twicefit.formulas.sample.variables import FactorVariable, NumericVariable

from .predictors import Centres, Conventions, Groups, Quantity, Setting, Shift, two_values
from .shapes import log_of_base

At: TypeAlias = tuple[Setting, ...]
Weighted: TypeAlias = Sequence[tuple[Setting, Fraction]]
"""Values of one predictor, and the weight of the fitted mean at each."""

LARGEST_LOG_ODDS = 600
_LARGEST_LOG = 30
_CHANGES: dict[str, SizeScale] = {
    "plain": "outcome",
    "log": "percent",
    "probability": "percentage points",
    "two codes": "percentage points",
    "standardized": "standard deviations",
    "log odds": "ratio",
}


@dataclass(frozen=True, kw_only=True)
class Outcome:
    kind: Literal["plain", "log", "probability", "two codes", "standardized", "log odds"]
    """With two labelled codes, such as 1 and 2, a difference is in the higher one's probability."""
    logarithm: str | None = None
    """The function, for a logged outcome."""
    log_of_base: float = 1.0

    @classmethod
    def of(cls, variable: NumericVariable, *, is_labelled: bool = False) -> "Outcome":
        match variable.expression:
            case s.Function(name) if factor := log_of_base(variable.expression):
                return cls(kind="log", logarithm=name, log_of_base=factor)
            case s.Scale(s.Name(), center=True, scale=True):
                return cls(kind="standardized")
        pair = two_values(variable.values[:, 0])
        if pair == (0, 1):
            return cls(kind="probability")
        return cls(kind="two codes" if is_labelled and pair and pair[1] - pair[0] == 1 else "plain")

    @property
    def centre_scale(self) -> SizeScale:
        """What a test of groups compares: their odds, geometric means or means."""
        return _CHANGES[self.kind] if self.logarithm else "outcome"

    def for_sizes_up_to(self, sizes: Iterable[float]) -> "Outcome":
        """Keep a set of estimates on the log scale if one of them would be too large to read."""
        largest = max(sizes, default=0) * self.log_of_base
        is_vast = self.kind == "log" and largest > _LARGEST_LOG
        return Outcome(kind="plain") if is_vast else self


@dataclass(frozen=True, kw_only=True)
class Effect:
    """A slope, or the difference `between` two values of a predictor."""

    row: Estimate
    predictor: Groups | Quantity
    at: At = ()
    between: tuple[Setting, Setting] | None = None
    size: Size
    """For a slope, over the predictor's increment."""

    def flat(self) -> dict[str, Any]:
        predictor = self.predictor
        increment = None
        if isinstance(predictor, Quantity) and predictor.has_one_slope:
            increment = predictor.increment
        return {
            **vars(self.row),
            "predictor": predictor.name,
            "value": self.between[0].value if self.between else None,
            "versus": self.between[1].value if self.between else None,
            **flat_settings(self.at),
            "increment": increment and increment.size,
            "increment_kind": increment and increment.kind,
            "change": self.size.value,
            "change_std_error": self.size.std_error,
            "change_low": self.size.low,
            "change_high": self.size.high,
            "change_scale": self.size.scale,
        }


@dataclass(frozen=True, kw_only=True)
class Mean:
    row: Estimate
    at: At
    n: int
    size: Size
    observed_mean: float | None = None
    observed_sd: float | None = None
    """Of the cases themselves, where the outcome is a plain measurement without weights."""
    n_events: int | None = None
    """Among the `n` cases, for a logistic model."""

    def flat(self) -> dict[str, Any]:
        row, is_geometric = self.row, self.size.scale == "geometric mean"
        kept = ("term", "estimate", "std_error", "df", "conf_low", "conf_high")
        back = {"mean": self.size.value, "low": self.size.low, "high": self.size.high}
        if self.size.scale == "probability":
            risk = {"percent": self.size.value, "percent_std_error": self.size.std_error}
            risk_limits = {"percent_low": self.size.low, "percent_high": self.size.high}
            counts = {"n": self.n, "n_events": self.n_events, "observed_mean": self.observed_mean}
            return {name: getattr(row, name) for name in kept} | counts | risk | risk_limits
        return {
            **{name: getattr(row, name) for name in kept},
            "n": self.n,
            "observed_mean": self.observed_mean,
            "observed_sd": self.observed_sd,
            **{f"geometric_{name}": value for name, value in back.items() if is_geometric},
        }


@dataclass(frozen=True, kw_only=True)
class Asked:
    """An effect that is yet to be estimated."""

    combination: Combination
    predictor: Groups | Quantity
    at: At = ()
    between: tuple[Setting, Setting] | None = None


def value_labels(column: Column | None) -> Mapping[float, str]:
    """Return what a file calls each of a column's numbers."""
    if isinstance(column, FactorColumn):
        has_codes = column.numbers and not column.is_logical
        return dict(zip(column.numbers or (), column.levels, strict=True)) if has_codes else {}
    return column.value_labels if column else {}


def outcome_of(model: Model, conventions: Conventions) -> Outcome:
    if model.family == "binomial":
        return Outcome(kind="log odds", logarithm="log")
    labels = value_labels(model.sample.columns.get(model.outcome.name))
    return Outcome.of(model.outcome, is_labelled=bool(labels) and not conventions.legacy)


def flat_settings(at: At) -> dict[str, Any]:
    values = {f"at_{place}": setting.value for place, setting in enumerate(at, 1)}
    return {"at": ", ".join(map(str, at)) or None, **values}


def exact(value: float) -> Fraction:
    return Fraction(repr(float(value)))


def is_significant(test: Estimate | JointTest, level: float) -> bool:
    return test.p_value is not None and test.p_value < float(1 - exact(level))


def point(at: At, centres: Centres = ()) -> Point:
    """Only an empty `at` needs the `centres`, which every predictor carries."""
    numbers, levels = dict(at[0].predictor.centres if at else centres), []
    for setting in at:
        predictor = setting.predictor
        if isinstance(predictor, Groups) and isinstance(predictor.variable, FactorVariable):
            levels.append((predictor.name, str(setting.value)))
        else:
            numbers[predictor.name] = float(setting.value)
    return Point(tuple(numbers.items()), tuple(levels))


def named(subject: str, at: At) -> str:
    return f"{subject} | {', '.join(map(str, at))}" if at else subject


def fitted_mean(at: At, centres: Centres = ()) -> Combination:
    name = ", ".join(map(str, at)) or "mean"
    points = ((point(at, centres), Fraction(1)),)
    return Combination(name=name, points=points, coefficients=shift_at(at))


def shift_at(at: At) -> Shift:
    """Return the shifts to observed proportions of the groups that `at` does not set."""
    shifts, given = at[0].predictor.shifts if at else (), {each.predictor.name for each in at}
    return tuple(part for name, shift in shifts if name not in given for part in shift if part[1])


def combined(name: str, weighted: Weighted, at: At = ()) -> Combination:
    points = tuple((point((setting, *at)), weight) for setting, weight in weighted if weight)
    return Combination(name=name, points=points)


def difference(this: Setting, that: Setting, at: At = ()) -> Asked:
    name = named(f"{this} - {that}", at)
    return Asked(
        combination=combined(name, [(this, Fraction(1)), (that, Fraction(-1))], at),
        predictor=this.predictor,
        at=at,
        between=(this, that),
    )


def only_effect(predictor: Groups | Quantity, at: At = ()) -> Asked:
    """Ask for the one slope of a quantity, or the difference between two groups."""
    if isinstance(predictor, Groups):
        that, this = (Setting(predictor, level) for level in predictor.levels)
        return difference(this, that, at)
    (x0, v0), (x1, v1) = predictor.ends
    weight = 1 / (exact(v1) - exact(v0))
    weighted = [(Setting(predictor, x1), weight), (Setting(predictor, x0), -weight)]
    combination = combined(named(predictor.variables[0].name, at), weighted, at)
    return Asked(combination=combination, predictor=predictor, at=at)


def has_only_effect(predictor: Groups | Quantity) -> bool:
    return len(predictor.levels) == 2 if isinstance(predictor, Groups) else predictor.has_one_slope


def answered(
    fit: Inference, outcome: Outcome, questions: Sequence[Asked], family: Family | None = None
) -> tuple[Effect, ...]:
    """Return the effects that the data can estimate."""
    rows = fit.estimates([asked.combination for asked in questions], family=family)
    answers = [(asked, row) for asked, row in zip(questions, rows, strict=True) if row]
    reaches = [reach(row) * abs(_step(asked) or 0) for asked, row in answers]
    if outcome.kind == "log odds" and max(reaches, default=0) > LARGEST_LOG_ODDS:
        widest, _ = answers[reaches.index(max(reaches))]
        raise ModelError(
            f"An odds ratio for {widest.predictor.name!r} has an interval too wide to write down, "
            "as when other predictors nearly repeat it, it has extreme values, or it almost "
            "separates the outcome. Check those, or use fewer terms."
        )
    scale = outcome.for_sizes_up_to(reaches)
    return tuple(
        Effect(
            row=row,
            predictor=asked.predictor,
            at=asked.at,
            between=asked.between,
            size=_change(fit, row, _step(asked), scale),
        )
        for asked, row in answers
    )


def mean_sizes(fit: Inference, rows: Sequence[Estimate], outcome: Outcome) -> list[Size]:
    if outcome.kind == "log odds":
        return [fit.derive(Rescaling(row, "probability")) for row in rows]
    logarithm = outcome.for_sizes_up_to(map(reach, rows)).logarithm
    scale: SizeScale = "geometric mean" if logarithm else "outcome"
    return [fit.derive(Rescaling(row, scale, logarithm=logarithm)) for row in rows]


def confirm(quantity: str, found: float, expected: float, leeway: float) -> None:
    """Stop unless the engines' answer at a derived value is what the derivation implies."""
    if not abs(found - expected) <= leeway:
        raise CrossCheckError(
            f"The cross-check failed on {quantity}: the fit gives {found} there, not {expected}. "
            "No report was written. Send the formula with a bug report."
        )


def _step(asked: Asked) -> float | None:
    """Return the multiple of an estimate that is worded; a tangent's slope has none."""
    if isinstance(asked.predictor, Groups) or asked.between:
        return 1.0
    return asked.predictor.increment.step if asked.predictor.has_one_slope else None


def _change(fit: Inference, row: Estimate, step: float | None, outcome: Outcome) -> Size:
    if step is None:
        return fit.derive(Rescaling(row, "outcome"))
    return fit.derive(Rescaling(row, _CHANGES[outcome.kind], step, outcome.logarithm))


def reach(row: Estimate) -> float:
    """Return how far from zero an estimate or its interval goes."""
    return max(abs(value or 0) for value in (row.estimate, row.conf_low, row.conf_high))
