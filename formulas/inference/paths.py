"""The paths of a mediation: each a slope or a difference in one of its models."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from twicefit.formulas.common.errors import ModelError, some
from twicefit.formulas.fit.answers import Estimate
from twicefit.formulas.fit.derivations import Multiplying
from twicefit.formulas.fit.protocols import LeastSquaresFit
from twicefit.formulas.fit.requests import Combination
from twicefit.formulas.language.syntax import Name
from twicefit.formulas.language.trees import number_text
from twicefit.formulas.model.coding import part_name
from twicefit.formulas.model.records import DesignColumn, Model
from twicefit.formulas.sample.variables import FactorVariable, NumericVariable, Variable

from .effects import exact, named
from .predictors import Groups, Probing, Quantity, Setting, settings_of, two_values

MOST_LEVELS = 12


@dataclass(frozen=True, kw_only=True, eq=False)
class Path:
    fit: LeastSquaresFit
    source: Variable
    part: int
    """The source's level, which is compared with its first; 0 for a number."""
    at: Setting | None
    """The moderator's value, if the path depends on it."""
    is_interaction: bool
    """How the path changes: with each unit of the moderator, or from its first level to `at`."""
    combination: Combination
    row: Estimate
    standardized: float | None

    @property
    def target(self) -> NumericVariable:
        return self.fit.model.outcome

    def flat(self) -> dict[str, Any]:
        return {
            **vars(self.row),
            "from": part_name(self.source, self.part),
            "to": self.target.name,
            "at": self.at and str(self.at),
            "is_interaction": self.is_interaction,
            "standardized": self.standardized,
        }


def variable_called(name: str, model: Model) -> Variable | None:
    return next((variable for variable in model.variables if variable.name == name), None)


def as_predictor(variable: Variable, role: str, probing: Probing) -> Groups | Quantity:
    """Take a transformed column as it stands, since a path is a slope in the transform's units."""
    if isinstance(variable, FactorVariable):
        if len(variable.levels) > MOST_LEVELS:
            raise ModelError(
                f"The {role} {variable.name!r} has {len(variable.levels):,} levels, and the limit "
                f"in a mediation is {MOST_LEVELS}. Merge some of them."
            )
        return Groups(name=variable.name, variable=variable, levels=variable.levels)
    if variable.values.shape[1] > 1:
        raise ModelError(
            f"The {role} {variable.name!r} is a curve, so no one slope describes a path. Enter its "
            "column as it is, or in one transform such as log()."
        )
    values = variable.values[:, 0]
    if codes := _group_codes(variable):
        return Groups(name=variable.name, variable=variable, levels=tuple(map(number_text, codes)))
    is_column = variable.sources == (variable.name,)
    return Quantity(
        name=variable.name,
        variables=(variable,),
        values=values,
        shape="linear" if is_column else "transformed",
        is_column=is_column,
        probing=probing,
    )


def _group_codes(variable: NumericVariable) -> tuple[float, float] | None:
    """Return two codes that are one apart, as 1 and 2 are: a slope is then their difference."""
    pair = two_values(variable.values[:, 0])
    is_column = isinstance(variable.expression, Name)
    return pair if pair and (pair == (0, 1) or (is_column and pair[1] - pair[0] == 1)) else None


def parts_of(variable: Variable) -> tuple[int, ...]:
    """Return the levels that are compared with the reference; for a number, just 0."""
    if isinstance(variable, FactorVariable):
        return tuple(part for part in variable.display_order if part)
    return (0,)


def spread_of(variable: Variable) -> NumericVariable | None:
    """Return the variable if an SD of it is a meaningful step, as it is not between groups."""
    if isinstance(variable, FactorVariable) or _group_codes(variable):
        return None
    return variable


def paths_from(
    source: Variable, fit: LeastSquaresFit, moderator: Groups | Quantity | None
) -> Iterator[Path]:
    """Yield the paths from one of a fit's variables to its outcome."""
    columns = [column for column in fit.model.columns if source in column.term.variables]
    if not all(fit.are_determined(columns)):
        raise ModelError(
            f"The path from {source.name!r} to {fit.model.outcome.name!r} cannot be estimated, "
            "because other terms explain "
            f"{some(c.name for c in columns if not fit.are_determined([c])[0])} exactly, or it has "
            "no cases. Remove the term that repeats it, or merge rare levels."
        )
    for part in parts_of(source):
        yield from _paths(source, part, fit, columns, moderator)


def _paths(
    source: Variable,
    part: int,
    fit: LeastSquaresFit,
    columns: list[DesignColumn],
    moderator: Groups | Quantity | None,
) -> Iterator[Path]:
    name = f"{part_name(source, part)} -> {fit.model.outcome.name}"

    def weights(at: Setting | None) -> list[Fraction]:
        return [_weight(column, source, part, at) for column in columns]

    def path(term: str, at: Setting | None, against: Setting | None = None) -> Path:
        own = weights(at)
        if against:
            own = [this - that for this, that in zip(own, weights(against), strict=True)]
        pairs = tuple((c.name, weight) for c, weight in zip(columns, own, strict=True) if weight)
        combination = Combination(name=term, coefficients=pairs)
        (row,) = fit.estimates([combination]) if pairs else (None,)
        if row is None:
            raise ModelError(
                f"The model of {fit.model.outcome.name!r} fixes the path {term} at 0. Write the "
                "interaction with *, so that its lower terms are included."
            )
        request = Multiplying(
            term=term, added=((row,),), is_standardised=True, per_sd_of=spread_of(source)
        )
        return Path(
            fit=fit,
            source=source,
            part=part,
            at=None if against and isinstance(moderator, Quantity) else at,
            is_interaction=against is not None,
            combination=combination,
            row=row,
            standardized=None if against else fit.derive(request).estimate,
        )

    if moderator is None or all(len(column.term.variables) == 1 for column in columns):
        yield path(name, None)
        return
    first, *others = settings_of(moderator)
    yield from (path(named(name, (at,)), at) for at in (first, *others))
    if isinstance(moderator, Quantity):
        yield path(f"{name} by {moderator.name}", Setting(moderator, 1), Setting(moderator, 0))
    else:
        yield from (path(f"{name} by {at}", at, first) for at in others)


def _weight(column: DesignColumn, source: Variable, part: int, at: Setting | None) -> Fraction:
    """Return how far a design column moves with one step of the source."""
    weight = Fraction(1)
    for variable, own in zip(column.term.variables, column.parts, strict=True):
        if variable is source:
            if isinstance(variable, FactorVariable):
                weight *= {part: 1, 0: -1}.get(own, 0)
            continue
        assert at is not None
        if not isinstance(variable, FactorVariable):
            weight *= exact(float(at.value))
        elif variable.levels[own] != at.value:
            return Fraction(0)
    return weight
