"""Means, contrasts and slopes that the user asks for, whatever a report would tell."""

import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Literal, TypeAlias

import numpy as np

from twicefit.formulas.common.errors import ModelError, nearest
from twicefit.formulas.data.table import Column, NumericColumn
from twicefit.formulas.fit.protocols import Inference, is_logistic
from twicefit.formulas.language.levels import level_of, value_of
from twicefit.formulas.language.syntax import AsFactor
from twicefit.formulas.language.trees import number_text

from .curves import tangent
from .effects import (
    LARGEST_LOG_ODDS,
    At,
    Effect,
    Mean,
    answered,
    fitted_mean,
    only_effect,
    outcome_of,
)
from .means import Adjustment, means_at, pairwise_differences
from .predictors import Conventions, Groups, Predictor, Quantity, Setting, Tangle, settings_of
from .risks import MOST_PLACES
from .topics import topics_of, without_aliased_terms

OneOrMore: TypeAlias = str | Sequence[str]

_MOST_ROWS = 2000
_INTERNAL = ("at", "log_p", "null", "alternative", "predictor", "increment_kind")


@dataclass(frozen=True, kw_only=True)
class DirectAnswer:
    kind: Literal["means", "contrasts", "slopes"]
    entries: tuple[Mean, ...] | tuple[Effect, ...]
    n_asked: int
    """The entries lack those that the data cannot estimate."""
    adjustment: Adjustment | None = None
    places: tuple[At, ...] = ()
    """Where means were asked for."""

    def __post_init__(self) -> None:
        if not self.entries:
            raise ModelError(
                f"The data cannot estimate any of these {self.kind}, as when they average over an "
                "empty cell. Name the other factors in `by`, or simplify the model."
            )

    def rows(self) -> list[dict[str, Any]]:
        """Return flat records, with a key for each predictor that was set."""
        rows = []
        for entry in self.entries:
            own = {k: v for k, v in entry.flat().items() if v is not None or k in vars(entry.row)}
            for key in [key for key in own if key in _INTERNAL or key.startswith("at_")]:
                del own[key]
            settings = {}
            for each in entry.at:
                name = _column(each.predictor)
                settings[f"{name}_input" if name in own else name] = each.value
            rows.append({"term": entry.row.term, **settings, **own})
        return rows


