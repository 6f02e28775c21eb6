"""The table of coefficients, step by step."""

from collections.abc import Collection, Iterator, Mapping

from twicefit.formulas.findings.withheld import Withholding
from twicefit.formulas.fit.answers import Estimate
from twicefit.formulas.inference.effect_sizes import EffectSize, Step
from twicefit.formulas.inference.effects import Effect
from twicefit.formulas.inference.means import Comparison
from twicefit.formulas.inference.predictors import Quantity, is_zero_one
from twicefit.formulas.inference.term_tests import columns_by_term
from twicefit.formulas.language import syntax as s
from twicefit.formulas.model.records import DesignColumn
from twicefit.formulas.sample.variables import FactorVariable, Variable
from twicefit.reporting.document.blocks import Heading, Row, Table
from twicefit.reporting.document.text import Text, Words, join, say, series
from twicefit.reporting.sections.results.keys import wordings
from twicefit.reporting.sections.results.logistic import table_note
from twicefit.reporting.sections.results.model import (
    overall_test,
    r_squared,
    step_decimals,
    step_test,
)
from twicefit.reporting.sections.results.titles import model_name
from twicefit.reporting.sections.results.voice import Voice
from twicefit.reporting.style import apa, units
from twicefit.reporting.style.names import Names, with_unit
from twicefit.reporting.style.notes import limit_headings, limits_note
from twicefit.reporting.style.prose import sentence, some_of, the

from .cells import DASH, StatisticColumns, dash_note, estimate_cells, unadjusted_note

_WITHHELD: dict[Withholding, str] = {
    "cluster": "since clustered errors do not hold for a cluster’s own coefficient",
    "arbitrary": "since they depend on which redundant columns were dropped",
    "many": "for lack of space",
}


def coefficients_table(voice: Voice) -> Table:
    findings, steps = voice.findings, voice.findings.steps
    has_ratios = voice.is_logistic and not findings.mean
    is_stepped, has_tests = len(steps) > 1, not findings.is_perfect
    shown = [_entries(step, hidden) for step, hidden in zip(steps, findings.withheld, strict=True)]
    estimates = [row for entries in shown for _, row, _ in entries]
    has_beta = any(size.beta is not None for entries in shown for *_, size in entries)
    has_beta = has_beta and not voice.absorbed  # Its SDs are not those within the units.
    tests = StatisticColumns.of(estimates or steps[-1].coefficients)
    has_step_df = all(overall_test(voice, step) or not step.summary.df_model for step in steps)
    if (
        is_stepped
        and has_step_df
        and all(len({row.df for _, row, _ in each}) == 1 for each in shown)
    ):
        # The note gives each step's df.
        tests = StatisticColumns(apa.test_symbol(steps[-1].coefficients[0]))
    headings = [Heading("Predictor"), Heading(say("*b*"))]
    if has_tests:
        ratio = [Heading(say("*OR*"))] if has_ratios else []
        headings += [
            Heading(say("*SE*")),
            *ratio,
            *limit_headings(findings.level, "CI for *OR*" if has_ratios else "CI"),
        ]
    if has_beta:
        headings.append(Heading("β"))
    if has_tests:
        headings += [*tests.headings, Heading(say("*p*"))]
    rows: list[Row] = []
    for number, step in enumerate(steps, 1):
        if is_stepped:
            shares = [step.r_squared]
            if number > 1:
                shares.append(step.delta_r_squared)
            cells = [apa.proportion(each, step_decimals(voice)) for each in shares]
            rows.append(Row((f"Step {number}", *[""] * (len(headings) - 1), *cells)))
        cells_of = {
            column: _odds_cells(voice, step, column, row, tests, voice.places[row])
            if has_ratios
            else _cells(voice, row, size, tests, has_beta, voice.places[row])
            for column, row, size in shown[number - 1]
        }
        rows += _coefficient_rows(voice, step, cells_of, indent=1 if is_stepped else 0)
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


def _entries(
    step: Step, hidden: Collection[DesignColumn]
) -> list[tuple[DesignColumn, Estimate, EffectSize]]:
    entries = zip(step.columns, step.coefficients, step.effect_sizes, strict=True)
    return [entry for entry in entries if entry[0] not in hidden]


