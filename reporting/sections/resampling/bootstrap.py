"""The passage, table and histograms of a bootstrap."""

from collections.abc import Mapping
from typing import Literal

from twicefit.formulas.model.records import INTERCEPT
from twicefit.formulas.resampling import Bootstrap, BootstrapRow
from twicefit.formulas.resampling.scope import n_cases
from twicefit.reporting.document.blocks import Block, Figure, Heading, Row, Table
from twicefit.reporting.document.plots import Panel, Rule
from twicefit.reporting.document.text import Text, Words, cite, join, say, series
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.notes import limits_note, scale_note
from twicefit.reporting.style.standard_errors import theory_name

from . import shared

_TABLE, _FIGURE = "bootstrap_intervals", "bootstrap"
_FEW_CASES = 50
"""Below this many rows or clusters, bootstrap intervals are noticeably too narrow."""


def bootstrap_blocks(
    result: Bootstrap, names: Names, *, is_paper: bool = False
) -> tuple[Block, ...]:
    labels = shared.labels(result.model, names)
    moving = [row for row in result.rows if row.conf_low is not None]
    main = [row for row in moving if row.term != INTERCEPT] or moving
    if len(main) > shared.MOST_SENTENCES:
        findings = [_overview(result, main, labels)]
    else:
        findings = [_finding(result, row, labels[row.term]) for row in main]
    sentences = [
        _method(result, names),
        *findings,
        *_cautions(result, main, labels),
        cite(_TABLE) + " compares the methods",
    ]
    table, figure = _table(result, labels, names), _figure(result, main, labels) if main else None
    return shared.passage(sentences, table, figure, key="bootstrap", is_apart=is_paper)


def _method(result: Bootstrap, names: Names) -> Words:
    first, sample = result.rows[0], result.model.sample
    if sample.clusters:
        number, name = apa.spelled(len(sample.clusters.levels)), names.variable(sample.clusters)
        cases = f"{number} whole clusters (one per {name})"
    else:
        cases = f"{apa.spelled(sample.n)} {names.cases}"
    sentence = (
        f"A bootstrap drew {apa.count(first.count)} resamples of the {cases}"
        f"{', with their weights' if sample.weights else ''} (seed {first.seed})."
    )
    if first.lost_rank:
        sentence += (
            f" Of these, {apa.spelled(first.lost_rank)} could not estimate every coefficient and "
            f"{'was' if first.lost_rank == 1 else 'were'} left out."
        )
    return sentence


def _decimals(row: BootstrapRow) -> int:
    """Keep the precision of the coefficient table, so that the two can be compared."""
    return apa.decimals_for(row.theory_std_error or row.std_error or row.estimate)


def _shown(row: BootstrapRow, *limits: float | None) -> list[str]:
    return [shared.DASH if each is None else apa.nonzero(each, _decimals(row)) for each in limits]


def _finding(result: Bootstrap, row: BootstrapRow, label: str) -> Text:
    ours = _shown(row, row.conf_low, row.conf_high)
    theirs = _shown(row, row.theory_conf_low, row.theory_conf_high)
    if row.theory_conf_low is None:
        comparison = ""
    elif ours == theirs:
        comparison = ", the same at this precision as the {theory} interval"
    else:
        comparison = ", compared with the {theory} interval of {theirs}"
    return say(
        "For {label}, the bootstrap standard error was {error} and the {level} percentile "
        "interval was {ours}" + comparison + ".",
        label=label if result.model.variables else "the mean",
        error=apa.nonzero(row.std_error, _decimals(row)),
        level=apa.level_percent(result.level),
        ours=apa.brackets(*ours),
        theory=theory_name(result.errors),
        theirs=apa.brackets(*theirs),
    )


def _excludes_zero(low: float | None, high: float | None) -> bool:
    return low is not None and high is not None and (low > 0 or high < 0)


def _overview(result: Bootstrap, rows: list[BootstrapRow], labels: Mapping[str, str]) -> Text:
    found = [labels[row.term] for row in rows if _excludes_zero(row.conf_low, row.conf_high)]
    number = "none of the" if not found else f"{apa.spelled(len(found))} of the"
    return say(
        "The {level} percentile interval excluded zero for {number} {count} coefficients{aside}"
        + (": {found}." if 0 < len(found) < len(rows) else "."),
        level=apa.level_percent(result.level),
        number="all" if len(found) == len(rows) else number,
        count=apa.spelled(len(rows)),
        aside=" other than the intercept" if result.rows[0].term == INTERCEPT else "",
        found=shared.listed(found),
    )


