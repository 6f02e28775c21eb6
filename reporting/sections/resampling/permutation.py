"""The passage, table and null histograms of a permutation test."""

from collections.abc import Mapping, Sequence

from twicefit.formulas.resampling import Permutation, PermutationRow
from twicefit.reporting.document.blocks import Block, Figure, Heading, Row, Table
from twicefit.reporting.document.plots import Panel, Rule
from twicefit.reporting.document.text import Text, Words, cite, join, say, series
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.standard_errors import theory_name

from . import shared

_TABLE, _FIGURE = "permutation_tests", "permutation"
_METHODS = {
    "outcome": "{arrangements} of {outcome}",
    "freedman-lane": "{arrangements} of the {weighted}residuals from the model without the tested "
    "term, by the Freedman–Lane method",
    "sign-flip": "{arrangements} of the {weighted}residuals under the null hypothesis, taking "
    "the errors to be symmetric",
    "cluster-sign-flip": "{arrangements} of the {weighted}residuals under the null hypothesis, "
    "with one sign for each of the {clusters} clusters of {cluster}",
}


def permutation_blocks(
    result: Permutation, names: Names, *, is_paper: bool = False
) -> tuple[Block, ...]:
    labels, alpha = shared.labels(result.model, names), apa.alpha_of(result.level)
    tested = [row for row in result.rows if row.p_value is not None]
    # A term's own test stands for its columns in the text and the figure.
    covered = _columns_of_tested_terms(result, tested)
    main = [row for row in tested if row.term not in covered]
    if len(main) > shared.MOST_SENTENCES:
        findings = [_overview(main, labels, alpha)]
    else:
        findings = [_finding(result, row, labels[row.term], alpha) for row in main]
    sentences = [
        _method(result, names),
        *findings,
        *_cautions(result, tested, labels, alpha),
        say(
            "{table} sets {each} beside the {theory} one",
            table=cite(_TABLE),
            each="each test" if len(result.rows) > 1 else "this test",
            theory=theory_name(result.errors),
        ),
    ]
    table, figure = _table(result, labels, alpha), _figure(result, main, labels) if main else None
    return shared.passage(sentences, table, figure, key="permutation", is_apart=is_paper)


def _columns_of_tested_terms(result: Permutation, rows: Sequence[PermutationRow]) -> set[str]:
    terms = {row.term for row in rows if row.estimate is None}
    return {column.name for column in result.model.columns if column.term.name in terms}


def _noun(row: PermutationRow) -> str:
    return "sign flip" if "flip" in row.scheme else "permutation"


def _arrangements(row: PermutationRow) -> str:
    if row.exact:
        return f"all {apa.counted(row.count, f'possible {_noun(row)}')}"
    return apa.counted(row.count, f"random {_noun(row)}")


def _method(result: Permutation, names: Names) -> Text:
    first, sample = result.rows[0], result.model.sample
    opening = "Each {kind} test" if len(result.rows) > 1 else "A {kind} test"
    sentence = say(
        f"{opening} used {_METHODS[first.scheme]}{{seed}}.",
        kind=_noun(first).replace(" ", "-"),
        arrangements=_arrangements(first),
        seed="" if first.exact else f" (seed {first.seed})",
        outcome=names.variable(result.model.outcome),
        weighted="weighted " if sample.weights else "",
        clusters=apa.spelled(len(sample.clusters.levels)) if sample.clusters else "",
        cluster=names.variable(sample.clusters) if sample.clusters else "",
    )
    if result.errors.is_classical:
        return sentence
    errors = "CR1" if result.errors.kind == "cr2" else theory_name(result.errors)
    return sentence + f" Every statistic was computed with {errors} standard errors."


def _p(p: float | None, alpha: float) -> str:
    return shared.DASH if p is None else apa.p_value(p, alpha)


def _mc_error(row: PermutationRow) -> str:
    if row.p_value_mc_error is None:
        return shared.DASH
    return apa.proportion(row.p_value_mc_error, 3)


def _symbol(row: PermutationRow) -> str:
    return "t" if row.df == 1 else "F"


def _observed(row: PermutationRow) -> str:
    return shared.DASH if row.statistic is None else apa.fixed(row.statistic)


def _finding(result: Permutation, row: PermutationRow, label: str, alpha: float) -> Text:
    if result.slopes is not None and row.estimate is not None:
        decimals = apa.decimals_for(row.std_error or 0)
        what = say("a slope at least as far from zero as the observed ")
        what += apa.stat("*b*", apa.fixed(row.estimate, decimals))
    else:
        what = say("a *t* at least as far from zero" if row.df == 1 else "an *F* at least as large")
        what += " as the observed " + _observed(row)
    parts = [apa.stat("*p*", _p(row.p_value, alpha))]
    if not row.exact:
        parts.append("Monte Carlo " + apa.stat("*SE*", _mc_error(row)))
    return say(
        "For {label}, {extreme} of them gave {what}, {statistics}.",
        label="the mean" if not result.model.variables else label,
        extreme=apa.spelled(row.extreme_count) if row.extreme_count else "none",
        what=what,
        statistics=join(parts, ", "),
    )


def _is_below(p: float | None, alpha: float) -> bool:
    return p is not None and p < alpha


def _overview(rows: list[PermutationRow], labels: Mapping[str, str], alpha: float) -> Text:
    found = [labels[row.term] for row in rows if _is_below(row.p_value, alpha)]
    if not found:
        verdict = "None of the {count} terms was significant."
    elif len(found) == len(rows):
        verdict = "All {count} terms were significant."
    else:
        verdict = "Of the {count} terms, {number} {was} significant: {found}."
    return say(
        verdict,
        count=apa.spelled(len(rows)),
        number=apa.spelled(len(found)),
        was="was" if len(found) == 1 else "were",
        found=shared.listed(found),
    )