def _coefficient_rows(
    voice: Voice, step: Step, cells: Mapping[DesignColumn, list[str]], *, indent: int
) -> Iterator[Row]:
    names = voice.names
    for term, every in columns_by_term(step.columns).items():
        columns = sorted(filter(cells.__contains__, every), key=display_place)
        factor = term.variables[0] if len(term.variables) == 1 else None
        if not columns:
            if term.variables:
                yield Row((f"{apa.capitalized(names.term(term))} (not shown)",), indent)
        elif not isinstance(factor, FactorVariable) or len(factor.levels) < 3:
            for column in columns:
                label: Words = coefficient_label(names, column)
                if scaled := step.scaled_ratios.get(column.name):
                    label += per_increment(scaled)
                yield Row((label, *cells[column]), indent)
        else:
            reference = f" (vs. {names.level(factor, factor.levels[0])})"
            heading = apa.capitalized(names.variable(factor))
            yield Row((heading if term.every_level[0] else heading + reference,), indent)
            for column in columns:
                level = apa.capitalized(names.level(factor, factor.levels[column.parts[0]]))
                yield Row((level, *cells[column]), indent + 1)


def display_place(column: DesignColumn) -> list[int]:
    """Put levels in their natural order. A term's first variable varies fastest."""
    pairs = zip(column.term.variables, column.parts, strict=True)
    places = [v.display_order.index(i) if isinstance(v, FactorVariable) else i for v, i in pairs]
    return places[::-1]


def coefficient_label(names: Names, column: DesignColumn) -> str:
    variables = column.term.variables
    is_number = len(variables) == 1 and not isinstance(variables[0], FactorVariable)
    unit = names.unit_of(variables[0]) if is_number else None
    if is_number and names.is_date(variables[0].name):
        unit = "days"
    return with_unit(apa.capitalized(names.coefficient(column)), unit)


def _cells(
    voice: Voice,
    row: Estimate,
    size: EffectSize,
    tests: StatisticColumns,
    has_beta: bool,
    places: int,
) -> list[str]:
    beta = []
    if has_beta:
        beta.append("" if size.beta is None else apa.fixed(size.beta))
    if voice.findings.is_perfect:
        return [apa.estimate(row, places), *beta]
    return [*estimate_cells(row, places), *beta, *tests.cells(voice, row)]


def _odds_cells(
    voice: Voice,
    step: Step,
    column: DesignColumn,
    row: Estimate,
    tests: StatisticColumns,
    places: int,
) -> list[str]:
    """The intercept's exponential is no ratio, and a curve's columns have no unit to compare."""
    variables, cells = column.term.variables, [""] * 3
    has_unit = variables and not any(
        isinstance(v.expression, s.Polynomial | s.Spline) for v in variables
    )
    ratio = step.odds_ratios.get(row.term) if has_unit else None
    if scaled := step.scaled_ratios.get(row.term):
        ratio = scaled.size
    if ratio:
        ends = (ratio.value, ratio.low, ratio.high)
        cells = [DASH if each is None else voice.number(ratio, each) for each in ends]
    return [*estimate_cells(row, places)[:2], *cells, *tests.cells(voice, row)]


def per_increment(scaled: Effect) -> Text:
    """End the label of a row whose odds ratio is, like the text's, not for one unit."""
    assert isinstance(scaled.predictor, Quantity)
    return say(", *OR* per {size}", size=apa.plain(scaled.predictor.increment.step))


