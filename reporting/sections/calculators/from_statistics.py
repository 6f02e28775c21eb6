"""The reports of a printed coefficient and of a printed correlation."""

from twicefit.formulas.calculators.from_statistics import Coefficient
from twicefit.formulas.common.choices import Alternative
from twicefit.formulas.distributions.central import Distribution
from twicefit.formulas.inference.correlation import CorrelationTest
from twicefit.reporting.document.assembly import assemble
from twicefit.reporting.document.blocks import (
    Block,
    Document,
    Figure,
    Heading,
    Paragraph,
    Row,
    Section,
    Table,
)
from twicefit.reporting.document.text import Text, Words, cite, join, say
from twicefit.reporting.sections.null_plot import axis_label, shaded, shading_note
from twicefit.reporting.style import apa
from twicefit.reporting.style.correlation import r_statistics, r_value
from twicefit.reporting.style.notes import limit_headings, limits_note

from .shared import ROUNDED_INPUTS, distribution_name, relation, sidedness, significantly


def coefficient_report(row: Coefficient, n: int | None, level: float) -> Document:
    alpha, places = apa.alpha_of(level), apa.estimate_decimals(row)
    symbol = distribution_name(row.null_distribution)
    b, error, t, p = (
        apa.fixed(row.estimate, places),
        apa.fixed(row.std_error, places),
        apa.fixed(row.statistic or 0),
        apa.p_value(row.p_value or 0, alpha),
    )
    statistics = [apa.stat("*b*", b), apa.stat("*SE*", error)]
    statistics += [apa.interval(*apa.limits(row), level), apa.stat(symbol, t), apa.stat("*p*", p)]
    sentence = _verdict("coefficient", row.p_value or 0, row.null, row.alternative, alpha)
    note = say(
        "The test is {sided}, against {null}. The critical value is {critical}, and the margin of "
        "error is {margin}. {limits}",
        limits=limits_note(),
        sided=sidedness(row.alternative),
        null=apa.plain(row.null),
        critical=apa.fixed(row.critical_value),
        margin=apa.fixed(row.margin, places),
    )
    table = Table(
        key="coefficient",
        title="Test of the Coefficient",
        headings=(
            *(Heading(say(name)) for name in ("Term", "*b*", "*SE*")),
            *limit_headings(level),
            Heading(symbol),
            Heading(say("*p*")),
        ),
        rows=(Row(("Coefficient", b, error, *apa.limits(row), t, p)),),
        note=join(
            [sample_size(n) if n else say("The normal distribution stands in for *t*."), note]
        ),
    )
    figure = test_figure(row.null_distribution, row.statistic, row.alternative, alpha)
    return _report(
        "Test of a Printed Coefficient", join([sentence, *statistics], ", "), table, figure
    )


def correlation_report(test: CorrelationTest) -> Document:
    alpha, null = apa.alpha_of(test.level), Distribution("t", (test.df,))
    limits = ["—" if end is None else r_value(end) for end in (test.conf_low, test.conf_high)]
    if test.statistic is None or test.p_value is None:
        sentence = say("The correlation was perfect, which leaves no error to test it against")
        outcome, method = ["—", "—"], "A perfect correlation has no test and no interval."
    else:
        sentence = _verdict("correlation", test.p_value, 0, test.alternative, alpha)
        outcome = [apa.fixed(test.statistic), apa.p_value(test.p_value, alpha)]
        method = f"The test is {sidedness(test.alternative)}. The interval " + (
            "needs four cases." if test.conf_low is None else "uses Fisher's transformation."
        )
    table = Table(
        key="correlation",
        title="Test of the Correlation",
        headings=(
            *(Heading(say(name)) for name in ("Statistic", "*r*")),
            *limit_headings(test.level),
            Heading(distribution_name(null)),
            Heading(say("*p*")),
        ),
        rows=(Row(("Pearson correlation", r_value(test.r), *limits, *outcome)),),
        note=join([sample_size(test.n), method, limits_note()]),
    )
    figure = test_figure(null, test.statistic, test.alternative, alpha)
    sentence = join([sentence, r_statistics(test)], ", ")
    return _report("Test of a Printed Correlation", sentence, table, figure, _caveat(test, alpha))


def _caveat(test: CorrelationTest, alpha: float) -> str:
    if test.conf_low is None or test.conf_high is None or test.p_value is None:
        return ""
    if (test.conf_low <= 0 <= test.conf_high) != (test.p_value < alpha):
        return ""
    return " The interval is approximate, and this close to α it disagrees with the exact test."


def sample_size(n: int) -> Text:
    return apa.stat("*N*", apa.count(n)) + "."


def test_figure(null: Distribution, value: float | None, side: Alternative, alpha: float) -> Figure:
    marked = "" if value is None else f" and the observed value, {apa.fixed(value)},"
    return Figure(
        key="curve",
        title=say(
            "The {name} Distribution Under the Null Hypothesis", name=distribution_name(null)
        ),
        plot=shaded(null, value, side, alpha),
        alt=f"The density of {axis_label(null)}, with the start of rejection{marked} marked.",
        note=shading_note(alpha),
    )


def _verdict(subject: str, p: float, null: float, side: Alternative, alpha: float) -> Text:
    return say(
        "In a {sided} test at {alpha}, the {subject} was {significantly} {relation} {null}",
        sided=sidedness(side),
        alpha=apa.stat("α", apa.probability(alpha)),
        subject=subject,
        significantly=significantly(p, alpha),
        relation=relation(side),
        null=apa.plain(null) if null else "zero",
    )


def _report(
    title: Words, sentence: Text, table: Table, figure: Figure, caveat: str = ""
) -> Document:
    see = say(" (see {table} and {figure}).", table=cite(table.key), figure=cite(figure.key))
    blocks: tuple[Block, ...] = (
        Paragraph(sentence + see + caveat, key="test"),
        ROUNDED_INPUTS,
        table,
        figure,
    )
    return assemble(title, [Section("Results", blocks, key="results")])
