"""Concerns about single cases, and what became of the findings without them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from twicefit.formulas.sample.variables import FactorVariable
from twicefit.reporting.document.text import Text, Words, join, say, using
from twicefit.reporting.sections import procedures
from twicefit.reporting.sections.assumptions.phrases import Context
from twicefit.reporting.style import apa
from twicefit.reporting.style.prose import the
from twicefit.validation.assumptions.logistic import InfluentialRow, LoneException
from twicefit.validation.assumptions.outliers import (
    MOST_COUNTED,
    NOTICEABLE_COOK,
    OUTLYING,
    InfluentialRows,
)

from .form import hidden_form
from .records import HELD, TOLD_ABOVE, Concern

_FRAGILE = ", so they should be read with caution."
_MOVED = "; it moved a coefficient by more than one standard error"
"""Why a case counts as influential, though its Cook's distance is modest."""


def outlying_cases(check: InfluentialRows, context: Context) -> Iterator[Concern]:
    flagged, outliers = context.assessment.flagged, check.n_outliers
    if not flagged:
        are_named = context.refits and context.refits.checks.sole_rows  # By `lone_cases`.
        if check.n_full_leverage and not are_named:
            yield Concern("influence", "some estimates rested on a single case", response=_FRAGILE)
        return
    in_mediator, noun = context.assessment.mediator_row, _noun(context)
    n_own = _count_omitted(context) - bool(in_mediator)
    has_top = len(flagged) - bool(in_mediator) == outliers
    clauses: list[Words] = [_outliers(check, noun, has_top=has_top)] if outliers else []
    if check.far_leverage:
        clauses.append(_far_cases(len(check.named_rows), check.far_leverage))
        if n_own > len(check.named_rows):
            clauses.append("a test turned on one further case")
    elif others := n_own - outliers:
        claim: Words = f"{_counted(others, noun)} {'were' if others > 1 else 'was'} influential"
        if outliers:
            claim = "two others were influential" if others > 1 else "another was influential"
            claim = "a test turned on one further case" if has_top else claim
        # A row that was chosen for its effect on a test need not have the largest distance.
        if not has_top:
            largest = "largest " if others > 1 else ""
            is_modest = n_own == 1 and check.max_cooks_distance < NOTICEABLE_COOK
            size = largest + _distance(check.max_cooks_distance) + (_MOVED if is_modest else "")
            claim += " (" + size + ")"
        clauses.append(claim)
    if in_mediator:
        name = the(context.names.variable(in_mediator.mediator))
        claim = f"one {'more' if clauses else 'case'} was influential in the regression of {name}"
        clauses.append(claim + " (" + _distance(in_mediator.cooks_distance) + ")")
    link = "; " if ", and " in str(clauses[0]) else ", and "
    yield _with_refit(Concern("influence", join(clauses, link)), context)
    yield from hidden_form(context, "those cases" if _count_omitted(context) > 1 else "that case")


def influential_case(check: InfluentialRow, context: Context) -> Iterator[Concern]:
    if not context.assessment.flagged:
        return
    claim, size = "one case was influential", _distance(check.max_cooks_distance)
    if _count_omitted(context) > 1:
        claim, size = "two cases were influential", "largest " + size
    elif check.max_cooks_distance < NOTICEABLE_COOK and not check.is_indispensable:
        size += _MOVED
    concern = _with_refit(Concern("influence", claim, size), context)
    if check.is_indispensable:
        concern = replace(concern, full_response=_separation(check.exception, context))
    yield concern


def _separation(group: LoneException | None, context: Context) -> Text:
    if not group:
        return say(
            ". It was retained; without it, the predictors separated the two outcomes, or nearly "
            "so, and the model could not be estimated. The sizes of the odds ratios should "
            "therefore be read with caution."
        )
    variable = next(v for v in context.assessment.model.variables if v.name == group.predictor)
    return say(
        ". It was retained. {where}, the event occurred in {events} of {n} cases, and this was "
        "the {only}. Without it, {which} odds ratio for {name} had no finite estimate "
        "(separation), so the size of that ratio should be read with caution.",
        events=apa.count(group.n_events),
        n=apa.count(group.n),
        where=apa.capitalized(context.names.where(variable, group.level)),
        only="only one" if group.n_events == 1 else "exception",
        which="an" if isinstance(variable, FactorVariable) and variable.levels[2:] else "the",
        name=the(context.names.variable(variable)),
    )


