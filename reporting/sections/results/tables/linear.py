"""The tables of the model as a whole: the steps, the ANOVA and the term tests."""

from collections.abc import Iterator, Sequence

from twicefit.formulas.fit.answers import JointTest
from twicefit.formulas.inference.term_tests import TermTest
from twicefit.reporting.document.blocks import Heading, Row, Table
from twicefit.reporting.document.text import Text, Words, join, say, styled, using
from twicefit.reporting.sections import procedures
from twicefit.reporting.sections.results.designs import (
    design_name,
    has_no_coefficient_table,
    is_factorial_design,
)
from twicefit.reporting.sections.results.model import step_decimals, step_test, untested
from twicefit.reporting.sections.results.voice import Voice
from twicefit.reporting.style import apa, units
from twicefit.reporting.style.marks import marked, unmarked
from twicefit.reporting.style.nouns import the
from twicefit.reporting.style.prose import some_of
from twicefit.reporting.style.standard_errors import short_name

from .cells import DASH, dash_note, df_cell, test_cells

TEST_TYPES = {
    1: "Tests are Type I: Each term is adjusted for those above it.",
    2: "Tests are Type II: Each term is adjusted for all others that do not contain it.",
    3: "Tests are Type III: Each term is adjusted for all others, with sum-to-zero coding.",
}


def linear_tables(voice: Voice) -> Iterator[Table]:
    yield anova_table(voice)
    if len(voice.findings.steps) > 1:
        yield steps_table(voice)
    if voice.has_terms_table:
        yield terms_table(voice)


def steps_table(voice: Voice) -> Table:
    places, rows = step_decimals(voice), []
    statistic = say("Δ" + apa.test_symbol(voice.findings.steps[-1].change))
    for number, step in enumerate(voice.findings.steps, 1):
        summary, change = step.squares, step.change
        cells: list[Words] = [
            apa.proportion(each, places) for each in (summary.r_squared, summary.adj_r_squared)
        ]
        if number > 1 or change.df:
            cells += [apa.proportion(step.delta_r_squared, places), _f_squared(step.f_squared)]
            cells += [df_cell(change), *test_cells(voice, step_test(step))]
        added = some_of([voice.names.term(term) for term in step.added] or ["intercept"], "term")
        rows.append(Row((f"{number}. {apa.capitalized(str(added))}", *cells)))
    return Table(
        key="steps",
        title=apa.title_case(f"variance in {voice.outcome} accounted for at each step"),
        headings=(
            Heading("Step and terms added"),
            *(Heading(say(each)) for each in ("*R*²", "Adjusted *R*²", "Δ*R*²", "*f*²")),
            Heading(say("*df*"), align="center"),
            Heading(statistic),
            Heading(say("*p*")),
        ),
        rows=tuple(rows),
        note=join(
            [
                apa.stat("*N*", apa.count(voice.findings.summary.n)) + " at every step.",
                "Each " + statistic + " tests the added terms against that step’s own error.",
                say("Step 1’s *R*² includes the fixed effects.") if voice.absorbed else None,
                voice.errors_note,
                dash_note(rows),
                say("*f*² = Δ*R*² ÷ (1 − *R*²)."),
            ]
        ),
    )


def anova_table(voice: Voice) -> Table:
    findings, summary = voice.findings, voice.findings.squares
    overall = (
        untested(summary.overall_test) if findings.model.cluster_terms else summary.overall_test
    )
    places = apa.decimals_for(findings.anova[-2].mean_sq or summary.ss_total, digits=3)
    rows = []
    for source in findings.anova:
        cells = [source.term, apa.nonzero(source.sum_sq, places), apa.degrees(source.df)]
        cells += [] if source.mean_sq is None else [apa.nonzero(source.mean_sq, places)]
        cells += test_cells(voice, overall) if source.term == "Model" else ()
        rows.append(Row(tuple(cells)))
    places = apa.decimals_for(summary.sigma)
    low, q1, median, q3, high = (apa.fixed(each, places) for each in findings.residual_quartiles)
    centring = "" if findings.model.is_centred else "uncentered "
    statistics = [
        apa.stat(apa.capitalized(centring) + "*R*²", apa.proportion(summary.r_squared)),
        apa.stat("adjusted *R*²", apa.proportion(summary.adj_r_squared)),
        apa.stat("residual *SD*", apa.fixed(summary.sigma, places)),
    ]
    residuals = "Weighted residuals" if findings.model.sample.weights else "Residuals"
    spread = f"{residuals} ranged from {low} to {high}, with quartiles {q1}, {median}, and {q3}."
    if summary.aic is not None and summary.bic is not None:
        aic, bic = apa.fixed(summary.aic), apa.fixed(summary.bic)
        spread += f" AIC = {aic} and BIC = {bic}, counting the residual variance as a parameter."
    return Table(
        key="anova",
        title=apa.title_case(f"analysis of variance for the regression of {voice.outcome}"),
        headings=(
            Heading("Source"),
            *(Heading(say(h)) for h in ("*SS*", "*df*", "*MS*", apa.test_symbol(overall), "*p*")),
        ),
        rows=tuple(rows),
        note=join(
            [
                join(statistics, ", ") + ".",
                None if findings.is_perfect else spread,
                _wald_note(voice, [overall]),
                dash_note(rows),
                say("*SS* = sum of squares; *MS* = mean square."),
            ]
        ),
    )