def _cautions(result: Bootstrap, rows: list[BootstrapRow], labels: Mapping[str, str]) -> list[Text]:
    differing = [
        labels[row.term]
        for row in rows
        if row.theory_conf_low is not None
        and _excludes_zero(row.conf_low, row.conf_high)
        != _excludes_zero(row.theory_conf_low, row.theory_conf_high)
    ]
    close = [labels[row.term] for row in rows if row.could_cross_zero]
    cautions = [
        say(
            template,
            which=" for " + shared.listed(found) if len(rows) > 1 else "",
            theory=theory_name(result.errors),
        )
        for found, template in [
            (differing, "Only one of the percentile and {theory} intervals{which} excluded zero."),
            (close, "In another run, a limit{which} could fall on either side of zero."),
        ]
        if found
    ]
    sample = result.model.sample
    if n_cases(sample) < _FEW_CASES:
        template = "With so few {cases}, bootstrap intervals tend to be too narrow."
        cautions.append(say(template, cases="clusters" if sample.clusters else "cases"))
    return cautions


def _limit_row(row: BootstrapRow, end: Literal["low", "high"]) -> list[Words]:
    kinds = ("theory_conf", "conf", "normal", "bca")
    limits = _shown(row, *(getattr(row, f"{kind}_{end}") for kind in kinds))
    error = getattr(row, f"conf_{end}_mc_error")
    noise = shared.DASH if error is None else apa.significant_digits(error, 1)
    return [say("*LL*" if end == "low" else "*UL*"), *limits, noise]


def _table(result: Bootstrap, labels: Mapping[str, str], names: Names) -> Table:
    """Set the upper limits under the lower ones, so that four intervals fit across a page."""
    first, theory = result.rows[0], apa.capitalized(theory_name(result.errors))
    spanner = f"{apa.level_percent(result.level)} CI"
    headings = [Heading("Predictor"), Heading(say("*b* (*SE*)")), Heading("Limit", align="center")]
    headings += [
        Heading(say(each), spanner) for each in (theory, "Percentile", "*SE* method", "BCa")
    ]
    rows = []
    for row in result.rows:
        name, estimate = apa.capitalized(labels[row.term]), apa.fixed(row.estimate, _decimals(row))
        rows.append(Row((name, estimate, *_limit_row(row, "low"))))
        error = f"({apa.nonzero(row.std_error, _decimals(row))})"
        rows.append(Row(("", error, *_limit_row(row, "high")), indent=1))
    note = say(
        "{n} All but the {theory} limits rest on {count} resamples. {conditional}{dash}*b* = "
        "unstandardized coefficient; *SE* = bootstrap standard error, in parentheses; *SE* method "
        "= *b* ± *z* × *SE*; BCa = bias-corrected and accelerated; MC *SE* = Monte Carlo standard "
        "error of the percentile limit; {limits}",
        limits=limits_note(),
        n=join(
            [
                apa.stat("*N*", apa.count(result.model.sample.n)) + ".",
                scale_note([result.model], names),
            ]
        ),
        theory=theory_name(result.errors),
        count=apa.count(first.count - first.lost_rank),
        conditional=shared.conditional_note(result.model),
        dash="A dash marks a limit that lies beyond the resamples or does not exist. "
        if any(shared.DASH in row.cells for row in rows)
        else "",
    )
    return Table(
        key=_TABLE,
        title="Bootstrap Confidence Intervals for the Coefficients",
        headings=(*headings, Heading(say("MC *SE*"))),
        rows=tuple(rows),
        note=note,
    )


def _figure(result: Bootstrap, rows: list[BootstrapRow], labels: Mapping[str, str]) -> Figure:
    shown, level = rows[: shared.MOST_PANELS], apa.level_percent(result.level)
    plot = shared.grid([_panel(result, row, labels[row.term]) for row in shown])
    usable = rows[0].count - rows[0].lost_rank
    note = (
        f"Bars count the estimates in {apa.count(usable)} resamples. Dark bars span the {level} "
        f"percentile interval, and dashed lines mark the {theory_name(result.errors)} one."
    )
    return Figure(
        key=_FIGURE,
        title="Bootstrap Distribution" + ("s of the Coefficients" if len(shown) > 1 else ""),
        plot=plot,
        alt=f"Histogram of the bootstrap estimates for {series(labels[r.term] for r in shown)}, "
        f"with the middle {level} shaded.",
        note=join([note, shared.omissions(plot, usable, len(rows))]),
    )


def _panel(result: Bootstrap, row: BootstrapRow, label: str) -> Panel:
    assert row.conf_low is not None
    assert row.conf_high is not None
    draws, theory = result.draws[row.term], (row.theory_conf_low, row.theory_conf_high)
    name = f"{apa.title_case(theory_name(result.errors))} Limits"
    rules = [
        Rule(axis="x", at=limit, kind="dashed", label=legend)
        for limit, legend in zip(theory, (name, None), strict=True)
        if limit is not None
    ]
    return shared.histogram(
        draws,
        (row.conf_low, row.conf_high),
        shade="within",
        rules=rules,
        axis=f"b for {apa.title_case(label)}",
        legend=f"Middle {apa.level_percent(result.level)}",
    )