def _cautions(
    result: Permutation, rows: list[PermutationRow], labels: Mapping[str, str], alpha: float
) -> list[Words]:
    first, threshold = result.rows[0], apa.probability(alpha)
    # Flipping every sign gives an arrangement as extreme as the observed one.
    fewest = 2 if "flip" in first.scheme else 1
    least = fewest / first.count if first.exact else 1 / (1 + first.count)
    if least >= alpha:
        template = "With so few {noun}s, *p* cannot fall below {alpha} whatever the data."
        return [say(template, noun=_noun(first), alpha=threshold)]
    differing = [
        labels[row.term]
        for row in rows
        if row.theory_p_value is not None
        and _is_below(row.p_value, alpha) != _is_below(row.theory_p_value, alpha)
    ]
    close = [labels[row.term] for row in rows if row.could_cross_alpha]
    cautions: list[Words] = []
    for found, template in [
        (differing, "At {level}, the decision{which} differed from that of the {theory} test."),
        (close, "In another run, *p*{which} could fall on either side of {alpha}."),
    ]:
        if found:
            cautions.append(
                say(
                    template,
                    which=" for " + shared.listed(found) if len(result.rows) > 1 else "",
                    level=apa.stat("α", threshold),
                    alpha=threshold,
                    theory=theory_name(result.errors),
                )
            )
    return cautions


def _table(result: Permutation, labels: Mapping[str, str], alpha: float) -> Table:
    first, kind = result.rows[0], _noun(result.rows[0])
    theory = apa.capitalized(theory_name(result.errors))
    symbols = series(dict.fromkeys(say(f"*{_symbol(row)}*") for row in result.rows), "or")
    resampled = [Heading("As extreme", kind.capitalize()), Heading(say("*p*"), kind.capitalize())]
    if not first.exact:
        resampled.append(Heading(say("MC *SE*"), kind.capitalize()))
    has_df = not result.errors.has_own_df  # Otherwise the rows' df are not those of its p.
    headings = (
        Heading("Predictor"),
        Heading(symbols),
        *([Heading(say("*df*"), theory, align="center")] if has_df else []),
        Heading(say("*p*"), theory),
        *resampled,
    )
    inner = _columns_of_tested_terms(result, result.rows)
    rows = []
    for row in result.rows:
        degrees = [row.df_error] if row.df == 1 else [row.df, row.df_error]
        cells = (
            apa.capitalized(labels[row.term]),
            _observed(row),
            *([", ".join(map(apa.degrees, degrees))] if has_df else []),
            _p(row.theory_p_value, alpha),
            shared.DASH if row.extreme_count is None else apa.count(row.extreme_count),
            _p(row.p_value, alpha),
            *([] if first.exact else [_mc_error(row)]),
        )
        rows.append(Row(cells, indent=int(row.term in inner)))
    rule = (
        "“As extreme” counts, among {arrangements}, those whose statistic was at least as far from "
        "zero as the observed one; *p* "
    ) + ("is their share." if first.exact else "= (1 + that count) ÷ {total}.")
    note = [
        apa.stat("*N*", apa.count(result.model.sample.n)) + ".",
        say(rule, arrangements=_arrangements(first), total=apa.count(first.count + 1)),
        say("A term with several coefficients has a type II *F* test.") if inner else None,
        shared.conditional_note(result.model).strip(),
        "A dash marks a test that the standard errors cannot support."
        if any(None in (row.p_value, row.theory_p_value) for row in result.rows)
        else None,
        None if first.exact else say("MC *SE* = Monte Carlo standard error of *p*."),
    ]
    return Table(
        key=_TABLE,
        title=apa.title_case(f"{kind.replace(' ', '-')} and {theory} tests"),
        headings=headings,
        rows=tuple(rows),
        note=join(note),
    )


def _figure(result: Permutation, rows: list[PermutationRow], labels: Mapping[str, str]) -> Figure:
    shown, first = rows[: shared.MOST_PANELS], rows[0]
    plot = shared.grid([_panel(result, row, labels[row.term]) for row in shown])
    what = "slope" if result.slopes is not None else "test statistic"
    note = (
        f"Bars count the values of the {what} in {_arrangements(first)}. Dark bars, where there "
        "are any, are at least as far from zero as the observed value, which a solid line marks."
    )
    return Figure(
        key=_FIGURE,
        title=apa.title_case(
            f"null {'distributions' if len(shown) > 1 else 'distribution'} of the {what}"
        ),
        plot=plot,
        alt=f"Histogram of the {what} under the null hypothesis for "
        f"{series(labels[row.term] for row in shown)}, with the extreme values shaded.",
        note=join([note, shared.omissions(plot, first.count, len(rows))]),
    )


def _panel(result: Permutation, row: PermutationRow, label: str) -> Panel:
    if result.slopes is None:
        draws, observed, symbol = result.draws[row.term], row.statistic, _symbol(row)
    else:
        draws, observed, symbol = result.slopes, row.estimate, "Slope"
    assert observed is not None
    return shared.histogram(
        draws,
        (-abs(observed), abs(observed)),
        shade="beyond",
        rules=[Rule(axis="x", at=observed, kind="main", label="Observed")],
        axis=f"{symbol} for {apa.title_case(label)}",
        legend="As Extreme",
    )
