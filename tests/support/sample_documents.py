"""Invented documents that exercise every block, layer and awkward label."""

import numpy as np

from twicefit.reporting.document.assembly import assemble
from twicefit.reporting.document.blocks import (
    Bullets,
    Code,
    Figure,
    Heading,
    Paragraph,
    Row,
    Section,
    Table,
    Verdict,
)
from twicefit.reporting.document.plots import (
    Axis,
    Band,
    Bars,
    Intervals,
    Line,
    Panel,
    Plot,
    Points,
    Rule,
    Tags,
)
from twicefit.reporting.document.text import cite, say, styled
from twicefit.reporting.style import apa

HOSTILE = (
    "income<median & <b>bold</b> &amp;",
    '<img src="x.png"><script>alert(1)</script>',
    "$10 to $20",
    "tier $$",
    "_ctl_ *star* **two** `tick` ~a~ ^b^ ~~c~~",
    "[bold red]x[/] [a](b) ![c](d) [Results] [^1] @cite :smile:",
    r"50% #1 {a} \input{x} a|b \\ c",
    '1. it\'s "so" -- a --- b... ,, << >> !` ?`',
    "- item",
    "# head",
    "(a) b",
    "[1] *",
)
SYMBOLS = (
    "− × ² ³ 10⁻⁶ β Δ χ η ρ α σ δ λ μ ŷ x̄ ȳ √ Σ ± ≤ ≥ ∞ · – — ÷ ≈ ≠ ’ “q” é ñ ß ř ° µ € b₁ → ᵃ"
)


def coefficient_table():
    rows = (
        Row(("Intercept", "29.73", "3.43", "22.95", "36.52", "", "8.68", "< .001")),
        Row(("Age (years)", "−0.015", "0.040", "−0.094", "0.064", "−0.03", "−0.38", ".705")),
        Row(("Income", "1,234.5", "210.0", "818.6", "1,650.4", "0.47", "5.88", "< .001")),
        Row(("Shift" + styled("a", "sup"),)),
        Row(("Night", "0.83", "0.75", "−0.65", "2.32", "0.10", "1.11", ".268"), indent=1),
        Row(("Rotating", "−1.68", "0.85", "−3.36", "−0.003", "−0.37", "−1.98", ".0496"), indent=1),
    )
    headings = (
        *map(Heading, ("Predictor", say("*b*"), say("*SE*"))),
        *(Heading(say(limit), spanner="95% CI") for limit in ("*LL*", "*UL*")),
        *map(Heading, ("β", say("*t*(116)"), say("*p*"))),
    )
    return Table(
        key="coefficients",
        title="Regression of Stress on Age, Income, and Shift",
        headings=headings,
        rows=rows,
        note=say("*N* = 120. CI = confidence interval; *LL* = lower limit; *UL* = upper limit."),
        specific_notes=(styled("a", "sup") + " Day shift is the reference.",),
    )


def long_table(count=60):
    rows = (Row((f"School {i}", apa.fixed(i * 7.31 - 90), str(i * 3))) for i in range(count))
    headings = tuple(map(Heading, ("School", say("*M*"), say("*n*"))))
    return Table(
        key="long", title="Means by School", headings=headings, rows=tuple(rows), note="Invented."
    )


def correlation_table(count=14):
    def cell(i, j):
        return "—" if i == j else apa.bounded(np.sin(i * 3 + j) * 0.7) + "*" * ((i + j) % 4)

    rows = (
        Row((f"{i + 1}. Perceived support, scale {i + 1}", *(cell(i, j) for j in range(i + 1))))
        for i in range(count)
    )
    headings = (Heading("Variable"), *(Heading(str(j + 1)) for j in range(count)))
    return Table(
        key="correlations",
        title="Correlations Among the Scales",
        headings=headings,
        rows=tuple(rows),
        specific_notes=("*" + say("*p* < .05."),),
    )


def scatter(n=300, seed=0, x_label="Sleep (Hours)", *, labelled=True):
    random = np.random.default_rng(seed)
    x = random.normal(7, 1, n)
    y = 30 - 1.7 * x + random.normal(0, 3, n)
    grid = np.linspace(x.min(), x.max(), 50)
    fit, half = 30 - 1.7 * grid, 0.4 + 0.15 * (grid - 7) ** 2
    top = np.argpartition(y, -3)[-3:]
    layers = (
        Points(x=x, y=y),
        Band(x=grid, low=fit - half, high=fit + half, label="95% CI" if labelled else None),
        Line(x=grid, y=fit, label="Fitted Line" if labelled else None),
        Tags(x=x[top], y=y[top], texts=tuple(str(row + 2) for row in top)),
    )
    return Panel(x=Axis(label=x_label), y=Axis(label="Stress"), layers=layers)


