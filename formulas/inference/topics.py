"""What a reader would call one finding: its terms, its hypothesis and its test."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, partial
from itertools import product
from math import prod
from typing import TypeVar

import numpy as np

from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.fit.requests import Combination, JointHypothesis, coefficient
from twicefit.formulas.model.records import DesignColumn, Term
from twicefit.formulas.sample.variables import NumericVariable

from .effects import Asked, Effect, Outcome, answered, exact
from .overlap import columns_of, entered_last, overlapped
from .panel import fixing_factor
from .predictors import (
    USUAL,
    Conventions,
    Groups,
    Predictor,
    Quantity,
    Tangle,
    predictors_of,
    settings_of,
)
from .term_tests import columns_by_term, joint_test, single_tests, untested

_Fit = TypeVar("_Fit", bound=Inference)


@dataclass(frozen=True, kw_only=True, eq=False)
class Topic:
    """A predictor that is in no interaction, or an interaction that is in no larger one."""

    predictors: tuple[Predictor, ...]
    terms: tuple[Term, ...]
    """Those that involve all these predictors."""
    lower: tuple[Term, ...]
    """Those that involve only some."""
    columns: tuple[DesignColumn, ...]
    hypothesis: JointHypothesis
    is_separable: bool
    """Each predictor can be varied alone, so that there are slopes and means to report."""
    omitted: tuple[tuple[Predictor, ...], ...]
    """Lower-order terms that the model leaves out."""
    absorbed: tuple[Predictor, ...] = ()
    """Those of its predictors whose own slope or differences the fixed effects take up."""
    crossed: tuple[Predictor, ...]
    """Other predictors that interact with some of these."""
    remainder: JointTest | None
    """Only if other terms are confounded with these: the test of what is left, often on 0 df."""
    beneath: tuple["Topic", ...] = ()
    """The `lower` terms as topics, from the top down. Each is tested as in Type II."""

    @property
    def name(self) -> str:
        return self.terms[0].name

    @property
    def parts(self) -> tuple[Groups | Quantity, ...]:
        return tuple(p for p in self.predictors if not isinstance(p, Tangle))

    @property
    def is_factorial(self) -> bool:
        """It is an interaction of groups alone, or lies beneath only such."""
        members = (*self.predictors, *self.crossed)
        return len(members) > 1 and all(isinstance(p, Groups) for p in members)


def topics_of(fit: Inference, conventions: Conventions = USUAL) -> tuple[Topic, ...]:
    """List the topics in the formula's order. Wholly aliased terms belong to none."""
    model, estimable = fit.model, columns_by_term(fit.estimable)
    every_column = columns_by_term(model.columns)
    terms = [term for term in estimable if term.variables]
    variables = list(dict.fromkeys(variable for term in terms for variable in term.variables))
    owners = predictors_of(variables, model.sample, conventions)
    order = list(dict.fromkeys(p for variable in variables for p in owners[variable]))
    grouped: dict[frozenset[Predictor], list[Term]] = {}
    for term in terms:
        grouped.setdefault(frozenset(p for v in term.variables for p in owners[v]), []).append(term)
    topics, doubtful = [], overlapped(fit)
    lower_topic = cache(partial(_lower_topic, grouped=grouped, columns=estimable, order=order))
    for members, own in grouped.items():
        touching = [other for other in grouped if not members.isdisjoint(other)]
        if any(members < other for other in touching):
            continue
        predictors = tuple(p for p in order if p in members)
        columns = tuple(column for term in own for column in estimable[term])
        spread = {
            p
            for term in own
            for variable, has_every_level in zip(term.variables, term.every_level, strict=True)
            for p in owners[variable]
            if has_every_level
        }
        is_whole = all(len(estimable[term]) == len(every_column[term]) for term in own)
        name = " + ".join(term.name for term in own)
        remainder = None if doubtful.isdisjoint(own) else _remainder(fit, name, own)
        is_separable = not remainder and _can_vary(predictors, own)
        if spread and not is_whole and not _has_every_cell(predictors):
            is_separable = False
        tested = list(map(coefficient, columns))
        if spread and is_separable:
            tested = [each for term in own for each in _across_levels(every_column[term])]
        omitted = [
            tuple(other for other in predictors if other is not p)
            for p in predictors
            if len(members) > 1 and p not in spread and members - {p} not in grouped
        ]
        absorbed = tuple(p for p in predictors if _lacks_own_term(fit, p, grouped))
        if absorbed:
            omitted = [each for each in omitted if not _is_taken_up(fit, each)]
            # What is left of x + I(x^2) without x is a curvature, and no slope.
            is_separable = is_separable and len(predictors) > 1
        crossed = frozenset().union(*touching) - members
        within = sorted((other for other in touching if other < members), key=len, reverse=True)
        is_regular = not any(any(t.every_level) for other in touching for t in grouped[other])
        topics.append(
            Topic(
                predictors=predictors,
                terms=tuple(own),
                lower=tuple(t for other in touching if other < members for t in grouped[other]),
                columns=columns,
                hypothesis=JointHypothesis(name=name, tested=tuple(tested)),
                is_separable=is_separable,
                omitted=tuple(reversed(omitted)),
                absorbed=absorbed,
                crossed=tuple(p for p in order if p in crossed),
                remainder=remainder,
                beneath=tuple(map(lower_topic, within))
                if is_separable and is_regular and not omitted and not absorbed
                else (),
            )
        )
    return tuple(sorted(topics, key=lambda topic: order.index(topic.predictors[0])))


