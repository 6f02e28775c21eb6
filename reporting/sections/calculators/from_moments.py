"""The report of a regression rebuilt from means, SDs and correlations."""

from twicefit.formulas.calculators.from_moments import Regression
from twicefit.formulas.calculators.from_statistics import Coefficient
from twicefit.formulas.calculators.moments import PrintedMoments
from twicefit.formulas.distributions.central import Distribution
from twicefit.reporting.document.assembly import assemble
from twicefit.reporting.document.blocks import (
    Document,
    Figure,
    Heading,
    Paragraph,
    Row,
    Section,
    Table,
)
from twicefit.reporting.document.text import Text, cite, join, say, series
from twicefit.reporting.style import apa
from twicefit.reporting.style.notes import limit_headings, limits_note

from .from_statistics import sample_size, test_figure
from .shared import ROUNDED_INPUTS

_MOST_IN_PROSE = 6
_MOST_IN_MATRIX = 12


def regression_report(regression: Regression, level: float) -> Document:
    alpha, test = apa.alpha_of(level), regression.model_test
    null = Distribution("F", (test.df, test.df_error))
    blocks: list[Paragraph | Table | Figure] = [
        Paragraph(_model(regression, alpha), key="model"),
        Paragraph(_predictors(regression, level), key="predictors"),
        ROUNDED_INPUTS,
        _anova(regression, alpha),
        _coefficients(regression, level),
        test_figure(null, test.statistic, "greater", alpha),
    ]
    given = Paragraph(say("{table} repeats the statistics that were used.", table=cite("inputs")))
    return assemble(
        "Regression From Summary Statistics",
        [
            Section("Results", tuple(blocks), key="results"),
            Section("Input", (given, _inputs(regression.table, regression.fit.n)), key="input"),
        ],
        brief=("model", "predictors", "accuracy", "anova", "coefficients"),
    )


def _model(regression: Regression, alpha: float) -> Text:
    fit, (outcome, *predictors) = regression.fit, regression.table.variables
    few = len(predictors) <= _MOST_IN_PROSE
    return say(
        "The regression of {outcome} on {predictors} was computed from means, standard deviations, "
        "and correlations ({n}). The model {verdict} significant share of the variance, {f}, {r2}, "
        "{adjusted} (see {table} and {figure}).",
        outcome=outcome,
        predictors=series(predictors) if few else apa.counted(len(predictors), "predictor"),
        n=apa.stat("*N*", apa.count(fit.n)),
        verdict="accounted for a" if (fit.p_value or 0) < alpha else "did not account for a",
        f=apa.f_test(regression.model_test, alpha),
        r2=apa.stat("*R*²", apa.proportion(fit.r_squared)),
        adjusted=apa.stat("adjusted *R*²", apa.proportion(fit.adj_r_squared)),
        table=cite("anova"),
        figure=cite("curve"),
    )


def _predictors(regression: Regression, level: float) -> Text:
    slopes, outcome = regression.coefficients[1:], regression.table.variables[0]
    held = ", each with the other predictors held constant" if slopes[1:] else ""
    opening = say("{table} gives the coefficients{held}.", table=cite("coefficients"), held=held)
    if len(slopes) <= _MOST_IN_PROSE:
        return join([opening, *(_slope(row, outcome, level) for row in slopes)])
    found = sum((row.p_value or 0) < apa.alpha_of(level) for row in slopes)
    count = f"{apa.spelled(found) if found else 'none'} {'were' if found > 1 else 'was'}"
    return opening + f" Of the {apa.spelled(len(slopes))} slopes, {count} significant."


def _slope(row: Coefficient, outcome: str, level: float) -> Text:
    direction = "significantly " + ("positive" if row.estimate > 0 else "negative")
    return say(
        "The association of {term} with {outcome} was {verdict}, {statistics}, {beta}.",
        term=row.term,
        outcome=outcome,
        verdict=direction if (row.p_value or 0) < apa.alpha_of(level) else "not significant",
        statistics=apa.estimate_statistics(row, level),
        beta=apa.stat("β", apa.fixed(row.beta or 0)),
    )


def _coefficients(regression: Regression, level: float) -> Table:
    def cells(row: Coefficient) -> Row:
        places = apa.estimate_decimals(row)
        return Row(
            (
                "Intercept" if row.beta is None else apa.capitalized(row.term),
                apa.fixed(row.estimate, places),
                apa.fixed(row.std_error, places),
                *apa.limits(row),
                "" if row.beta is None else apa.fixed(row.beta),
                apa.fixed(row.statistic or 0),
                apa.p_value(row.p_value or 0, apa.alpha_of(level)),
            )
        )

    note = say(
        "Standard errors are classical, and tests are two-sided. *b* = unstandardized coefficient; "
        "β = *b* × *SD* of the predictor ÷ *SD* of the outcome; {limits}",
        limits=limits_note(),
    )
    return Table(
        key="coefficients",
        title=f"Coefficients of the Regression of {apa.title_case(regression.table.variables[0])}",
        headings=(
            *(Heading(say(name)) for name in ("Predictor", "*b*", "*SE*")),
            *limit_headings(level),
            *(
                Heading(say(name))
                for name in ("β", f"*t*({apa.degrees(regression.fit.df_error)})", "*p*")
            ),
        ),
        rows=tuple(map(cells, regression.coefficients)),
        note=join([sample_size(regression.fit.n), note]),
    )


def _anova(regression: Regression, alpha: float) -> Table:
    fit, places = regression.fit, apa.decimals_for(regression.ms_error, digits=3)

    def row(source: str, sum_sq: float, df: int, *rest: str) -> Row:
        return Row((source, apa.fixed(sum_sq, places), apa.degrees(df), *rest))

    test = apa.fixed(fit.f_statistic or 0), apa.p_value(fit.p_value or 0, alpha)
    return Table(
        key="anova",
        title="Analysis of Variance",
        headings=tuple(
            Heading(say(name)) for name in ("Source", "*SS*", "*df*", "*MS*", "*F*", "*p*")
        ),
        rows=(
            row("Model", fit.ss_model, fit.df_model, apa.fixed(regression.ms_model, places), *test),
            row("Error", fit.ss_error, fit.df_residual, apa.fixed(regression.ms_error, places)),
            row("Total", fit.ss_total, fit.n - 1),
        ),
        note=say(
            "Residual {sigma}. *SS* = sum of squares; *MS* = mean square.",
            sigma=apa.stat("*SD*", apa.significant_digits(fit.sigma, least=2)),
        ),
    )


def _inputs(table: PrintedMoments, n: int) -> Table:
    width = len(table.variables) if len(table.variables) <= _MOST_IN_MATRIX else 1
    rows = []
    for i, name in enumerate(table.variables):
        places = apa.decimals_for(table.sds[i])
        moments = (apa.fixed(value, places) for value in (table.means[i], table.sds[i]))
        triangle = [*map(apa.bounded, table.correlations[i, :i]), "—"][:width]
        rows.append(Row((f"{i + 1}. {apa.capitalized(name)}", *moments, *triangle)))
    names = ["Variable", "*M*", "*SD*", *map(str, range(1, width + 1))]
    cut = None if width > 1 else "Only the correlations with the outcome are shown."
    return Table(
        key="inputs",
        title="Means, Standard Deviations, and Correlations",
        headings=tuple(Heading(say(name)) for name in names),
        rows=tuple(rows),
        note=join([sample_size(n), "The calculation used every digit that was given.", cut]),
    )