def terms_table(voice: Voice) -> Table:
    findings = voice.findings
    terms = {term.name: term for term in findings.model.terms}
    error_df = _shared_error_df(findings.valid_terms)
    places = apa.squares_decimals(findings.anova[-2].mean_sq or findings.squares.ss_total)
    # A design is reported by partial η² alone; the Appendix of a regression has room for more.
    is_design = has_no_coefficient_table(voice) or is_factorial_design(findings)
    rows = []
    for test in (each for each in findings.valid_terms if isinstance(each, TermTest)):
        cells: list[Words] = [
            apa.capitalized(voice.names.term(terms[test.term])),
            apa.nonzero(test.sum_sq, places),
            apa.degrees(test.df) if error_df else df_cell(test),
            *test_cells(voice, test),
        ]
        eta = apa.proportion(test.partial_eta_squared or 0.0)
        cells += (
            [eta]
            if is_design
            else [apa.proportion(test.sr_squared), eta, _f_squared(test.f_squared)]
        )
        rows.append(Row(tuple(cells)))
    error = findings.anova[-2]
    # Some robust tests have other df than the residuals.
    shares_df = findings.errors.is_classical or all(
        t.df_error == error.df for t in findings.valid_terms
    )
    rows.append(Row(("Error", apa.nonzero(error.sum_sq, places), apa.degrees(error.df))))
    unit = voice.unit("outcome") or ""
    scale = f"Sums of squares are of {the(voice.outcome)} in {unit}."
    design = design_name(voice)
    partial = say("η") + styled("p", "sub") + "²"
    headings = [
        *map(say, ("Term", "*SS*", "*df*", apa.test_symbol(findings.terms[0]), "*p*")),
        *([partial] if is_design else [say("*sr*²"), partial, say("*f*²")]),
    ]
    key = say(
        "*SS* = sum of squares; {eta} = partial eta squared."
        if is_design
        else "*SS* = sum of squares; *sr*² = *SS* ÷ total *SS*; "
        "{eta} = *SS* ÷ (*SS* + error *SS*); *f*² = *SS* ÷ error *SS*.",
        eta=partial,
    )
    return Table(
        key="terms",
        title=apa.title_case(f"{design} for {voice.outcome}" if design else "tests of the terms"),
        headings=tuple(map(Heading, headings)),
        rows=tuple(rows),
        note=join(
            [
                using(TEST_TYPES[findings.test_type], procedures.TERM_TESTS[findings.test_type]),
                _wald_note(voice, findings.valid_terms),
                None
                if shares_df
                else say("The last row gives the residual *df*, not those of the tests."),
                scale if units.is_multiple(unit) else None,
                dash_note(rows),
                key,
            ]
        ),
    )


def _shared_error_df(tests: Sequence[JointTest]) -> str | None:
    """Return the error df for a table's note, unless they differ by row or there are none."""
    shown = [apa.degrees(test.df_error) for test in tests]
    is_shared = len(set(map(unmarked, shown))) == 1 and tests[0].distribution == "F"
    return shown[0] if is_shared else None


def _wald_note(voice: Voice, tests: Sequence[JointTest]) -> Text:
    if voice.findings.errors.is_classical or voice.findings.is_perfect:
        return Text()
    df = _shared_error_df(tests)
    return say(
        "{statistic} is a Wald statistic based on {errors} standard errors{df}, not a ratio of "
        "mean squares.",
        statistic=say(apa.test_symbol(tests[0])),
        errors=short_name(voice.findings.errors),
        df=say(" (error *df* = {df})", df=df) if df else "",
    )


def _f_squared(value: float | None) -> str:
    if value is None:
        return DASH
    return marked("< 0.01", value) if 0 < value < 0.005 else apa.fixed(value)