def categories(names, *, horizontal=True):
    at = np.arange(len(names), dtype=float)
    middle = np.sin(at + 1)
    bars = Intervals(
        positions=at, estimates=middle, low=middle - 0.4, high=middle + 0.4, horizontal=horizontal
    )
    axes = Axis(label="Estimate"), Axis(label="Predictor", categories=tuple(names))
    x, y = axes if horizontal else axes[::-1]
    return Panel(x=x, y=y, layers=(bars, Rule(axis="x" if horizontal else "y", at=0)))


def every_layer():
    t = np.linspace(-4, 4, 200)
    curve, tail = np.exp(-t * t / 2) * 0.4, t > 1.7
    null = (
        Line(x=t, y=curve, label="Null"),
        Line(x=t + 2, y=curve, series=1, label="Alternative"),
        Band(x=t[tail], low=0 * t[tail], high=curve[tail], kind="strong", label="α"),
        Band(
            x=t[t > -0.3] + 2,
            low=0 * t[t > -0.3],
            high=curve[t > -0.3],
            kind="hatched",
            series=1,
            label="Power",
        ),
        Rule(axis="x", at=1.7, kind="dashed", label="Critical Value"),
    )
    counts = np.round(curve[::10] * 5000)
    edges = np.linspace(-4e-5, 4e-5, 21)
    bars = (
        Bars(edges=edges, heights=counts),
        Bars(edges=edges[15:], heights=counts[15:], kind="strong"),
    )
    days = np.linspace(18000, 19200, 40)
    groups = tuple(
        layer
        for series, name in enumerate(("_ctl", "$10 to $20", "tier $$"))
        for layer in (
            Points(x=days, y=1e6 * (series + 3 + np.sin(days)), series=series, label=name),
            Line(x=days, y=1e6 * (series + 3) + 0 * days, series=series, label=name),
        )
    )
    panels = (
        Panel(x=Axis(label="t"), y=Axis(label="Density"), layers=null),
        Panel(x=Axis(label="Slope"), y=Axis(label="Count"), layers=bars),
        Panel(
            x=Axis(label="Day", is_date=True),
            y=Axis(label="Sales ($)"),
            layers=groups,
            legend_title="Plan",
        ),
        categories(("Tenure track", "Teaching faculty only", "Tenured"), horizontal=False),
    )
    return Plot(panels=panels, columns=2)


def figure(key, *panels, columns=1):
    plot = Plot(panels=panels, columns=columns)
    return Figure(
        key=key,
        title="Stress by Sleep",
        plot=plot,
        alt="Stress falls with sleep.",
        note="The band is a 95% CI.",
    )


def results():
    statistics = [
        apa.stat("*b*", "−1.68"),
        apa.interval("−2.46", "−0.91", 0.95),
        apa.stat("*t*(116)", "−4.31"),
        apa.stat("*p*", "< .001"),
        apa.stat("Δ*R*²", ".15"),
    ]
    text = say(
        "Each additional hour of sleep was associated with a lower mean stress score, "
        "{b}, {ci}, {t}, {p}, {r} (see {table}).",
        **dict(zip(("b", "ci", "t", "p", "r"), statistics, strict=True)),
        table=cite("coefficients"),
    )
    return Paragraph(text, key="finding")


def report(*extra, brief=None):
    checks = (
        Paragraph("Look for a curve in the residuals.", role="aside"),
        Verdict(
            "Linearity",
            "problem",
            "bad",
            "The residuals curve. Add " + styled("I(x^2)", "code") + ".",
            key="linearity",
        ),
        Paragraph("[Say how the sample size was chosen.]", role="prompt"),
        Bullets(("First point", say("Second, with *italics*"))),
        Code('twicefit report stress.csv "stress ~ age + sleep" --level 0.95'),
        Paragraph(
            say("Author, A. (2020). An invented title. *Journal of Examples*, *1*, 1–9."),
            role="reference",
        ),
    )
    equation = Paragraph(say("*ŷ* = 29.73 − 1.68 × sleep"), role="equation")
    blocks = (
        Section("Results", (results(), equation, coefficient_table()), key="results"),
        Section("Checks", (Section("Linearity", checks), *extra)),
    )
    return assemble(
        "Stress and Sleep", blocks, subtitle=styled("stress ~ sleep", "code"), brief=brief
    )


def labelled(labels):
    """Return blocks that have each label in every place where a user's text can go."""
    rows = tuple(Row((label, "1.00")) for label in labels)
    headings = (Heading("Label"), Heading(labels[0], spanner=labels[-1]))
    return (
        *(Paragraph(label) for label in labels),
        *(
            Paragraph("In" + styled(label, "italic") + "and " + styled(label, "code"))
            for label in labels
        ),
        Section(labels[0], (Bullets(tuple(labels)), Code("\n".join(labels)))),
        Table(key="labels", title=labels[-1], headings=headings, rows=rows, note=labels[0]),
    )
