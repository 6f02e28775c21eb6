"""Tests of whole terms, of types I, II and III."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from twicefit.formulas.common.errors import ModelError, some
from twicefit.formulas.fit.answers import JointTest, SquaresTest
from twicefit.formulas.fit.derivations import SharesOfTest
from twicefit.formulas.fit.protocols import Inference, is_least_squares
from twicefit.formulas.fit.requests import JointHypothesis, coefficient
from twicefit.formulas.model.binding import with_sum_coding
from twicefit.formulas.model.records import DesignColumn, Term
from twicefit.formulas.sample.variables import FactorVariable

from .overlap import columns_of, entered_last, overlapped

TestType: TypeAlias = Literal[1, 2, 3]


@dataclass(frozen=True, kw_only=True)
class TermTest(SquaresTest):
    """Effect sizes come from the plain sums of squares, whichever errors the test uses."""

    sr_squared: float
    partial_eta_squared: float | None
    f_squared: float | None


def term_tests(fit: Inference, kind: TestType = 2) -> tuple[JointTest, ...]:
    """Test each term but the intercept. One that the others explain has no df, and is left out."""
    if kind not in (1, 2, 3):
        raise ModelError(f"There are no term tests of type {kind!r}. Choose 1, 2 or 3.")
    fit = _sum_coded(fit) if kind == 3 else fit
    columns = columns_by_term(fit.estimable)
    terms = [term for term in columns if term.variables]
    products = [term for term in terms if len(term.variables) > 1]
    alone, doubtful = single_tests(fit), overlapped(fit) if kind > 1 else set()
    tests = []
    for position, term in enumerate(terms):
        containing = [other for other in products if set(term.variables) < set(other.variables)]
        absent = {1: terms[position + 1 :], 2: containing, 3: []}[kind]
        given = [column for other in absent for column in columns[other]]
        if term in doubtful:
            last = entered_last(fit, [term], absent)
            if not (own := columns_of(last, [term])):
                continue
            test = joint_test(last, term.name, own, columns_of(last, absent))
        elif len(columns[term]) == 1 and not given and columns[term][0] in alone:
            test = alone[columns[term][0]]
        else:
            test = joint_test(fit, term.name, columns[term], given)
        tests.append(replace(test, term=term.name))
    if not is_least_squares(fit):
        return tuple(tests)
    summary = fit.summary()
    return tuple(
        TermTest(**vars(test), **vars(fit.derive(SharesOfTest(test, summary))))
        for test in tests
        if isinstance(test, SquaresTest)
    )


def untested(fit: Inference, name: str) -> JointTest:
    """Return the record of a test that has nothing to test."""
    test = fit.summary().overall_test
    blank = replace(test, term=name, df=0, statistic=None, p_value=None, log_p=None)
    return replace(blank, sum_sq=0.0) if isinstance(blank, SquaresTest) else blank


def columns_by_term(columns: Iterable[DesignColumn]) -> dict[Term, list[DesignColumn]]:
    grouped: dict[Term, list[DesignColumn]] = {}
    for column in columns:
        grouped.setdefault(column.term, []).append(column)
    return grouped


def joint_test(
    fit: Inference,
    name: str,
    tested: Sequence[DesignColumn],
    given: Sequence[DesignColumn] = (),
) -> JointTest:
    """Test that the `tested` coefficients are 0 in the model without the `given` ones."""
    return fit.joint(
        JointHypothesis(
            name=name, tested=tuple(map(coefficient, tested)), given=tuple(map(coefficient, given))
        )
    )


def single_tests(fit: Inference) -> dict[DesignColumn, JointTest]:
    """Test every term of one column in one request, which spares a wide model many."""
    lone = [
        own[0]
        for term, own in columns_by_term(fit.estimable).items()
        if len(own) == 1 and term.variables
    ]
    return dict(zip(lone, fit.column_tests(lone), strict=True))


def _sum_coded(fit: Inference) -> Inference:
    model = fit.model
    coded = [
        term
        for term in model.terms
        if any(isinstance(variable, FactorVariable) for variable in term.variables)
        and (len(term.variables) > 1 or not model.has_intercept)
    ]
    estimable = set(fit.estimable)
    if lost := [c.name for c in model.columns if c.term in coded and c not in estimable]:
        raise ModelError(
            f"Type III tests need every cell of an interaction, and {some(lost)} cannot be "
            "estimated. Use type II tests, or merge levels."
        )
    return fit.refit(with_sum_coding(model)) if coded else fit
