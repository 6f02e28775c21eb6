"""The one table of a mediation: its paths, then the effects that they make up."""

from collections.abc import Iterator, Sequence

from twicefit.formulas.inference.mediation import PathEffect, PathEffectKind
from twicefit.formulas.inference.paths import Path
from twicefit.formulas.inference.predictors import Groups
from twicefit.reporting.document.blocks import Heading, Row, Table
from twicefit.reporting.document.text import Text, Words, join, say, series, styled
from twicefit.reporting.style import apa, notes
from twicefit.reporting.style.prose import the

from .wording import PathWording, shown

_GROUPS: dict[tuple[PathEffectKind, ...], tuple[str, str]] = {
    ("indirect", "total indirect"): ("Indirect effect", "Indirect effects"),
    ("contrast",): ("Contrast", "Contrasts"),
    ("index",): ("Index of moderated mediation", "Indices of moderated mediation"),
    ("difference",): ("Difference in the indirect effect", "Differences in indirect effects"),
    ("total",): ("Total effect", "Total effects"),
}
_NEAR_ZERO = styled("a", "sup")


def path_table(words: PathWording) -> Table:
    direct = (words.source.name, words.found.fit.model.outcome.name)
    paths = sorted(words.found.paths, key=lambda p: (p.source.name, p.target.name) == direct)
    rows = [Row(("Paths",)), *(_path_row(words, path) for path in paths)]
    for kinds, (one, several) in _GROUPS.items():
        if effects := words.effects(*kinds):
            rows += [Row((several if len(effects) > 1 else one,)), *_effect_rows(words, effects)]
    is_close = any(row.could_cross_zero for row in words.mediation.rows.values())
    near = _NEAR_ZERO + " Another set of resamples could put a limit on the other side of zero."
    return Table(
        key="mediation_paths",
        title=apa.title_case(f"paths from {words.predictor} to {words.outcome}"),
        headings=(
            Heading("Path or effect"),
            *(Heading(say(symbol)) for symbol in ("*b*", "*SE*")),
            *notes.limit_headings(words.level),
            *(Heading(say(symbol)) for symbol in (_standard_symbol(words), "*t*", "*df*", "*p*")),
        ),
        rows=tuple(rows),
        note=_note(words),
        specific_notes=(near,) if is_close else (),
    )


def _path_row(words: PathWording, path: Path) -> Row:
    names, row = words.names, path.row
    source, target = names.variable(path.source), names.variable(path.target)
    details = []
    if path.source.name == words.source.name:
        if len(words.parts) > 1:
            source = words.comparison(path.part)
        if path.fit is words.found.fit and not path.is_interaction:
            details.append("direct")
    if path.is_interaction:
        source += f" × {words.moderator}"
        if path.at and isinstance(moderator := path.at.predictor, Groups):
            first = names.level(moderator.variable, moderator.levels[0])
            details.append(f"{words.value(path.at)} vs. {first}")
    elif path.at:
        details.append(words.condition(path.at))
    places = words.decimals[path]
    cells = (
        _label(f"{source} → {target}", details),
        apa.estimate(row, places),
        apa.fixed(row.std_error, places),
        *apa.limits(row, places),
        "" if path.standardized is None else apa.fixed(path.standardized),
        *_test(words, row.statistic, row.df, row.p_value),
    )
    return Row(cells, indent=1)


def _effect_rows(words: PathWording, effects: Sequence[PathEffect]) -> Iterator[Row]:
    for effect in effects:
        row = words.mediation.rows[effect]
        label: Words = _effect_label(words, effect)
        beta = "" if effect.kind == "index" and not effect.at else apa.fixed(row.standardized)
        cells = (
            *shown(row, words.decimals[effect]),
            beta,
            *_test(words, row.statistic, row.df, row.p_value),
        )
        yield Row((label + _NEAR_ZERO if row.could_cross_zero else label, *cells), indent=1)


def _effect_label(words: PathWording, effect: PathEffect) -> str:
    routes = [" → ".join(words.stops(route)) for route in effect.routes]
    if effect.kind == "total":
        subject = f"{words.predictor} → {words.outcome}"
    elif effect.kind == "contrast":
        subject = " minus ".join(f"[{each}]" if " → " in each else each for each in routes)
    else:
        subject = f"through {routes[0]}" if routes else "sum"
    details = [words.comparison(effect.part)] if len(words.parts) > 1 else []
    if effect.at:
        details.append(
            " vs. ".join([words.condition(effect.at[0]), *map(words.value, effect.at[1:])])
        )
    return _label(subject, details)


def _label(subject: str, details: Sequence[str]) -> str:
    return apa.capitalized(f"{subject} ({'; '.join(details)})" if details else subject)


def _test(
    words: PathWording, t: float | None, df: float | None, p: float | None
) -> tuple[str, ...]:
    if t is None or df is None or p is None:
        return ()
    return apa.fixed(t), apa.degrees(df), apa.p_value(p, words.alpha)


def _standard_symbol(words: PathWording) -> str:
    """Elsewhere in a report, a group's β is for one SD of its indicator."""
    return "Std." if isinstance(words.found.predictor, Groups) else "β"


def _note(words: PathWording) -> Text:
    fit, names = words.found.fit, words.names
    explained = series(
        apa.stat("*R*²", apa.proportion(each.summary.r_squared))
        + f" for {names.variable(each.fit.model.outcome)}"
        for each in words.found.equations
    )
    is_groups = isinstance(words.found.predictor, Groups)
    beta = say(_standard_symbol(words) + " = standardized estimate")
    if is_groups:
        beta += say(" (for {x}, the groups’ difference in *SD* units)", x=the(words.predictor))
    summed = ""
    if any(effect.test is None for effect in words.effects("total")):
        summed = "The total effect is the sum of the direct and indirect effects."
    unadjusted = (
        "Contrasts are not adjusted for their number." if len(words.effects("contrast")) > 1 else ""
    )
    compared = ""
    if is_groups and len(words.parts) == 1:
        compared = f"Paths from {words.predictor} are {words.compared(words.parts[0])}."
    resampled = say(
        "Rows with no *t* have the *SE* and percentile interval of {count} bootstrap resamples.",
        count=apa.count(words.mediation.count - words.mediation.lost_rank),
    )
    return join(
        [
            apa.stat("*N*", apa.count(fit.model.sample.n)) + ".",
            explained + ".",
            compared,
            notes.scale_note([each.fit.model for each in words.found.equations], names),
            words.covariates(),
            words.probes(),
            notes.errors_note(
                fit.errors, fit.model, names, is_perfect=False, but=words.other_errors()
            ),
            resampled,
            summed,
            unadjusted,
            notes.limits_note(say("*b* = unstandardized estimate"), beta),
        ]
    )