def topic_tests(fit: Inference, topics: Sequence[Topic]) -> dict[Topic, JointTest]:
    alone = single_tests(fit)
    tests = {
        topic: replace(alone[topic.columns[0]], term=topic.hypothesis.name)
        if topic.hypothesis.tested == (coefficient(topic.columns[0]),) and topic.columns[0] in alone
        else fit.joint(topic.hypothesis)
        for topic in topics
    }
    return {topic: topic.remainder or test for topic, test in tests.items()}


def topic_estimate(fit: Inference, topic: Topic) -> Estimate | None:
    """Return what the topic's hypothesis tests, where that is one number."""
    tested = topic.hypothesis.tested
    return fit.estimates(tested)[0] if len(tested) == 1 and not topic.remainder else None


def topic_effect(fit: Inference, outcome: Outcome, topic: Topic) -> Effect:
    """Return the slope or the difference of a topic that is one slope, or two groups."""
    (predictor,) = topic.parts
    between, (combination,) = None, topic.hypothesis.tested
    if isinstance(predictor, Groups):
        that, this = settings_of(predictor)
        between = this, that
        if isinstance(predictor.variable, NumericVariable):
            gap = exact(float(this.value)) - exact(float(that.value))
            if gap != 1:
                weights = ((topic.columns[0].name, gap),)
                combination = Combination(name=f"{this} - {that}", coefficients=weights)
    asked = Asked(combination=combination, predictor=predictor, between=between)
    (effect,) = answered(fit, outcome, [asked])
    return effect


def without_aliased_terms(fit: _Fit) -> _Fit:
    """Return the same fit, free of dropped terms whose columns would leave no mean estimable."""
    model, kept = fit.model, columns_by_term(fit.estimable)
    if len(kept) == len(model.terms):
        return fit
    columns = tuple(column for column in model.columns if column.term in kept)
    return fit.refit(replace(model, terms=tuple(kept), columns=columns))


def _lacks_own_term(
    fit: Inference, predictor: Predictor, grouped: Mapping[frozenset[Predictor], list[Term]]
) -> bool:
    if not fit.model.absorbed or isinstance(predictor, Tangle):
        return False
    if frozenset([predictor]) not in grouped:
        return _is_taken_up(fit, [predictor])
    has_curve = isinstance(predictor, Quantity) and predictor.degree > 1
    return has_curve and any(term.name == predictor.name for term in _dropped(fit))


def _is_taken_up(fit: Inference, members: Sequence[Predictor]) -> bool:
    """The fixed effects hold a term if one factor fixes it, or if it was typed and dropped."""
    variables = {variable.name for each in members for variable in each.variables}
    dropped = ({v.name for v in term.variables} for term in _dropped(fit))
    return variables in dropped or fixing_factor(fit.model, members) is not None


def _dropped(fit: Inference) -> set[Term]:
    return set(fit.model.terms) - {column.term for column in fit.estimable}


def _lower_topic(
    members: frozenset[Predictor],
    *,
    grouped: Mapping[frozenset[Predictor], list[Term]],
    columns: Mapping[Term, list[DesignColumn]],
    order: Sequence[Predictor],
) -> Topic:
    terms, above = grouped[members], [other for other in grouped if members < other]
    own = tuple(column for term in terms for column in columns[term])
    given = [column for other in above for term in grouped[other] for column in columns[term]]
    return Topic(
        predictors=tuple(p for p in order if p in members),
        terms=tuple(terms),
        lower=tuple(term for other in grouped if other < members for term in grouped[other]),
        columns=own,
        hypothesis=JointHypothesis(
            name=" + ".join(term.name for term in terms),
            tested=tuple(map(coefficient, own)),
            given=tuple(map(coefficient, given)),
        ),
        is_separable=True,
        omitted=(),
        crossed=tuple(p for p in order if p not in members and any(p in other for other in above)),
        remainder=None,
    )


def _remainder(fit: Inference, name: str, terms: Sequence[Term]) -> JointTest | None:
    last = entered_last(fit, terms)
    left = columns_of(last, terms)
    if len(left) == len(columns_of(fit, terms)):
        return None
    # With a column for every level, what is left is a mean or a slope, not a difference.
    if left and not any(any(term.every_level) for term in terms):
        return joint_test(last, name, left)
    return untested(fit, name)


def _can_vary(predictors: Sequence[Predictor], terms: Sequence[Term]) -> bool:
    if any(isinstance(predictor, Tangle) for predictor in predictors):
        return False
    for quantity in (p for p in predictors if isinstance(p, Quantity)):
        if len(predictors) > 1 and not quantity.is_column:
            return False
        # A product of a column's own variables, as in x:I(x^2), is of a higher degree than either.
        if any(len(set(term.variables) & set(quantity.variables)) > 1 for term in terms):
            return False
    return True


def _has_every_cell(predictors: Sequence[Predictor]) -> bool:
    groups = [p for p in predictors if isinstance(p, Groups)]
    if len(groups) < max(len(predictors), 2):
        return False
    cells = np.ravel_multi_index([g.codes for g in groups], [len(g.levels) for g in groups])
    return bool(np.count_nonzero(np.bincount(cells)) == prod(len(g.levels) for g in groups))


def _across_levels(columns: Sequence[DesignColumn]) -> list[Combination]:
    """Compare levels where a term has a column for each, so that the test is of differences."""
    names = {column.parts: column.name for column in columns}
    flags = columns[0].term.every_level
    comparisons = []
    for column in columns:
        pairs = list(zip(column.parts, flags, strict=True))
        if (0, True) in pairs:
            continue
        sides = [[(part, 1), (0, -1)] if flag else [(part, 1)] for part, flag in pairs]
        weights = tuple(
            (names[tuple(part for part, _ in cell)], Fraction(prod(sign for _, sign in cell)))
            for cell in product(*sides)
        )
        comparisons.append(Combination(name=f"{column.name} vs. reference", coefficients=weights))
    return comparisons
