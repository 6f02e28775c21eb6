"""A predictor's association with the outcome, split into direct and indirect effects."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise
from typing import Literal, TypeAlias

from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.fit.answers import Estimate, JointTest, LeastSquaresSummary
from twicefit.formulas.fit.derivations import Multiplying
from twicefit.formulas.fit.protocols import LeastSquaresFit
from twicefit.formulas.language.trees import quoted
from twicefit.formulas.model.coding import part_name
from twicefit.formulas.model.paths import PathModels
from twicefit.formulas.model.records import Model, Term
from twicefit.formulas.sample.variables import Variable

from .added_products import with_products
from .paths import Path, as_predictor, parts_of, paths_from, spread_of, variable_called
from .predictors import Groups, Probing, Quantity, Setting, settings_of

_MOST_ROUTES = 31
"""As many as five mediators in series have."""
_MOST_CONTRASTED = 7

Refit: TypeAlias = Callable[[Model], LeastSquaresFit]
Route: TypeAlias = tuple[str, ...]
"""The mediators that an indirect effect passes through, in order."""
Products: TypeAlias = tuple[tuple[Path, ...], ...]
PathEffectKind: TypeAlias = Literal[
    "total", "direct", "indirect", "total indirect", "contrast", "index", "difference"
]
"""A contrast is between two routes, and a difference between two values of the moderator."""


@dataclass(frozen=True, kw_only=True, eq=False)
class PathEffect:
    """A sum of products of paths."""

    term: str
    kind: PathEffectKind
    part: int
    """The predictor's level, which is compared with its first; 0 for a number."""
    routes: tuple[Route, ...]
    """The one that it takes, or the two that it contrasts."""
    at: tuple[Setting, ...]
    """Where it holds, or the two values that it compares."""
    added: Products
    subtracted: Products
    estimate: float
    standardized: float
    test: Estimate | None
    """Of an effect that is one model's coefficient, and so needs no resampling."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Equation:
    fit: LeastSquaresFit
    summary: LeastSquaresSummary
    coefficients: tuple[Estimate, ...]


@dataclass(frozen=True, kw_only=True, eq=False)
class Decomposition:
    equations: tuple[Equation, ...]
    """The mediators' in order, then the outcome's."""
    predictor: Groups | Quantity
    moderator: Groups | Quantity | None
    routes: tuple[Route, ...]
    paths: tuple[Path, ...]
    effects: tuple[PathEffect, ...]
    interaction: JointTest | None
    """Of the predictor with the mediators, which the outcome's model takes to be absent."""

    @property
    def fit(self) -> LeastSquaresFit:
        return self.equations[-1].fit

    @property
    def other_errors(self) -> tuple[LeastSquaresFit, ...]:
        """The fits whose standard errors are of another kind than the outcome's."""
        used = (path.fit for effect in self.effects for paths in effect.added for path in paths)
        return tuple(fit for fit in dict.fromkeys(used) if fit.errors != self.fit.errors)

    @property
    def mediators(self) -> tuple[Variable, ...]:
        return tuple(equation.fit.model.outcome for equation in self.equations[:-1])


def decompose(
    fit: LeastSquaresFit, models: PathModels, refit: Refit, probing: Probing = "percentiles"
) -> Decomposition:
    """`fit` is that of the outcome, and `refit` fits each other model beside it."""
    fits = [*map(refit, models.mediators), fit]
    for each in fits:
        if each.is_perfect:
            raise ModelError(
                f"The model of {each.model.outcome.name!r} fits every row exactly, so there is no "
                "mediation to estimate. Check that it was not computed from its predictors."
            )
    source = _variable(models.predictor, fits[::-1])
    predictor = as_predictor(source, "predictor", probing)
    moderator = None
    if models.moderator:
        moderator = as_predictor(_variable(models.moderator, fits), "moderator", probing)
    mediators = [model.outcome.name for model in models.mediators]
    paths = [
        path
        for each in fits
        for name in (models.predictor, *mediators)
        if (variable := variable_called(name, each.model))
        for path in paths_from(variable, each, moderator)
    ]
    routes = _routes(models)
    totals = [] if moderator else _total_paths(fit, models, source, refit)
    effects = _Effects(fit, source, moderator, paths)
    pairs = ((source, variable_called(name, fit.model)) for name in mediators)
    crossed = with_products(fit, ((x, m) for x, m in pairs if m and x in fit.model.variables))
    return Decomposition(
        equations=tuple(
            Equation(fit=each, summary=each.summary(), coefficients=each.coefficients())
            for each in fits
        ),
        predictor=predictor,
        moderator=moderator,
        routes=routes,
        paths=tuple(paths),
        effects=tuple(e for part in parts_of(source) for e in effects.of(part, routes, totals)),
        interaction=crossed[1] if crossed else None,
    )


def _variable(name: str, fits: Sequence[LeastSquaresFit]) -> Variable:
    return next(filter(None, (variable_called(name, fit.model) for fit in fits)))


def _routes(models: PathModels) -> tuple[Route, ...]:
    routes: list[Route] = []
    for model in models.mediators:
        name, inputs = model.outcome.name, {variable.name for variable in model.variables}
        found = [(*route, name) for route in routes if route[-1] in inputs]
        if models.predictor in inputs:
            found.append((name,))
        if not found:
            raise ModelError(
                f"No path leads from {models.predictor!r} to the mediator {name!r}. Add "
                f"{models.predictor!r}, or an earlier mediator, to its formula."
            )
        routes += found
    if len(routes) > _MOST_ROUTES:
        raise ModelError(
            f"The mediators make {len(routes)} indirect effects, and the limit is {_MOST_ROUTES}. "
            "Put fewer of them in series."
        )
    return tuple(sorted(routes, key=len))


