"""Why the errors are not a textbook's, and what the classical ones would have given."""

from twicefit.reporting.document.blocks import Block, Heading, Paragraph, Row, Section, Table
from twicefit.reporting.document.text import Text, Words, join, say, series
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.standard_errors import short_name
from twicefit.validation.analysis import Analysis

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
    return ""


def classical_blocks(analysis: Analysis, names: Names) -> tuple[Block, ...]:
    """Let a reader who compares with R, SPSS or a book see at once why the tests differ."""
    if not analysis.classical:
        return ()
    fit, alpha = analysis.fit, apa.alpha_of(analysis.fit.level)
    rows = list(zip(fit.estimable, analysis.coefficients, analysis.classical, strict=True))
    # The largest differences first, and above all those in significance.
    slopes = sorted(
        (row for row in rows if row[0].term.variables),
        key=lambda row: (
            ((row[1].p_value or 0) < alpha) == ((row[2].p_value or 0) < alpha),
            -round(abs(row[1].std_error / row[2].std_error - 1), 8),
        ),
    )
    quoted: list[Text] = [
        join(
            [
                apa.stat("*SE*", apa.fixed(plain.std_error, apa.estimate_decimals(plain))),
                apa.t_test(plain, alpha) + f" for {names.coefficient(column)}",
            ],
            ", ",
        )
        for column, _, plain in slopes[: 1 if len(slopes) > _MOST_QUOTED else _MOST_QUOTED]
    ]
    comparison = say(
        "Classical standard errors, which most programs print and which assume an equal spread, "
        "would give{instance} {tests}.",
        instance=", for example," if len(slopes) > _MOST_QUOTED else "",
        tests=join(quoted, "; ") if len(quoted) > 1 else series(quoted),
    )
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
        Paragraph(comparison, key="classical"),
        Section("Classical Standard Errors", (table,), is_supplement=True),
    )
