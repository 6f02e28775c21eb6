"""Concerns about unequal variance, with the evidence and the errors that answer it."""

from collections.abc import Iterator
from dataclasses import replace

from twicefit.formulas.inference.predictors import Groups
from twicefit.reporting.document.text import Text, Words, join, series, using
from twicefit.reporting.sections import procedures
from twicefit.reporting.sections.assumptions.phrases import Context, apart, chi_square, f_test
from twicefit.reporting.style import apa
from twicefit.reporting.style.prose import sentence, the
from twicefit.reporting.style.standard_errors import short_name
from twicefit.validation.assumptions import Assessment
from twicefit.validation.assumptions.grading import SUGGESTIVE, ChiSquareTest, FTest
from twicefit.validation.assumptions.variance import LARGE_SE_RATIO, EqualVariance

from .records import APPROXIMATE, FLAGGED, Concern

_DF_PER_COLUMN = 4
"""With fewer, the Breusch-Pagan test rejects far too often."""


def unequal_spread(check: EqualVariance, context: Context) -> Iterator[Concern]:
    errors, refits = context.assessment.errors, context.refits
    if not (found := _unequal_variance(check, context) or _between_groups(context)):
        return
    if not errors.is_classical:
        allowed = f"; the {short_name(errors)} standard errors allow for this."
        if check.understated and not found.test:
            allowed = "; robust errors are therefore reported."
        classical = refits.with_classical_errors() if refits and errors.kind != "hac" else None
        yield replace(found, response=allowed, full_response=join([allowed, sentence(classical)]))
        return
    found = replace(found, response=APPROXIMATE)
    if not (refits and (outcome := refits.outcome("hc3"))):
        yield found
        return
    told = ". With HC3 standard errors, which allow for this, " + outcome + "."
    if any(each.analysis == "hc3" and not each.part for each in refits.checks.changed):
        told += " The classical tests were kept as the main analysis."
    if refits.changes_nothing("hc3"):
        same = "; HC3 standard errors, which allow for this, gave the same "
        found = replace(found, response=using(same + "main conclusions.", procedures.WITH_HC3))
        if check.robust and not check.robust.changed:  # No row of the table changes either.
            test = refits.lone_test("hc3")
            told = test and using(same + "conclusion for " + test + ".", procedures.WITH_HC3)
    yield replace(found, full_response=told, refit="hc3")


def spread_elsewhere(context: Context) -> Iterator[Concern]:
    """Give the evidence on which a mediation's other regressions took robust errors."""
    if not (spreads := context.assessment.other_spreads):
        return
    places: list[Words] = []
    tests = [_rejecting(each.check) for each in spreads]
    for each, (name, test) in zip(spreads, tests, strict=True):
        place = f"in the regression of {the(context.names.variable(each.outcome))}"
        if each.outcome is context.assessment.model.outcome:
            place = "in the model of the total effect"
        places.append(join([place, f"{name} " + _statistics(test) if test else None], ", "))
    verb = "was" if all(test for _, test in tests) else "appeared"
    kinds = series(dict.fromkeys(short_name(each.errors) for each in spreads), "or")
    claim = f"the residual variance {verb} unequal " + join(places, ", and ")
    yield Concern("elsewhere", claim, response=f"; the {kinds} standard errors allow for this.")


def can_test_spread(assessment: Assessment) -> bool:
    """With two rows to a coefficient, as in pairs, the residuals mirror each other."""
    return assessment.df_residual > len(assessment.model.columns)


def adjusted_levene(context: Context) -> tuple[str, FTest] | None:
    """Return the groups that an ANCOVA or a mediation compares, and the test of their spread.

    Of crossed factors, it is the one whose groups differ most clearly.
    """
    checks, refits = context.assessment.checks, context.refits
    if not (checks and refits):
        return None
    tests = [
        (refits.voice.by(groups), test)
        for each in refits.voice.findings.passages
        if refits.mediation or each.equal_slopes or each.topic.is_factorial
        for groups in each.topic.parts
        if isinstance(groups, Groups) and (test := checks.levene_by_group.get(groups.variable.name))
    ]
    return min(tests, key=lambda pair: pair[1].p_value, default=None)


def _between_groups(context: Context) -> Concern | None:
    found = adjusted_levene(context)
    if not found or found[1].p_value >= SUGGESTIVE:
        return None
    by, test = found
    verb = "suggested" if context.assessment.errors.allows_dependence else "indicated"
    claim = f"Levene’s test {verb} that the residual variance differed {by}"
    return Concern("equal_variance", claim, _statistics(test), test=test, test_name="Levene’s")


def _rejecting(check: EqualVariance) -> tuple[str, ChiSquareTest | FTest | None]:
    test = check.rejecting
    name = "Breusch–Pagan" if test is check.breusch_pagan else "White’s"
    return "Levene’s" if isinstance(test, FTest) else name, test


def _statistics(test: ChiSquareTest | FTest) -> Text:
    return using(f_test(test), procedures.LEVENE) if isinstance(test, FTest) else chi_square(test)


def _unequal_variance(check: EqualVariance, context: Context) -> Concern | None:
    """A test that a reader would run is answered too, even where it earned no caution."""
    assessment, is_flagged = context.assessment, check.verdict in FLAGGED
    name, test = _rejecting(check)
    is_usual = test and test is check.breusch_pagan and can_test_spread(assessment)
    if not (is_flagged or check.is_rejected or is_usual):
        return None
    if not test:
        return Concern("equal_variance", _understated(check, context))
    evidence: Words = f"{name} " + _statistics(test)
    if assessment.errors.allows_dependence:  # Both tests take the rows as independent.
        claim = "the residual variance appeared unequal"
    elif is_flagged and not assessment.errors.is_classical:
        claim = "the residual variance was unequal"
    else:
        is_small = assessment.df_residual < _DF_PER_COLUMN * len(assessment.model.columns)
        verb = "suggested" if is_small and not (is_flagged or check.is_detected) else "indicated"
        article, evidence = "the " if test is check.breusch_pagan else "", _statistics(test)
        claim = f"{article}{name} test {verb} unequal residual variance"
    return Concern("equal_variance", claim, evidence, test=test, test_name=name)


def _understated(check: EqualVariance, context: Context) -> str:
    """No general test rejects, but the spread is wider in the rows that a coefficient rests on."""
    if not (compared := check.robust):
        return "the residual variance appeared unequal"
    name = the(context.coefficient(compared.term))
    places = apa.decimals_for(compared.classical)
    if compared.robust < LARGE_SE_RATIO * compared.classical:
        places += 1
    robust, plain = apart(compared.robust, compared.classical, places)
    cause = "mainly because of one case" if check.is_of_one_row else "a sign of unequal variance"
    return (
        f"the robust standard error for {name} ({robust}) exceeded the classical one ({plain}), "
        + cause
    )