def _total_paths(
    fit: LeastSquaresFit, models: PathModels, source: Variable, refit: Refit
) -> list[Path]:
    """Regress on all but the mediators, if that is what the paths add up to.

    It is when every model has the same covariates and the predictor.
    """
    mediators = {model.outcome.name for model in models.mediators}

    def others(model: Model) -> dict[Term, frozenset[str]]:
        names = {term: frozenset(v.name for v in term.variables) for term in model.terms}
        return {term: own for term, own in names.items() if not own & mediators}

    kept = others(fit.model)
    if any(set(others(model).values()) != set(kept.values()) for model in models.mediators):
        return []
    columns = tuple(column for column in fit.model.columns if column.term in kept)
    reduced = replace(fit.model, terms=tuple(kept), columns=columns)
    return list(paths_from(source, refit(reduced), None))


class _Effects:
    def __init__(
        self,
        fit: LeastSquaresFit,
        source: Variable,
        moderator: Groups | Quantity | None,
        paths: Sequence[Path],
    ) -> None:
        self._fit, self._source, self._moderator, self._paths = fit, source, moderator, paths
        self._settings = settings_of(moderator) if moderator else ()

    def of(
        self, part: int, routes: Sequence[Route], totals: Sequence[Path]
    ) -> Iterator[PathEffect]:
        if self._moderator:
            for route in ((), *routes):
                yield from self._conditional(part, route)
            return
        direct, *indirect = (self._along(part, route, None) for route in ((), *routes))
        total: Products = tuple((path,) for path in totals if path.part == part)
        yield self._effect("total", part, (), total or (direct, *indirect))
        yield self._effect("direct", part, (), (direct,))
        by_route = dict(zip(routes, indirect, strict=True))
        for route, paths in by_route.items():
            yield self._effect("indirect", part, (route,), (paths,))
        if len(routes) > 1:
            yield self._effect("total indirect", part, (), tuple(indirect))
        if len(routes) <= _MOST_CONTRASTED:
            for one, other in combinations(routes, 2):
                yield self._effect(
                    "contrast", part, (one, other), (by_route[one],), (by_route[other],)
                )

    def _conditional(self, part: int, route: Route) -> Iterator[PathEffect]:
        kind: PathEffectKind = "indirect" if route else "direct"
        routes = (route,) if route else ()
        along = {at: self._along(part, route, at) for at in self._settings}
        first, *others = self._settings
        moderated = [path for path in along[first] if path.at]
        if not moderated:
            yield self._effect(kind, part, routes, (along[first],))
            return
        for at, paths in along.items():
            yield self._effect(kind, part, routes, (paths,), at=(at,))
        if not route:
            return
        if isinstance(self._moderator, Groups):
            for at in others:
                yield self._effect(
                    "index", part, routes, (along[at],), (along[first],), (at, first)
                )
        elif len(moderated) == 1:
            slopes = tuple(self._interaction(path) if path.at else path for path in along[first])
            yield self._effect("index", part, routes, (slopes,))
        else:  # The effect is then curved in the moderator, and has no one slope.
            last = others[-1]
            yield self._effect(
                "difference", part, routes, (along[last],), (along[first],), (last, first)
            )

    def _along(self, part: int, route: Route, at: Setting | None) -> tuple[Path, ...]:
        stops = (self._source.name, *route, self._fit.model.outcome.name)
        return tuple(
            path
            for place, ends in enumerate(pairwise(stops))
            for path in self._paths
            if (path.source.name, path.target.name) == ends
            and (place or path.part == part)
            and path.at in (None, at)
            and not path.is_interaction
        )

    def _interaction(self, path: Path) -> Path:
        return next(
            other
            for other in self._paths
            if other.is_interaction
            and (other.fit, other.source, other.part) == (path.fit, path.source, path.part)
        )

    def _effect(
        self,
        kind: PathEffectKind,
        part: int,
        routes: tuple[Route, ...],
        added: Products,
        subtracted: Products = (),
        at: tuple[Setting, ...] = (),
    ) -> PathEffect:
        term = self._term(kind, part, routes, at)
        plain = Multiplying(term=term, added=_rows(added), subtracted=_rows(subtracted))
        standard = replace(plain, is_standardised=True, per_sd_of=spread_of(self._source))
        is_coefficient = len(added) == len(added[0]) == 1
        return PathEffect(
            term=term,
            kind=kind,
            part=part,
            routes=routes,
            at=at,
            added=added,
            subtracted=subtracted,
            estimate=self._fit.derive(plain).estimate,
            standardized=self._fit.derive(standard).estimate,
            test=added[0][0].row if is_coefficient else None,
        )

    def _term(
        self, kind: PathEffectKind, part: int, routes: Sequence[Route], at: Sequence[Setting]
    ) -> str:
        taken = ("total", "direct", "total indirect")
        spelled = [
            " -> ".join(quoted(name, "`") if name in taken else name for name in route)
            for route in routes
        ]
        if kind == "contrast":
            spelled = [f"({each})" if " -> " in each else each for each in spelled]
        through = " - ".join(spelled)
        subject = f"{kind}: {through}" if kind in ("index", "difference") else through or kind
        conditions = [" - ".join(map(str, at))] if at else []
        if len(parts_of(self._source)) > 1:
            conditions.insert(0, part_name(self._source, part))
        return f"{subject} | {', '.join(conditions)}" if conditions else subject


def _rows(products: Products) -> tuple[tuple[Estimate, ...], ...]:
    return tuple(tuple(path.row for path in paths) for paths in products)
