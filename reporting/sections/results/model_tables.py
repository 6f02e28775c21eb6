"""The tables of the model as a whole: coefficients, steps, the ANOVA and the term tests."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.formulas.inference.effect_sizes import EffectSize, Step
from twicefit.formulas.language import syntax as s
from twicefit.formulas.model.records import DesignColumn
from twicefit.formulas.sample.variables import FactorVariable
from twicefit.reporting.document.blocks import Heading, Row, Table
from twicefit.reporting.document.text import Text, Words, join, say, styled
from twicefit.reporting.style import apa
from twicefit.reporting.style.marks import marked, unmarked
from twicefit.reporting.style.names import with_unit
from twicefit.reporting.style.notes import limit_headings, limits_note
from twicefit.reporting.style.prose import sentence, some_of

from .estimate_tables import DASH, StatisticColumns, dash_note, df_cell, test_cells
from .model import change_statistics, fit_statistics, model_name, step_decimals
from .voice import Voice

_TEST_TYPES = {
    1: "Each term is adjusted for those above it.",
    2: "Each term is adjusted for all others that do not contain it.",
    3: "Each term is adjusted for all others, with factors coded to sum to zero.",
}


def coefficients_table(voice: Voice) -> Table:
    findings, steps = voice.findings, voice.findings.steps
    is_stepped, has_tests = len(steps) > 1, not findings.is_perfect
    has_beta = any(size.beta is not None for step in steps for size in step.effect_sizes)
    tests = StatisticColumns.of([row for step in steps for row in step.coefficients])
    if is_stepped and all(len({row.df for row in step.coefficients}) == 1 for step in steps):
        # The note gives each step's df.
        tests = StatisticColumns(apa.test_symbol(steps[-1].coefficients[0]))
    headings = [Heading("Predictor"), Heading(say("*b*"))]
    if has_tests:
        headings += [Heading(say("*SE*")), *limit_headings(findings.level)]
    if has_beta:
        headings.append(Heading("β"))
    if has_tests:
        headings += [*tests.headings, Heading(say("*p*"))]
    rows: list[Row] = []
    for number, step in enumerate(steps, 1):
        if is_stepped:
            shares = [step.summary.r_squared]
            if number > 1:
                shares.append(step.delta_r_squared)
            cells = [apa.proportion(each, step_decimals(voice)) for each in shares]
            rows.append(Row((f"Step {number}", *[""] * (len(headings) - 1), *cells)))
        rows += _coefficient_rows(
            voice, step, tests, indent=1 if is_stepped else 0, has_beta=has_beta
        )
    title = model_name(voice)
    if is_stepped:
        headings += [Heading(say("*R*²")), Heading(say("Δ*R*²"))]
        title = f"hierarchical {title}"
    return Table(
        key="coefficients",
        title=apa.title_case(title),
        headings=tuple(headings),
        rows=tuple(rows),
        note=_coefficients_note(voice, rows, has_beta=has_beta),
    )


def _coefficient_rows(
    voice: Voice, step: Step, tests: StatisticColumns, *, indent: int, has_beta: bool
) -> Iterator[Row]:
    names = voice.names
    entries = zip(step.columns, step.coefficients, step.effect_sizes, strict=True)
    for term, group in groupby(entries, key=lambda entry: entry[0].term):
        factor = term.variables[0] if len(term.variables) == 1 else None
        if not isinstance(factor, FactorVariable) or len(factor.levels) < 3:
            for column, row, size in group:
                yield Row(
                    (_label(voice, column), *_cells(voice, row, size, tests, has_beta)), indent
                )
            continue
        reference = "" if term.every_level[0] else f" (vs. {names.level(factor, factor.levels[0])})"
        yield Row((apa.capitalized(names.variable(factor)) + reference,), indent)
        for column, row, size in group:
            level = apa.capitalized(names.level(factor, factor.levels[column.parts[0]]))
            yield Row((level, *_cells(voice, row, size, tests, has_beta)), indent + 1)


def _label(voice: Voice, column: DesignColumn) -> str:
    variables = column.term.variables
    is_number = len(variables) == 1 and not isinstance(variables[0], FactorVariable)
    unit = voice.names.unit_of(variables[0]) if is_number else None
    if is_number and getattr(voice.names.columns.get(variables[0].name), "is_date", False):
        unit = "days"
    return with_unit(apa.capitalized(voice.names.coefficient(column)), unit)


def _cells(
    voice: Voice, row: Estimate, size: EffectSize, tests: StatisticColumns, has_beta: bool
) -> list[str]:
    places = apa.estimate_decimals(row)
    beta = []
    if has_beta:
        beta.append("" if size.beta is None else apa.fixed(size.beta))
    if voice.findings.is_perfect:
        return [apa.fixed(row.estimate, places), *beta]
    limits = (DASH, DASH) if row.statistic is None else apa.limits(row)
    numbers = [apa.fixed(row.estimate, places), apa.fixed(row.std_error, places), *limits]
    return [*numbers, *beta, *tests.cells(voice, row)]


def _coefficients_note(voice: Voice, rows: list[Row], *, has_beta: bool) -> Text:
    findings = voice.findings
    parts = [apa.stat("*N*", apa.count(findings.summary.n)) + "."]
    if len(findings.steps) > 1:
        for number, step in enumerate(findings.steps, 1):
            change = change_statistics(voice, step) if number > 1 else None
            if tests := join([voice.test(step.summary.overall_test), change], "; "):
                parts.append(f"Step {number}: " + tests + ".")
    elif findings.mean is None:
        parts.append(sentence(fit_statistics(voice, with_interval=False)))
    variables = findings.model.variables
    parts += [voice.errors_note, say(dash_note(rows))]
    if any(len(term.variables) > 1 for term in findings.model.terms):
        parts.append(
            say(
                "A coefficient inside an interaction holds where the variables that it interacts "
                "with are 0 or at their reference levels."
            )
        )
    kept = set(findings.steps[-1].columns)
    if {c.term for c in findings.model.columns if c not in kept} & {c.term for c in kept}:
        parts.append(
            say(
                "As some levels’ columns were dropped, a coefficient may not be the comparison "
                "that its name suggests."
            )
        )
    if any(isinstance(v.expression, s.Polynomial) and not v.expression.raw for v in variables):
        parts.append(say("Trends are orthonormal polynomials."))
    if any(isinstance(v.expression, s.Spline) for v in variables):
        parts.append(say("A spline’s coefficients have no meaning one by one."))
    last = findings.steps[-1]
    pairs = zip(last.columns, last.effect_sizes, strict=True)
    if has_beta and any(column.term.variables and size.beta is None for column, size in pairs):
        parts.append(say("There is no β for a coefficient that cannot be read alone."))
    weighted = "weighted " if findings.model.sample.weights else ""
    symbols = [say("*b* = unstandardized coefficient")]
    if has_beta:
        template = "β = *b* × {w}*SD* of the predictor column ÷ {w}*SD* of {y}"
        symbols.append(say(template, w=weighted, y=voice.outcome))
    key = join(symbols, "; ") + "." if findings.is_perfect else limits_note(*symbols)
    return join([*parts, key])


def steps_table(voice: Voice) -> Table:
    places, rows = step_decimals(voice), []
    statistic = say("Δ" + apa.test_symbol(voice.findings.steps[-1].change))
    for number, step in enumerate(voice.findings.steps, 1):
        summary, change = step.summary, step.change
        cells: list[Words] = [
            apa.proportion(each, places) for each in (summary.r_squared, summary.adj_r_squared)
        ]
        if number > 1:
            cells += [apa.proportion(step.delta_r_squared, places), _f_squared(step.f_squared)]
            cells += [df_cell(change), *test_cells(voice, change)]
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
                voice.errors_note,
                dash_note(rows),
                say("*f*² = Δ*R*² ÷ (1 − *R*²)."),
            ]
        ),
    )


def anova_table(voice: Voice) -> Table:
    findings, summary = voice.findings, voice.findings.summary
    overall = summary.overall_test
    places = apa.decimals_for(findings.anova[1].mean_sq or summary.ss_total, digits=3)
    rows = []
    for source in findings.anova:
        cells = [source.term, apa.nonzero(source.sum_sq, places), apa.degrees(source.df)]
        cells += [] if source.mean_sq is None else [apa.nonzero(source.mean_sq, places)]
        cells += test_cells(voice, overall) if source.term == "Model" else ()
        rows.append(Row(tuple(cells)))
    places = apa.decimals_for(summary.sigma)
    low, q1, median, q3, high = (apa.fixed(each, places) for each in findings.residual_quartiles)
    centring = "" if findings.model.has_intercept else "uncentered "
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
    error_df = _shared_error_df(findings.terms)
    places = apa.decimals_for(findings.anova[1].mean_sq or findings.summary.ss_total, digits=3)
    rows = [
        Row(
            (
                apa.capitalized(voice.names.term(terms[test.term])),
                apa.nonzero(test.sum_sq, places),
                apa.degrees(test.df) if error_df else df_cell(test),
                *test_cells(voice, test),
                apa.proportion(test.sr_squared),
                apa.proportion(test.partial_eta_squared or 0.0),
                _f_squared(test.f_squared),
            )
        )
        for test in findings.terms
    ]
    partial = say("η") + styled("p", "sub") + "²"
    headings = [
        say("Term"),
        *map(say, ("*SS*", "*df*", apa.test_symbol(findings.terms[0]), "*p*", "*sr*²")),
        partial,
        say("*f*²"),
    ]
    key = say(
        "*SS* = sum of squares; *sr*² = *SS* ÷ total *SS*; {eta} = *SS* ÷ (*SS* + error *SS*); "
        "*f*² = *SS* ÷ error *SS*.",
        eta=partial,
    )
    return Table(
        key="terms",
        title=f"Type {'I' * findings.test_type} Tests and Effect Sizes of the Terms",
        headings=tuple(map(Heading, headings)),
        rows=tuple(rows),
        note=join(
            [
                _TEST_TYPES[findings.test_type],
                _wald_note(voice, findings.terms)
                or (error_df and say("Error *df* = {df}.", df=error_df)),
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
        "{statistic} is not a ratio of mean squares but a Wald test{df}, from standard errors "
        "that are {errors}.",
        statistic=say(apa.test_symbol(tests[0])),
        df=say(" with error *df* = {df}", df=df) if df else "",
        errors=voice.errors,
    )


def _f_squared(value: float | None) -> str:
    if value is None:
        return DASH
    return marked("< 0.01", value) if 0 < value < 0.005 else apa.fixed(value)