class Grid:
    """Predictors that are not named stand as in emmeans: even a logged one is at its mean.

    A named quantity stands at its mean or, like a sex coded 1 and 2, at its only two values.
    """

    def __init__(
        self, fit: Inference, conventions: Conventions, at: Mapping[str, Any] | None
    ) -> None:
        self._fit, self._outcome = without_aliased_terms(fit), outcome_of(fit.model, conventions)
        conventions = replace(conventions, centres_logs=False)
        self._predictors = [p for topic in topics_of(fit, conventions) for p in topic.predictors]
        at = {} if at is None else at
        if not isinstance(at, Mapping):
            raise ModelError('Give `at` as a mapping, such as {"age": [30, 40]}.')
        chosen = {self._predictor(name): _values(at[name]) for name in at}
        self._chosen = {p: self._read(p, values) for p, values in chosen.items()}

    def means(self, names: OneOrMore, by: OneOrMore) -> DirectAnswer:
        if self._fit.model.absorbed:
            raise ModelError(
                "A mean needs the fixed effects, which `|` absorbs without estimating them. Ask "
                "for contrasts or slopes, or enter those factors as ordinary terms."
            )
        places = self._places([*_listed(names), *_listed(by)])
        if is_logistic(self._fit):
            self._check_probabilities(places)
        counts = {at: self._count(at) for at in places}
        centres = self._predictors[0].centres if self._predictors else ()
        means = means_at(self._fit, self._outcome, counts, centres)
        return DirectAnswer(kind="means", entries=means, n_asked=len(places), places=tuple(places))

    def contrasts(
        self, name: str, by: OneOrMore, method: Adjustment | Literal["none"]
    ) -> DirectAnswer:
        """Each combination of `by` is a family of its own."""
        if method not in ("tukey", "holm", "none"):
            raise ModelError(
                f"Contrasts cannot be adjusted by {method!r}. Choose tukey, holm or none."
            )
        subject = self._predictor(name)
        if len(levels := self._settings(subject)) < 2:
            raise ModelError(
                f"Contrasts need two or more values of {name!r}. Give them in `at`, or for a "
                "number ask for slopes."
            )
        n_pairs = math.comb(len(levels), 2)
        adjustment = None if method == "none" or n_pairs == 1 else method
        places = self._places(by, without=subject, each=n_pairs)
        effects = tuple(
            effect
            for at in places
            for effect in pairwise_differences(self._fit, self._outcome, levels, adjustment, at)
        )
        return DirectAnswer(
            kind="contrasts", entries=effects, n_asked=n_pairs * len(places), adjustment=adjustment
        )

    def slopes(self, name: str, by: OneOrMore) -> DirectAnswer:
        subject = self._predictor(name)
        if isinstance(subject, Groups):
            raise ModelError(f"{name!r} is a set of groups, so it has no slope. Ask for contrasts.")
        if subject.shape == "curve":
            raise ModelError(
                f"Slopes are given for lines and polynomials, and {name!r} is neither. Ask for "
                "contrasts between values of it, given in `at`."
            )
        own = self._settings(subject)
        places = self._places(by, without=subject, each=len(own))
        if subject.has_one_slope:
            asked = [only_effect(subject, at) for at in places]
        else:
            asked = [tangent(subject, value, at) for at in places for value in own]
        effects = answered(self._fit, self._outcome, asked)
        return DirectAnswer(kind="slopes", entries=effects, n_asked=len(asked))

    def _check_probabilities(self, places: Sequence[At]) -> None:
        if len(places) > MOST_PLACES:
            raise ModelError(
                f"That would be {len(places):,} probabilities, each an average over all the cases, "
                f"and the most is {MOST_PLACES}. Choose fewer levels with `at`."
            )
        for row in filter(None, self._fit.estimates(list(map(fitted_mean, places)))):
            if abs(row.estimate) > LARGEST_LOG_ODDS:
                raise ModelError(
                    f"The probability for {row.term} is too close to 0 or 1 to write down. Check "
                    "the units of the values in `at`."
                )

    def _predictor(self, name: str) -> Groups | Quantity:
        known = {
            spelling: each
            for each in self._predictors
            for variable in each.variables
            for spelling in (*variable.sources, variable.name)
        }
        if not isinstance(name, str) or name not in known:
            remedy = nearest(str(name), known, kind="predictors")
            raise ModelError(f"{name!r} is not among the model's predictors. {remedy}")
        found = known[name]
        if isinstance(found, Tangle) or (isinstance(found, Quantity) and not found.is_column):
            raise ModelError(
                f"{name!r} cannot be varied alone in this model, since a term combines it with "
                "something else. Make that term a column of its own, or use predict()."
            )
        if any(found.variables[0] in term.variables for term in self._fit.model.cluster_terms):
            raise ModelError(
                f"Clustered errors do not hold for the clusters' own means, so {name!r} cannot be "
                "compared. Ask about another predictor."
            )
        return found

    def _read(self, predictor: Groups | Quantity, values: list[Any]) -> tuple[Setting, ...]:
        if not values:
            raise ModelError(f"`at` has no value of {predictor.name!r}. Give one, or leave it out.")
        return tuple(dict.fromkeys(self._setting(predictor, value) for value in values))

    def _setting(self, predictor: Groups | Quantity, value: Any) -> Setting:
        column = self._fit.model.sample.columns[predictor.variables[0].sources[0]]
        if isinstance(predictor, Quantity):
            return Setting(predictor, _number(value, predictor, column))
        is_number = isinstance(value, float | np.floating)
        text = number_text(float(value)) if is_number else str(value)
        if isinstance(value, bool):
            text = text.upper()
        if text not in predictor.levels:
            text = level_of(column, text)
        if text not in predictor.levels:
            remedy = nearest(text, predictor.levels, kind="levels")
            raise ModelError(f"{value!r} is not a level of {predictor.name!r}. {remedy}")
        return Setting(predictor, text)

    def _settings(self, predictor: Groups | Quantity) -> tuple[Setting, ...]:
        if predictor in self._chosen:
            return self._chosen[predictor]
        if isinstance(predictor, Groups):
            return settings_of(predictor)
        if np.isin(predictor.values, predictor.limits).all():
            return tuple(Setting(predictor, value) for value in dict.fromkeys(predictor.limits))
        return (Setting(predictor, predictor.mean, sds=0),)

    def _places(
        self, names: OneOrMore, *, without: Predictor | None = None, each: int = 1
    ) -> list[At]:
        """List every combination, the first predictor varying fastest."""
        named = list(map(self._predictor, _listed(names)))
        if without in named:
            raise ModelError("`by` names the predictor that is asked about. Leave it out there.")
        varied = [p for p in dict.fromkeys([*named, *self._chosen]) if p is not without]
        choices = list(map(self._settings, reversed(varied)))
        if (size := each * math.prod(map(len, choices))) > _MOST_ROWS:
            raise ModelError(
                f"That would be {size:,} rows, and the most is {_MOST_ROWS:,}. Choose fewer "
                "levels with `at`."
            )
        return [backwards[::-1] for backwards in product(*choices)]

    def _count(self, at: At) -> int:
        """Count the cases in the groups that are set."""
        inside = np.ones(self._fit.model.sample.n, dtype=bool)
        for each in at:
            if isinstance(each.predictor, Groups):
                inside &= each.members()
        return int(inside.sum())


def _values(given: Any) -> list[Any]:
    # As objects, NumPy's finest dates would become counts of nanoseconds.
    if hasattr(given, "dtype") and np.asarray(given).dtype.kind == "M":
        return [str(each) for each in np.ravel(given)]
    return list(np.ravel(np.array(given, object)))


def _number(value: Any, quantity: Quantity, column: Column) -> float:
    """Take a number, or for a column of dates a date or its ISO text."""
    found: Any = None
    if isinstance(value, int | float | np.number) and not isinstance(value, bool):
        found = value
    elif isinstance(column, NumericColumn) and column.is_date:
        found = value_of(column, str(value))
    if found is not None and abs(found) <= sys.float_info.max:
        return float(found)
    kind = "date, such as '2024-01-31'" if quantity.is_date else "number"
    raise ModelError(f"{quantity.name!r} cannot stand at {value!r}. Give a {kind}.")


def _column(predictor: Groups | Quantity) -> str:
    """Return the column's own name for factor(x), as the user gave it."""
    variable = predictor.variables[0]
    return variable.sources[0] if isinstance(variable.expression, AsFactor) else predictor.name


def _listed(names: OneOrMore) -> Sequence[str]:
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
