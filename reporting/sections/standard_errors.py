"""Why the errors are not a textbook's, and what the classical ones would have given."""

from collections.abc import Sequence

from twicefit.formulas.fit.answers import Estimate
from twicefit.formulas.inference.retests import Retest
from twicefit.reporting.document.blocks import Block, Heading, Paragraph, Row, Section, Table
from twicefit.reporting.document.text import Text, Words, join, say
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.notes import scale_note
from twicefit.reporting.style.standard_errors import short_name
from twicefit.validation.analysis import Analysis

from .results.designs import is_two_groups
from .results.voice import Voice

_MOST_QUOTED = 3


def reason_for_errors(analysis: Analysis) -> Words:
    """Return a clause to follow the errors' name: "because ...". Empty if they were not chosen."""
    checks = analysis.assessment.checks
    is_t_test = is_two_groups(Voice(analysis.findings, Names()))
    match analysis.errors_reason:
        case "unequal variance" if checks and checks.equal_variance.rejecting and is_t_test:
            return "because the two groups’ variances were unequal"
        case "unequal variance" if checks and checks.equal_variance.rejecting:
            return "because the residual variance was unequal"
        case "unequal variance" if checks and checks.equal_variance.is_of_one_row:
            return "because one case weighed heavily on an estimate"
        case "unequal variance":
            return "because the residual variance appeared unequal"
        case "serial correlation":
            return "because successive residuals were correlated"
        case "few clusters":
            return "a method suited to estimates that rest on few clusters"
        case "few effective clusters":
            return (
                "a method suited to data in which some clusters carry far more weight than others"
            )
    return ""


def reason_to_stay_classical(kept: Sequence[Analysis], every: Sequence[Analysis]) -> str:
    """Where unequal variance changed other models' errors, say why it did not change these."""
    checks = [each.assessment.checks for each in kept]
    refits = [each.findings.sensitivity for each in kept]
    is_puzzling = (
        any(each.errors_reason == "unequal variance" for each in every)
        and all(each.fit.errors.is_classical for each in kept)
        and any(each and each.equal_variance.rejecting for each in checks)
    )
    retests = [r for each in refits if each for r in each.retests if r.analysis == "hc3"]
    if not (is_puzzling and retests) or any(each.change for each in retests):
        return ""
    return "because unequal variance had little effect on the tests"


def classical_blocks(analysis: Analysis, names: Names) -> tuple[Block, ...]:
    """Let a reader who compares with R, SPSS or a book see at once why the tests differ."""
    if not analysis.classical:
        return ()
    fit, alpha = analysis.fit, apa.alpha_of(analysis.fit.level)
    withheld = analysis.findings.withheld[-1]
    every_row = zip(fit.estimable, analysis.coefficients, analysis.classical, strict=True)
    rows = [row for row in every_row if row[0] not in withheld]
    kind = short_name(fit.errors)
    table = Table(
        key="classical",
        title=f"Coefficients With {kind} and With Classical Standard Errors",
        headings=(
            Heading("Predictor"),
            Heading(say("*b*")),
            *(
                Heading(say(name), errors)
                for errors in (kind, "Classical")
                for name in ("*SE*", "*t*", "*p*")
            ),
        ),
        rows=tuple(
            Row(
                (
                    apa.capitalized(names.coefficient(column)),
                    apa.fixed(robust.estimate, apa.estimate_decimals(robust)),
                    *(
                        cell
                        for each in (robust, plain)
                        for cell in (
                            apa.fixed(each.std_error, apa.estimate_decimals(robust)),
                            apa.fixed(each.statistic or 0),
                            apa.p_value(each.p_value or 0, alpha),
                        )
                    ),
                )
            )
            for column, robust, plain in rows
        ),
        note=join(
            [
                f"The estimates are the same. The text reports the {kind} tests.",
                scale_note([fit.model], names),
            ]
        ),
    )
    comparison = _comparison(Voice(analysis.findings, names))
    return (
        Paragraph(comparison, key="classical", role="aside"),
        Section("Classical Standard Errors", (table,), is_supplement=True),
    )


def _comparison(voice: Voice) -> Text:
    """Quote the findings' own tests: those whose significance differs, or else the first."""
    checks = voice.findings.sensitivity
    retests = [each for each in checks.retests if each.analysis == "classical"] if checks else []
    retests = [each for each in retests if each.result.p_value is not None]
    if not retests:
        return say("Classical standard errors, which assume equal variances, differ from these.")
    opening = "For comparison, classical standard errors, which assume equal variances, "
    if len(retests) == 1:
        which = f", for {_topic(voice, retests[0])}" if len(voice.findings.predictors) > 1 else ""
        return opening + "gave " + _statistics(voice, retests[0]) + f"{which}."
    changed = [each for each in retests if each.change]
    if not changed:
        first = retests[0]
        same = (
            f"left the main tests’ significance unchanged; for {_topic(voice, first)}, they gave "
        )
        return opening + same + _statistics(voice, first) + "."
    quoted = [
        f"the test of {_topic(voice, each)} would {'not ' if each.change == 'lost' else ''}have "
        "been significant, " + _statistics(voice, each)
        for each in changed[:_MOST_QUOTED]
    ]
    rest = len(changed) - len(quoted)
    more = f" The significance of {apa.counted(rest, 'further test')} changed too." if rest else ""
    opening = "With classical standard errors, which assume equal variances, "
    return opening + join(quoted, "; ") + "." + more


def _topic(voice: Voice, retest: Retest) -> str:
    name = voice.topic(retest.topic)
    return f"the {name} interaction" if len(retest.topic.predictors) > 1 else name


def _statistics(voice: Voice, retest: Retest) -> Text:
    result = retest.result
    if not isinstance(result, Estimate):
        return apa.f_test(result, voice.alpha)
    error = apa.stat("*SE*", apa.fixed(result.std_error, apa.estimate_decimals(result)))
    return error + ", " + apa.t_test(result, voice.alpha)
