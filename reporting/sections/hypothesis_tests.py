"""The user's own hypotheses, in words, tables and pictures."""

from collections.abc import Sequence

from twicefit.formulas.findings import Findings
from twicefit.formulas.fit.answers import Estimate
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.fit.requests import Combination
from twicefit.formulas.inference.hypothesis_tests import HypothesisTest
from twicefit.reporting.document.blocks import (
    Block,
    Figure,
    Heading,
    Paragraph,
    Row,
    Section,
    Table,
)
from twicefit.reporting.document.plots import Plot
from twicefit.reporting.document.text import Text, Words, cite, join, say, series
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.notes import errors_note, limit_headings, limits_note, scale_note
from twicefit.reporting.style.standard_errors import test_kind

from .null_plot import shaded_f, shaded_t, shading_note

_MOST_CURVES = 6
_RELATIONS = {"two-sided": "≠", "less": "<", "greater": ">"}


def test_blocks(tests: Sequence[HypothesisTest], fit: Inference, names: Names) -> tuple[Block, ...]:
    """The text says all that the table and the figure do, so these are a supplement."""
    alpha = apa.alpha_of(fit.level)
    pointer = say(
        "{table} and {figure} show {what}.",
        table=cite("tests"),
        figure=cite("tests_figure"),
        what="the test" if len(tests) == 1 else "the tests",
    )
    sentences = [test_sentence(test, fit, names) for test in tests]
    curves = [
        shaded_t(t.outcome, alpha)
        if isinstance(t.outcome, Estimate)
        else shaded_f(t.outcome, alpha)
        for t in tests[:_MOST_CURVES]
    ]
    drawn = "first six rows" if len(tests) > _MOST_CURVES else "rows"
    order = "" if len(tests) == 1 else f"The panels follow the {drawn} of the table."
    figure = Figure(
        key="tests_figure",
        title="Test Statistic Under the Null Hypothesis"
        if len(tests) == 1
        else "Test Statistics Under Their Null Hypotheses",
        plot=Plot(
            panels=tuple(panel for curve in curves for panel in curve.panels),
            columns=min(len(curves), 2),
        ),
        alt="The null distribution of each test statistic, with the area of the p value shaded.",
        note=join([shading_note(alpha), order]),
    )
    details = (Paragraph(pointer), _table(tests, fit, names), figure)
    supplement = Section("Details of the Hypothesis Tests", details, is_supplement=True)
    return Paragraph(join(sentences), key="tests"), supplement


def test_sentence(test: HypothesisTest, fit: Inference | Findings, names: Names) -> Text:
    outcome, alpha = test.outcome, apa.alpha_of(fit.level)
    is_significant = outcome.p_value is not None and outcome.p_value < alpha
    if not isinstance(outcome, Estimate):
        return say(
            "For the coefficients, the joint hypothesis that {null} was {decision}, {statistics}.",
            null=series(
                f"{_expression(c, fit, names)} = {apa.plain(c.null)}" for c in test.combinations
            ),
            decision="rejected" if is_significant else "not rejected",
            statistics=apa.f_test(outcome, alpha, test_kind(outcome, fit.errors)),
        )
    subject, symbol = _subject(test.combinations[0], fit, names)
    side = outcome.alternative
    if side == "two-sided":
        side = "greater" if outcome.estimate > outcome.null else "less"
    if outcome.alternative == "two-sided" and not is_significant:
        claim = "did not differ significantly from"
    else:
        claim = f"was {'' if is_significant else 'not '}significantly {side} than"
    is_one_sided = outcome.alternative != "two-sided"
    return say(
        "{subject} {claim} {null}{scale}, {statistics}.",
        scale=" in log odds" if fit.model.family == "binomial" and outcome.null else "",
        subject=f"In a one-sided test, the {subject}" if is_one_sided else f"The {subject}",
        claim=claim,
        null=apa.plain(outcome.null),
        statistics=apa.estimate_statistics(outcome, fit.level, symbol),
    )


def _subject(combination: Combination, fit: Inference | Findings, names: Names) -> tuple[str, str]:
    """Return what was tested, in words, and the symbol for its estimate."""
    columns = {column.name: column for column in fit.model.columns}
    parts = sorted(combination.coefficients, key=lambda part: -part[1])
    weights = [weight for _, weight in parts]
    words = [names.coefficient(columns[name]) for name, _ in parts]
    if weights == [1] and not fit.model.variables and fit.model.family == "gaussian":
        return f"mean {names.variable(fit.model.outcome)}", "*M*"
    if weights == [1]:
        is_slope = columns[parts[0][0]].term.variables
        return f"coefficient of {words[0]}" if is_slope else "intercept", "*b*"
    if weights == [1, -1]:
        return f"coefficient of {words[0]} minus that of {words[1]}", "difference"
    return f"combination of coefficients {_expression(combination, fit, names)}", "estimate"


def _expression(combination: Combination, fit: Inference | Findings, names: Names) -> str:
    columns = {column.name: column for column in fit.model.columns}
    text = ""
    for name, weight in combination.coefficients:
        factor = "" if abs(weight) == 1 else f"{apa.plain(float(abs(weight)), 6)} × "
        plus, minus = (" + ", f" {apa.MINUS} ") if text else ("", apa.MINUS)
        sign = minus if weight < 0 else plus
        text += f"{sign}{factor}{names.coefficient(columns[name])}"
    return text


def _table(tests: Sequence[HypothesisTest], fit: Inference, names: Names) -> Table:
    alpha, rows = apa.alpha_of(fit.level), []
    for test in tests:
        outcome = test.outcome
        relation = _RELATIONS[outcome.alternative] if isinstance(outcome, Estimate) else "≠"
        claims = (
            f"{_expression(c, fit, names)} {relation} {apa.plain(c.null)}"
            for c in test.combinations
        )
        cells: list[Words] = [apa.capitalized(str(series(claims, "or")))]
        statistic = apa.fixed(outcome.statistic or 0)
        if isinstance(outcome, Estimate):
            places = apa.estimate_decimals(outcome)
            cells += [
                apa.fixed(outcome.estimate, places),
                apa.fixed(outcome.std_error, places),
                *apa.limits(outcome),
            ]
            cells.append(apa.stat(apa.test_name(outcome), statistic))
        else:
            cells += ["", "", "", "", apa.stat(apa.test_name(outcome), statistic)]
        rows.append(Row((*cells, apa.p_value(outcome.p_value or 0, alpha))))
    headings = [
        Heading("Alternative hypothesis"),
        Heading("Estimate"),
        Heading(say("*SE*")),
        *limit_headings(fit.level),
    ]
    is_one_sided = any(getattr(t.outcome, "alternative", "") in ("less", "greater") for t in tests)
    return Table(
        key="tests",
        title="Tests of Stated Hypotheses",
        headings=(*headings, Heading("Test", align="left"), Heading(say("*p*"))),
        rows=tuple(rows),
        note=join(
            [
                "Each name stands for its coefficient.",
                scale_note([fit.model], names),
                "A one-sided test has a one-sided interval." if is_one_sided else "",
                errors_note(fit.errors, fit.model, names, is_perfect=fit.is_perfect),
                limits_note(),
            ]
        ),
    )
