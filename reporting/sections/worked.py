"""A simple regression worked by hand: each formula, with this data's numbers put in."""

import re
from typing import Any

from twicefit.formulas.fit.protocols import LeastSquaresFit
from twicefit.formulas.inference.worked import WorkedSolution
from twicefit.reporting.document.blocks import Block, Heading, Paragraph, Row, Section, Table
from twicefit.reporting.document.text import Text, cite, say, styled
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names

_DIGITS = 6
_SYMBOLS = {
    name: styled(letter, "italic") + styled(index, "sub")
    for name, letter, index in [
        ("Sxx", "S", "xx"),
        ("Sxy", "S", "xy"),
        ("Syy", "S", "yy"),
        ("sx", "s", "x"),
        ("sy", "s", "y"),
        ("b0", "b", "0"),
        ("b1", "b", "1"),
    ]
}

_STEPS = {
    "Find the means.": [
        "*x̄* = Σ*x* / *n* = {sum_x} / {n} = {mean_x}",
        "*ȳ* = Σ*y* / *n* = {sum_y} / {n} = {mean_y}",
    ],
    "Add up the squares and products of the deviations.": [
        "{Sxx} = Σ(*x* − *x̄*)² = {sxx}",
        "{Syy} = Σ(*y* − *ȳ*)² = {syy}",
        "{Sxy} = Σ(*x* − *x̄*)(*y* − *ȳ*) = {sxy}",
    ],
    "Find the standard deviations and the correlation.": [
        "{sx} = √({Sxx} / (*n* − 1)) = √({sxx} / {df_total}) = {sd_x}",
        "{sy} = √({Syy} / (*n* − 1)) = √({syy} / {df_total}) = {sd_y}",
        "*r* = {Sxy} / √({Sxx} × {Syy}) = {sxy} / √({sxx} × {syy}) = {r}",
    ],
    "Find the slope and the intercept.": [
        "{b1} = {Sxy} / {Sxx} = {sxy} / {sxx} = {slope}",
        "{b0} = *ȳ* − {b1}*x̄* = {mean_y} − {slope} × {mean_x} = {intercept}",
    ],
    "Split the total sum of squares, and estimate the error.": [
        "*SSM* = {b1}{Sxy} = {slope} × {sxy} = {ss_model}",
        "*SSE* = {Syy} − *SSM* = {syy} − {ss_model} = {ss_error}",
        "*s*² = *SSE* / (*n* − 2) = {ss_error} / {df} = {ms_error}",
        "*s* = √{ms_error} = {sigma}",
    ],
    "Test the slope against 0.": [
        "*SE* = *s* / √{Sxx} = {sigma} / √{sxx} = {std_error}",
        "*t* = {b1} / *SE* = {slope} / {std_error} = {t}, on *n* − 2 = {df} *df*, so {p}",
    ],
    "Find the {level} confidence interval, from the critical value of *t* on {df} *df*.": [
        "{b1} ± {critical_t} × *SE* = {slope} ± {critical_t} × {std_error} = {slope} ± {margin}",
        "{level} CI [{low}, {high}]",
    ],
    "Complete the analysis of variance ({table}).": [
        "*F* = *MSM* / *MSE* = {ms_model} / {ms_error} = {f}, which equals *t*²",
        "*R*² = *SSM* / {Syy} = {ss_model} / {syy} = {r_squared}, which equals *r*²",
    ],
}


def _bracketed(equation: str, shown: dict[str, str]) -> str:
    """Enclose a negative number, or a power of ten, that follows an operator or a root."""

    def enclosed(found: re.Match[str]) -> str:
        number = shown.get(found["name"], "")
        is_compound = number.startswith(apa.MINUS) or "×" in number
        return f"{found['sign']}({{{found['name']}}})" if is_compound else found[0]

    return re.sub(r"(?P<sign>[−×/±] |√)\{(?P<name>\w+)\}", enclosed, equation)


def worked_section(work: WorkedSolution, fit: LeastSquaresFit, names: Names) -> Section:
    summary, (intercept, slope) = fit.summary(), fit.coefficients()
    values: dict[str, Any] = vars(work) | {
        "slope": slope.estimate,
        "intercept": intercept.estimate,
        "std_error": slope.std_error,
        "t": slope.statistic,
        "low": slope.conf_low,
        "high": slope.conf_high,
        "ss_model": summary.ss_model,
        "ss_error": summary.ss_error,
        "sigma": summary.sigma,
        "f": summary.f_statistic,
        "r_squared": summary.r_squared,
    }
    shown = {name: apa.precise(value, _DIGITS) for name, value in values.items()}
    fields: dict[str, Text | str | int] = {
        **_SYMBOLS,
        **shown,
        "n": apa.count(summary.n),
        "df": apa.degrees(summary.df_residual),
        "df_total": apa.degrees(summary.n - 1),
        "p": apa.stat("*p*", apa.p_value(slope.p_value or 0, apa.alpha_of(fit.level))),
        "level": apa.level_percent(fit.level),
        "table": cite("worked_anova"),
    }
    opening = say(
        "Here *x* is {x} and *y* is {y}. Numbers are shown to six significant digits but carried "
        "unrounded, so a hand calculation may differ in the last digits.",
        x=names.variable(fit.model.variables[0]),
        y=names.variable(fit.model.outcome),
    )
    blocks: list[Block] = [Paragraph(opening)]
    for number, (instruction, equations) in enumerate(_STEPS.items(), 1):
        blocks.append(Paragraph(say(f"**Step {number}.** {instruction}", **fields)))
        for equation in equations:
            blocks.append(Paragraph(say(_bracketed(equation, shown), **fields), role="equation"))
    table = Table(
        key="worked_anova",
        title="Analysis of Variance, Worked by Hand",
        headings=(
            Heading("Source"),
            *(Heading(styled(name, "italic")) for name in ("SS", "df", "MS", "F")),
        ),
        rows=(
            Row(("Model", shown["ss_model"], "1", shown["ms_model"], shown["f"])),
            Row(("Error", shown["ss_error"], apa.degrees(summary.df_residual), shown["ms_error"])),
            Row(("Total", shown["syy"], str(summary.n - 1))),
        ),
        note=say("*SS* = sum of squares; *MS* = *SS* / *df*."),
    )
    return Section("Worked Solution", (*blocks, table), key="work")
