"""Why the errors are not a textbook's, and what the classical ones would have given."""

from twicefit.formulas.fit.answers import Estimate
from twicefit.formulas.inference.sensitivity import Retest
from twicefit.reporting.document.blocks import Block, Heading, Paragraph, Row, Section, Table
from twicefit.reporting.document.text import Text, Words, say
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.prose import semicolons
from twicefit.reporting.style.standard_errors import short_name
from twicefit.validation.analysis import Analysis

from .results.voice import Voice

_MOST_QUOTED = 3


def reason_for_errors(analysis: Analysis) -> Words:
    """Return a clause to follow the errors' name: "because ...". Empty if they were not chosen."""
    checks = analysis.assessment.checks
    match analysis.errors_reason:
        case "unequal variance" if checks and checks.equal_variance.verdict != "problem":
            return "because the residual spread may be unequal"
        case "unequal variance":
            return "because the residual spread was unequal"
        case "serial correlation":
            return "because successive residuals were correlated"
        case "few clusters":
            return "because the usual clustered errors (CR1) are too small with few clusters"
        case "few effective clusters":
            return (
                "because the usual clustered errors (CR1) need more clusters to bear on each test"
            )
    return ""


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
        note=f"The estimates are the same. The text reports the {kind} tests.",
    )
    return (
        Paragraph(_comparison(Voice(analysis.findings, names)), key="classical"),
        Section("Classical Standard Errors", (table,), is_supplement=True),
    )


def _comparison(voice: Voice) -> Text:
    """Quote the findings' own tests: those whose significance differs, and then the first."""
    checks = voice.findings.sensitivity
    retests = [each for each in checks.retests if each.analysis == "classical"] if checks else []
    retests = [each for each in retests if each.result.p_value is not None]
    if not retests:
        return say("Classical standard errors, which assume equal variances, differ from these.")
    is_cut = len(retests) > _MOST_QUOTED
    if is_cut:
        retests = [each for each in retests if each.change][:_MOST_QUOTED] or retests[:1]
    return say(
        "For comparison, classical standard errors, which assume equal variances, gave{instance} "
        "{tests}.",
        instance=", for example," if is_cut else "",
        tests=semicolons([_quoted(voice, each) for each in retests]),
    )


def _quoted(voice: Voice, retest: Retest) -> Text:
    result, name = retest.result, voice.topic(retest.topic)
    if len(retest.topic.predictors) > 1:
        name = f"the {name} interaction"
    if not isinstance(result, Estimate):
        return apa.f_test(result, voice.alpha) + f" for {name}"
    error = apa.stat("*SE*", apa.fixed(result.std_error, apa.estimate_decimals(result)))
    return error + ", " + apa.t_test(result, voice.alpha) + f" for {name}"
