"""The Results section."""

from twicefit.formulas.findings import Findings

from .. import apa
from ..document import Block, Heading, Paragraph, Row, Table
from ..names import Names
from ..text import Text, cite, say


def statistic_strings(findings: Findings) -> dict[str, Text]:
    alpha = apa.alpha_of(findings.level)
    return {
        "model": apa.f_test(findings.summary.overall_test, alpha),
        **{test.term: apa.f_test(test, alpha) for test in findings.terms},
        **{r.term: apa.estimate_statistics(r, findings.level) for r in findings.coefficients},
    }


def summary_lines(findings: Findings, names: Names) -> tuple[Text, ...]:
    return (statistic_strings(findings)["model"],)


def results_blocks(findings: Findings, names: Names) -> tuple[Block, ...]:
    rows = tuple(
        Row((r.term, apa.fixed(r.estimate, apa.estimate_decimals(r)))) for r in findings.coefficients
    )
    return (
        Paragraph(say("{table} gives the coefficients.", table=cite("coefficients")), key="model"),
        Table(
            key="coefficients",
            title="Coefficients",
            headings=(Heading("Predictor"), Heading(say("*b*"))),
            rows=rows,
        ),
    )