def _far_cases(count: int, leverage: float) -> Text:
    claim, size = "one high-leverage case was influential", "leverage"
    if count > 1:
        claim = f"{apa.spelled(count)} high-leverage cases were jointly influential"
        size = "largest leverage"
    return using(f"{claim} (" + apa.stat(size, apa.bounded(leverage)) + ")", procedures.INFLUENCE)


def _outliers(check: InfluentialRows, noun: str, *, has_top: bool) -> Text:
    """`has_top` says that the row of the largest Cook's distance is one of them."""
    count, influential = check.n_outliers, check.n_influential_outliers if has_top else 0
    kind = "outliers" if count > 1 else "outlier"
    if influential == count:
        kind = f"influential {kind}"
    claim = f"{_counted(count, noun)} {'were' if count > 1 else 'was an'} {kind}"
    largest = "largest " if count > 1 else ""
    size = Text()
    # Outliers that hide one another have ordinary residuals in the fit of all rows.
    if check.max_studentized is not None and (check.bonferroni_p_value or 0) < OUTLYING:
        has_sign = count == 1 and noun == "case"
        value = apa.fixed(check.max_studentized if has_sign else abs(check.max_studentized))
        name = largest + ("" if has_sign else "absolute ")
        size = name + apa.stat("studentized residual", value)
    distance = ("largest " if influential > 1 else "") + _distance(check.max_cooks_distance)
    numbers = join([size, distance if influential == count else None], ", ")
    told = join([claim, numbers and "(" + numbers + ")"])
    if 0 < influential < count:
        verb = "were" if influential > 1 else "was"
        told += f", and {apa.spelled(influential)} of them {verb} influential (" + distance + ")"
    return using(told, procedures.OUTLIERS)


def _distance(value: float) -> Text:
    return using(apa.stat("Cook’s distance", apa.nonzero(value)), procedures.INFLUENCE)


def _noun(context: Context) -> str:
    """Where each unit has two rows and an effect of its own, the two stand or fall together."""
    model = context.assessment.model
    factors = [
        *model.absorbed_factors,
        *(v for v in model.variables if isinstance(v, FactorVariable)),
    ]
    is_paired = any(
        2 * len(each.levels) == model.sample.n and np.bincount(each.codes).max() == 2
        for each in factors
    )
    return "pair of observations" if is_paired else "case"


def _counted(count: int, noun: str) -> str:
    """A sentence cannot begin with a numeral."""
    plural = "cases" if noun == "case" else "pairs of observations"
    opening = "at least " if count >= MOST_COUNTED else "a total of "
    return (opening if count > 9 else "") + apa.counted(count, noun, plural)


def _count_omitted(context: Context) -> int:
    """The refit may omit one more row than was flagged, on which a test turns."""
    checks = context.refits and context.refits.checks
    if checks and "flagged" in checks.analyses:
        return len(checks.omitted_rows)
    return len(context.assessment.flagged)


def _with_refit(concern: Concern, context: Context) -> Concern:
    refits, concern = context.refits, replace(concern, size=_count_omitted(context))
    subject, them = ("They were", "them") if _count_omitted(context) > 1 else ("It was", "it")
    if not (refits and (outcome := refits.outcome("flagged"))):
        return replace(concern, response=f". {subject} retained.")
    told = f". {subject} retained; without {them}, " + outcome + "."
    concern = replace(concern, response=told, full_response=told, refit="flagged", without=outcome)
    if refits.changes_nothing("flagged"):
        return replace(concern, without=HELD)
    # A chapter tells a changed finding beside its model, but not a mediation's single paths.
    changed = (each for each in refits.checks.changed if each.analysis == "flagged")
    if any(not each.part for each in changed) and not refits.mediation:
        above = f". {subject} retained; the results without {them} are reported above."
        return replace(concern, response=above, without=TOLD_ABOVE)
    return concern