def _coefficients_note(voice: Voice, rows: list[Row], *, has_beta: bool) -> Text:
    findings = voice.findings
    parts = [apa.stat("*N*", apa.count(findings.summary.n)) + "."]
    if voice.is_logistic:
        parts.append(table_note(voice))
    elif len(findings.steps) > 1:
        for number, step in enumerate(findings.steps, 1):
            change = voice.test(step_test(step), "Δ") if number > 1 else None
            if tests := join([overall_test(voice, step), change], "; "):
                parts.append(f"Step {number}: " + tests + ".")
        if voice.absorbed:
            parts.append(say("*R*² includes the {effects}.", effects=voice.effects))
    elif findings.mean is None:
        parts.append(sentence(r_squared(voice, with_interval=False)))
    variables = findings.model.variables
    parts += [voice.errors_note, say(dash_note(rows))]
    if any(isinstance(p.detail, Comparison) and p.detail.contrasts for p in findings.passages):
        parts.append(unadjusted_note())
    parts += [
        _conditions(voice),
        *_withheld(voice),
        wordings(voice, [findings.model.outcome, *variables]),
    ]
    if any(isinstance(v.expression, s.Polynomial) and not v.expression.raw for v in variables):
        parts.append(say("Trends are orthonormal polynomials, which average 0 over the cases."))
    if any(isinstance(v.expression, s.Spline) for v in variables):
        parts.append(say("A spline’s coefficients have no meaning one by one."))
    last = findings.steps[-1]
    pairs = zip(last.columns, last.effect_sizes, strict=True)
    sized = [size for c, size in pairs if c.term.variables and c not in findings.withheld[-1]]
    if has_beta and any(size.beta is None for size in sized):
        parts.append(say("β is omitted for terms that are part of {whole}.", whole=_wholes(voice)))
    weighted = "weighted " if findings.model.sample.weights else ""
    symbols = [
        join([say("*b* = unstandardized coefficient"), units.in_unit(voice.unit("outcome"))], ", ")
    ]
    if voice.is_logistic:
        symbols = [say("*b* = coefficient in log odds")]
    if voice.is_logistic and not findings.mean:
        has_products = any(len(term.variables) > 1 for term in findings.model.terms)
        aside = " (for an interaction, a ratio of odds ratios)" if has_products else ""
        symbols.append(say("*OR* = odds ratio{aside}", aside=aside))
    if voice.is_logistic and not findings.mean and len(findings.steps) == 1:
        symbols.append(say("AUC = area under the receiver operating characteristic curve"))
    if has_beta:
        template = "β = standardized coefficient (*b* × {w}*SD* of predictor ÷ {w}*SD* of outcome)"
        symbols.append(say(template, w=weighted))
    key = join(symbols, "; ") + "." if findings.is_perfect else limits_note(*symbols)
    return join([*parts, key])


def _wholes(voice: Voice) -> str:
    if not any(len(term.variables) > 1 for term in voice.findings.model.terms):
        return "a curve"
    has_curve = any(
        isinstance(each, Quantity) and not each.has_one_slope for each in voice.findings.predictors
    )
    return "an interaction or a curve" if has_curve else "an interaction"


def _conditions(voice: Voice) -> Text:
    """Say where the coefficients inside an interaction hold."""
    terms = voice.findings.model.terms
    inside = [v for term in terms if len(term.variables) > 1 for v in term.variables]
    if not inside:
        return Text()
    products = [term for term in terms if len(term.variables) > 1]
    are_alone = all(any(term.variables == (v,) for term in terms) for v in inside)
    if len(products) == 1 and len(inside) == 2 and are_alone:
        one, other = (the(voice.names.variable(each)) for each in inside)
        return sentence(
            "because of the interaction",
            f"the coefficient of {one} applies only {_at_zero(voice, inside[1])}",
            f"and the coefficient of {other} applies only {_at_zero(voice, inside[0])}",
        )
    are_factors = [isinstance(v, FactorVariable) for v in inside]
    places = [] if all(are_factors) else ["0"]
    if any(are_factors):
        places.append("at their reference levels")
    opening = (
        "The coefficient of a term that is part of an interaction applies only when the other "
        "variables in that interaction are "
    )
    return opening + series(places, "or") + "."


def _at_zero(voice: Voice, variable: Variable) -> str:
    if isinstance(variable, FactorVariable):
        return voice.names.where(variable, variable.levels[0])
    if is_zero_one(variable.values[:, 0]):
        return voice.names.where(variable, "0")
    if isinstance(variable.expression, s.Scale) and variable.expression.center:
        return f"when {the(voice.names.expression(variable.expression.operand))} is at its mean"
    return f"when {the(voice.names.variable(variable))} is 0"


def _withheld(voice: Voice) -> Iterator[Text]:
    hidden = {column: why for step in voice.findings.withheld for column, why in step.items()}
    for reason, words in _WITHHELD.items():
        terms = dict.fromkeys(column.term for column, why in hidden.items() if why == reason)
        names = [voice.names.term(term) if term.variables else "the intercept" for term in terms]
        if names:
            yield "Coefficients of " + some_of(names, "term") + f" are left out, {words}."
