"""What every checked fit does: put each question to both engines, and answer with one of them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import Generic, Literal, Protocol, Self, TypeVar, cast

import numpy as np

from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.common.choices import ModelFamily
from twicefit.formulas.common.threads import one_blas_thread
from twicefit.formulas.fit.answers import Estimate, Rows, Summary
from twicefit.formulas.fit.covariance import CLASSICAL, Covariance
from twicefit.formulas.fit.derivations import Derivation
from twicefit.formulas.fit.requests import Combination, Family, coefficient
from twicefit.formulas.model.records import DesignColumn, Model
from twicefit.formulas.statsmodels_engine.derived import StatsmodelsDerivations
from twicefit.validation.reference.derived import ReferenceDerivations
from twicefit.validation.reference.linear import ROUNDING, Linear

from .agreement import Agreement
from .robust_limits import require_variation
from .solutions import Solutions
from .together import together

_A = TypeVar("_A")
_B = TypeVar("_B")


class _Solved(Protocol):
    def remembered(self, question: Hashable, answer: Callable[[], _A]) -> _A: ...

    def rows(self) -> Rows: ...

    def without(self, positions: Integers) -> Self: ...


class _FirstEngine(Protocol):
    def covariance(self) -> Floats: ...

    def estimates(
        self, combinations: Sequence[Combination], family: Family | None
    ) -> list[Estimate]: ...


class _ReferenceEngine(Protocol):
    def covariance(self) -> Floats: ...

    def combine(self, combinations: Sequence[Combination]) -> Linear: ...

    def estimates(
        self, combinations: Sequence[Combination], linear: Linear, family: Family | None
    ) -> list[Estimate]: ...


_Solutions = TypeVar("_Solutions", bound=_Solved)


class Checked(ABC, Generic[_Solutions]):
    """Fits derived from one another share one `agreement`, and so one verdict."""

    first: _FirstEngine
    reference: _ReferenceEngine
    family: ModelFamily
    is_perfect = False
    _counts_digits_beside_errors = False
    """An iteration gives an estimate digits only beside its standard error."""

    @classmethod
    @one_blas_thread()
    def of(cls, model: Model, *, errors: Covariance = CLASSICAL, level: float = 0.95) -> Self:
        return cls(cls._solve(model), errors, level, Agreement())._with_every_error()

    def __init__(
        self, solutions: _Solutions, errors: Covariance, level: float, agreement: Agreement
    ) -> None:
        self._solutions, self.agreement = solutions, agreement
        self.errors, self.level = errors, level
        self.model = self._linear.reference.design.model
        self.estimable = tuple(self.model.columns[j] for j in self._linear.reference.kept)
        if self._linear.borderline:
            agreement.note(f"whether {self._linear.borderline} is explained exactly", 0)

    @staticmethod
    @abstractmethod
    def _solve(model: Model) -> _Solutions: ...

    @property
    @abstractmethod
    def _linear(self) -> Solutions:
        """The least-squares solutions, which settle the design and its rank for any model."""

    @abstractmethod
    def summary(self) -> Summary: ...

    @property
    def published(self) -> Literal["statsmodels", "reference"]:
        return "statsmodels" if self.agreement.is_close else "reference"

    @property
    def aliased(self) -> tuple[DesignColumn, ...]:
        estimable = set(self.estimable)
        return tuple(column for column in self.model.columns if column not in estimable)

    @one_blas_thread()
    def settled(self, analyse: Callable[[Self], _A]) -> _A:
        """Run an analysis so that all its numbers come from one engine."""
        # These nearly always decide whose values are published, which spares a second run.
        self.summary()
        self.coefficients()
        self.covariance()
        before, compared = self.published, self.agreement.compared
        outcome = analyse(self)
        if self.published == before:
            return outcome
        self.agreement.compared = compared
        return analyse(self)

    def apart(self) -> Self:
        """Return this fit with an account of its own, so that later questions alter no verdict."""
        return type(self)(self._solutions, self.errors, self.level, replace(self.agreement))

    def reference_only(self) -> Self:
        """Return this fit, still checked, but answering with the reference engine's values."""
        return type(self)(self._solutions, self.errors, self.level, Agreement(min_digits=0))

    def coefficients(self) -> tuple[Estimate, ...]:
        return cast(tuple[Estimate, ...], self.estimates(self._each_coefficient))

    def covariance(self) -> Floats:
        first, reference = self._both(
            "covariance", self.first.covariance, self.reference.covariance
        )
        linear = self._coefficient_bounds()
        reach = linear.std_errors + linear.error_leeway
        leeway = np.outer(reach, linear.error_leeway)
        # A covariance of 0, as in a balanced design, is judged beside the two SEs.
        self.agreement.numbers(
            "a covariance", first, reference, leeway + leeway.T, np.outer(reach, reach)
        )
        return self._pick(first, reference)

    def estimates(
        self, combinations: Sequence[Combination], *, family: Family | None = None
    ) -> tuple[Estimate | None, ...]:
        answers = self._solutions.remembered(
            (self.errors, tuple(combinations), family),
            lambda: self._estimated_by_both(combinations, family),
        )
        for i, answer in answers.items():
            vanishes = combinations[i].vanishes or self._counts_digits_beside_errors
            self.agreement.estimate(*answer, vanishes=vanishes)
        return tuple(
            self._pick(*answers[i][:2]) if i in answers else None for i in range(len(combinations))
        )

    def are_determined(self, columns: Sequence[DesignColumn]) -> tuple[bool, ...]:
        flags = dict(zip(self.estimable, self._coefficient_bounds().is_determined, strict=True))
        return tuple(bool(flags.get(column)) for column in columns)

    def derive(self, request: Derivation[_A]) -> _A:
        """Both engines start from the same checked answers, so only the data's rounding counts."""
        by_first, by_reference = self._solutions.remembered(
            "derivations",
            lambda: (
                StatsmodelsDerivations(self.model),
                ReferenceDerivations(self._linear.reference.design),
            ),
        )
        first, reference = by_first.answer(request), by_reference.answer(request)
        rounding = ROUNDING * by_reference.fragility(request)
        self.agreement.derived(request.name, first, reference, rounding)
        return cast(_A, self._pick(first, reference))

    def rows(self) -> Rows:
        return self._solutions.rows()

    def with_errors(self, errors: Covariance) -> Self:
        return type(self)(self._solutions, errors, self.level, self.agreement)._with_every_error()

    def without(self, positions: Integers) -> Self:
        solutions = self._solutions.remembered(
            positions.tobytes(), lambda: self._solutions.without(positions)
        )
        return type(self)(solutions, self.errors, self.level, self.agreement)._with_every_error()

    def refit(self, model: Model) -> Self:
        if model is self.model:
            return self
        solutions = self._solutions.remembered(model, lambda: self._solve(model))
        return type(self)(solutions, self.errors, self.level, self.agreement)

    def _with_every_error(self) -> Self:
        """Refuse robust errors that vanish. A refit, such as an earlier step, may have some."""
        if not self.errors.is_classical and not self.is_perfect:
            vanishing = compress(self.estimable, self._coefficient_bounds().std_errors == 0)
            require_variation(self.model, self.errors, list(vanishing), len(self.estimable))
        return self

    def _pick(self, first: _A, reference: _A) -> _A:
        return first if self.agreement.is_close else reference

    def _estimated_by_both(
        self, combinations: Sequence[Combination], family: Family | None
    ) -> dict[int, tuple[Estimate, Estimate, float, float]]:
        """Return, by position, each estimable one's two answers and the leeway of b and its SE."""
        if not combinations:
            return {}

        def by_reference() -> tuple[Linear, list[Estimate]]:
            linear = self._combined(combinations)
            return linear, self.reference.estimates(combinations, linear, family)

        firsts, answers_of_reference = together(
            self.model, lambda: self.first.estimates(combinations, family), by_reference
        )
        linear, references = answers_of_reference
        # A coefficient is what it is once the aliased columns are dropped; a mean may not exist.
        kept = [
            i for i, each in enumerate(combinations) if linear.is_determined[i] or not each.points
        ]
        leeways, error_leeways = linear.leeway, linear.error_leeway
        if family and family.method == "holm":
            if len(kept) < len(combinations):
                fewer = [combinations[i] for i in kept]
                answers = self._estimated_by_both(fewer, Family("holm", len(kept)))
                return dict(zip(kept, answers.values(), strict=True))
            # A p value may be replaced by any other's, and then has that one's rounding.
            errors = np.where(linear.std_errors > 0, linear.std_errors, np.inf)
            leeways, error_leeways = (
                np.maximum(each, (each / errors).max() * linear.std_errors)
                for each in (leeways, error_leeways)
            )
        return {
            i: (firsts[i], references[i], float(leeways[i]), float(error_leeways[i])) for i in kept
        }

    def _both(
        self, question: Hashable, first: Callable[[], _A], reference: Callable[[], _B]
    ) -> tuple[_A, _B]:
        return self._solutions.remembered(
            (self.errors, question), lambda: together(self.model, first, reference)
        )

    def _coefficient_bounds(self) -> Linear:
        return self._combined(self._each_coefficient)

    def _combined(self, combinations: Sequence[Combination]) -> Linear:
        """Only the coefficients' own are asked for again, so only they are remembered."""
        if combinations is not self._each_coefficient:
            return self.reference.combine(combinations)
        return self._solutions.remembered(
            (self.errors, "bounds"), lambda: self.reference.combine(combinations)
        )

    @cached_property
    def _each_coefficient(self) -> tuple[Combination, ...]:
        return tuple(map(coefficient, self.estimable))
