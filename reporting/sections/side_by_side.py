"""Several models in one table, a column each."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from twicefit.formulas.findings.withheld import Withholding
from twicefit.formulas.fit.answers import Estimate, Summary
from twicefit.formulas.fit.derivations import Size
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.inference.effects import Effect
from twicefit.formulas.inference.means import Adjustment
from twicefit.formulas.model.records import DesignColumn, Model, Term
from twicefit.formulas.sample.variables import FactorVariable
from twicefit.reporting.document.blocks import Heading, Row, Table
from twicefit.reporting.document.text import Text, Words, join, say, series
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names, merged
from twicefit.reporting.style.notes import scale_note
from twicefit.reporting.style.standard_errors import short_name
from twicefit.reporting.style.stars import stars, stars_key

from .overview_tables import outcome_heading
from .panel import groups_name
from .results.tables.coefficients import coefficient_label, display_place, per_increment

_MOST_IN_TITLE = 3
_SHARES = {
    "r_squared": "*R*²",
    "adj_r_squared": "Adjusted *R*²",
    "within_r_squared": "Within *R*²",
    "nagelkerke_r_squared": "Nagelkerke *R*²",
    "mcfadden_r_squared": "McFadden *R*²",
    "auc": "AUC",
}
"""By the fields of a fit's summary. A model whose summary lacks one leaves that row blank."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Compared:
    """One column of the table."""

    heading: str
    fit: Inference
    coefficients: Mapping[DesignColumn, Estimate]
    odds_ratios: Mapping[str, Size]
    summary: Summary
    withheld: Mapping[DesignColumn, Withholding]
    names: Names
    scaled_ratios: Mapping[str, Effect] = field(default_factory=dict)
    """The odds ratios that the text gives for another step than one unit."""
    adjustment: Adjustment | None = None
    """Of the pairwise comparisons in the text, where one disagrees with this column."""
    share_decimals: int = 3
    """Of *R*² and the like, which a chapter's table rounds as its text does."""

    @property
    def is_logistic(self) -> bool:
        return self.fit.model.family == "binomial"


@dataclass(frozen=True, kw_only=True)
class Display:
    uncertainty: Literal["se", "ci"] = "se"
    stars: bool = False
    odds_ratios: bool = False
    """For logistic models, in place of log odds. They take intervals."""
    controls: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Sets of terms or columns that get a row of "Yes" and "No" in place of their coefficients."""
    title: str | None = None


def is_in(term: Term, controls: Sequence[str]) -> bool:
    """A control is named as a term, or by the columns that the term is made of."""
    columns = {name for variable in term.variables for name in variable.sources}
    return bool(columns) and (term.name in controls or columns <= set(controls))


def side_by_side_table(models: Sequence[Compared], display: Display, key: str) -> Table:
    names = merged([each.names for each in models])
    outcomes = [outcome_heading(each.fit.model.outcome, each.names) for each in models]
    has_several = len(set(outcomes)) > 1
    headings = (
        Heading(each.heading, outcome if has_several else None)
        for each, outcome in zip(models, outcomes, strict=True)
    )
    described = [
        *_inclusion_rows(models, display, names),
        *_method_rows(models),
        *_fit_rows(models),
    ]
    return Table(
        key=key,
        title=display.title or title_of([(each.fit.model, each.names) for each in models]),
        headings=(Heading("Predictor"), *headings),
        rows=(
            *_coefficient_rows(models, display, names),
            *(Row(row.cells, has_rule=row is described[0], is_centred=True) for row in described),
        ),
        note=_note(models, display),
        specific_notes=(stars_key(),) if display.stars else (),
    )


def title_of(models: Sequence[tuple[Model, Names]]) -> str:
    outcomes = list(dict.fromkeys(_outcome(*each) for each in models))
    is_long = len(outcomes) > _MOST_IN_TITLE
    subject = apa.counted(len(outcomes), "outcome") if is_long else series(outcomes)
    kind = "logistic regression" if all(m.family == "binomial" for m, _ in models) else "regression"
    return apa.title_case(f"{kind} models of {subject}")


def _outcome(model: Model, names: Names) -> str:
    outcome = model.outcome
    if names.event_level(outcome):
        return names.event_and_state(outcome)[0]
    return names.variable(outcome)


def _coefficient_rows(models: Sequence[Compared], display: Display, names: Names) -> Iterator[Row]:
    shown = [_shown(each, models, display) for each in models]
    places = _decimals(models, shown)
    terms: dict[Hashable, dict[Hashable, DesignColumn]] = {}
    for column in (column for each in shown for column in each.values()):
        term = frozenset(variable.name for variable in column.term.variables)
        terms.setdefault(term, {}).setdefault(_meaning(column), column)
    for _, columns in sorted(terms.items(), key=lambda item: bool(item[0])):
        for meaning, column in columns.items():
            holders = [each for each, own in zip(models, shown, strict=True) if meaning in own]
            per = _shared_increment(holders, column) if display.odds_ratios else Text()
            cells = [
                _cells(model, own[meaning], places, display, is_scaled=bool(per))
                if meaning in own
                else ("", "")
                for model, own in zip(models, shown, strict=True)
            ]
            yield Row((coefficient_label(names, column) + per, *(above for above, _ in cells)))
            if any(below for _, below in cells):
                yield Row(("", *(below for _, below in cells)))


def _shared_increment(models: Sequence[Compared], column: DesignColumn) -> Text:
    """A row's odds ratios are for one unit, unless all its models tell them for one other step."""
    scaled = [each.scaled_ratios.get(column.name) for each in models]
    endings = [per_increment(each) if each else Text() for each in scaled]
    return endings[0] if len(set(map(str, endings))) == 1 else Text()


def _shown(
    model: Compared, models: Sequence[Compared], display: Display
) -> dict[Hashable, DesignColumn]:
    """Return the columns that get a row, dropped ones too, by what their coefficients mean."""
    fixed = _fixed_effects(model, models)
    order = {term: place for place, term in enumerate(model.fit.model.terms)}
    # Beside fixed effects an intercept is one group's, and its exponential is odds, not a ratio.
    has_intercept = not (fixed or (model.is_logistic and display.odds_ratios))
    columns = [
        column
        for column in model.fit.model.columns
        if column.term not in fixed
        and (column.term.variables or has_intercept)
        and not any(is_in(column.term, each) for each in display.controls.values())
    ]
    columns.sort(key=lambda column: (order[column.term], display_place(column)))
    return {_meaning(column): column for column in columns}


def _meaning(column: DesignColumn) -> Hashable:
    """`a:b` and `b:a` share a row, but a level's contrasts with two references do not."""
    term = column.term
    return frozenset(
        (variable.name, variable.levels[part], None if is_full else variable.levels[0])
        if isinstance(variable, FactorVariable)
        else (variable.name, part)
        for variable, part, is_full in zip(
            term.variables, column.parts, term.every_level, strict=True
        )
    )


def _decimals(
    models: Sequence[Compared], shown: Sequence[Mapping[Hashable, DesignColumn]]
) -> dict[Estimate, int]:
    """An outcome's estimates share a precision as far as their sizes allow, and always in a row."""
    by_outcome: dict[str, list[tuple[Hashable, Estimate]]] = {}
    for model, columns in zip(models, shown, strict=True):
        by_outcome.setdefault(model.fit.model.outcome.name, []).extend(
            (meaning, model.coefficients[column])
            for meaning, column in columns.items()
            if _has_estimate(model, column)
        )
    found: dict[Estimate, int] = {}
    for entries in by_outcome.values():
        by_row: dict[Hashable, int] = {}
        shared = apa.column_decimals([row for _, row in entries])
        for (meaning, _), places in zip(entries, shared, strict=True):
            by_row[meaning] = max(places, by_row.get(meaning, 0))
        found |= {row: by_row[meaning] for meaning, row in entries}
    return found


def _has_estimate(model: Compared, column: DesignColumn) -> bool:
    return column in model.coefficients and column not in model.withheld


def _cells(
    model: Compared,
    column: DesignColumn,
    places: Mapping[Estimate, int],
    display: Display,
    *,
    is_scaled: bool,
) -> tuple[Words, Words]:
    if not _has_estimate(model, column):
        return "—", ""
    row = model.coefficients[column]
    marks = stars(row.p_value) if display.stars else ""
    if is_scaled:
        return _ratio_cells(model.scaled_ratios[row.term].size, marks)
    if model.is_logistic and display.odds_ratios:
        return _ratio_cells(model.odds_ratios.get(row.term), marks)
    estimate = apa.fixed(row.estimate, places[row]) + marks
    if row.p_value is None:
        return estimate, ""
    if display.uncertainty == "ci":
        return estimate, apa.brackets(*apa.limits(row, places[row]))
    return estimate, f"({apa.fixed(row.std_error, places[row])})"


def _ratio_cells(ratio: Size | None, marks: str) -> tuple[Words, Words]:
    if ratio is None or ratio.low is None or ratio.high is None:
        return "—", ""
    places = apa.ratio_decimals(ratio)
    value, low, high = (apa.nonzero(end, places) for end in (ratio.value, ratio.low, ratio.high))
    return value + marks, apa.brackets(low, high)


def _fixed_effects(model: Compared, models: Sequence[Compared]) -> list[Term]:
    """Return the factors among a model's terms that stand for fixed effects.

    In this model or another, their levels are the clusters, too many to list, or absorbed.
    """
    groupings = {factor.sources for each in models for factor in each.fit.model.absorbed_factors}
    for each in models:
        left_out = (c.term for c, why in each.withheld.items() if why in ("cluster", "many"))
        groupings |= set(map(_sources, left_out))
    return [
        term
        for term in model.fit.model.terms
        if _sources(term) in groupings
        and any(isinstance(variable, FactorVariable) for variable in term.variables)
    ]


def _sources(term: Term) -> tuple[str, ...]:
    return tuple(name for variable in term.variables for name in variable.sources)


def _inclusion_rows(models: Sequence[Compared], display: Display, names: Names) -> Iterator[Row]:
    for label, controls in display.controls.items():
        held = [set(_control_names(each, controls)) for each in models]
        every = set().union(*held)
        answers = ("Yes" if own == every else "Some" if own else "No" for own in held)
        yield Row((apa.capitalized(label), *answers))
    effects = [_effect_names(each, models, names) for each in models]
    for name in dict.fromkeys(name for own in effects for name in own):
        answers = ("Yes" if name in own else "No" for own in effects)
        yield Row((f"{apa.capitalized(name)} fixed effects", *answers))


def _effect_names(model: Compared, models: Sequence[Compared], names: Names) -> list[str]:
    absorbed = [groups_name(each, names) for each in model.fit.model.absorbed_factors]
    return [*absorbed, *map(names.term, _fixed_effects(model, models))]


def _control_names(model: Compared, controls: Sequence[str]) -> list[str]:
    return [model.names.term(term) for term in model.fit.model.terms if is_in(term, controls)]


def _method_rows(models: Sequence[Compared]) -> Iterator[Row]:
    def row(label: str, cell: Callable[[Compared], Words]) -> Iterator[Row]:
        if any(cells := list(map(cell, models))):
            yield Row((say(label), *cells))

    if len({each.is_logistic for each in models}) > 1:
        yield from row("Regression", lambda each: "Logistic" if each.is_logistic else "Linear")
    yield from row("Weights", _weights)
    yield from row("Standard errors", _errors)
    yield from row("Clustered by", _clusterings)
    yield from row("Clusters", _cluster_counts)


def _weights(model: Compared) -> str:
    weights = model.fit.model.sample.weights
    return apa.capitalized(model.names.variable(weights)) if weights else ""


def _errors(model: Compared) -> str:
    errors = model.fit.errors
    if model.is_logistic and errors.is_classical:
        return "Model-based"
    if errors.kind == "hac":
        return f"{short_name(errors)}, {apa.counted(errors.lags, 'lag')}"
    return errors.kind.upper() if errors.is_clustered else apa.capitalized(short_name(errors))


def _clusterings(model: Compared) -> str:
    ways = model.fit.model.sample.clusterings
    return apa.capitalized(" and ".join(map(model.names.variable, ways)))


def _cluster_counts(model: Compared) -> str:
    return " and ".join(apa.count(len(way.levels)) for way in model.fit.model.sample.clusterings)


def _fit_rows(models: Sequence[Compared]) -> Iterator[Row]:
    yield Row((say("*N*"), *(apa.count(each.fit.model.sample.n) for each in models)))
    events = [getattr(each.summary, "n_events", None) for each in models]
    if any(events):
        yield Row(("Events", *(apa.count(n) if n else "" for n in events)))
    for name, label in _SHARES.items():
        shares = [getattr(each.summary, name, None) for each in models]
        if any(share is not None for share in shares):
            places = apa.usual_decimals(max(each.share_decimals for each in models))
            yield Row(
                (say(label), *("" if s is None else apa.proportion(s, places) for s in shares))
            )


def _is_uncentred(model: Compared) -> bool:
    return not (model.fit.model.has_intercept or model.fit.model.absorbed or model.is_logistic)


def _note(models: Sequence[Compared], display: Display) -> Text:
    spread = "standard errors in parentheses"
    if display.uncertainty == "ci":
        levels = dict.fromkeys(apa.level_percent(each.fit.level) for each in models)
        spread = f"{series(levels)} confidence intervals in brackets"
    entries, logistic = "unstandardized coefficients", "log odds"
    if display.odds_ratios:
        logistic = "odds ratios"
    if all(each.is_logistic for each in models):
        entries = logistic
    elif any(each.is_logistic for each in models):
        entries += f" ({logistic} for logistic models)"
    parts: list[Words] = [f"Entries are {entries}, with {spread}."]
    names = merged([each.names for each in models])
    parts.append(scale_note([each.fit.model for each in models], names))
    if methods := sorted({f"{each.adjustment.title()}’s" for each in models if each.adjustment}):
        parts.append(
            "They are not adjusted for multiple comparisons, so a difference between groups can be "
            "significant here but not after " + series(methods, "or") + " adjustment in the text."
        )
    for label, controls in display.controls.items():
        members = dict.fromkeys(name for each in models for name in _control_names(each, controls))
        parts.append(f"{apa.capitalized(label)}: " + series(members) + ".")
    shown = [(each, column) for each in models for column in _shown(each, models, display).values()]
    if any(len(column.term.variables) > 1 for _, column in shown):
        parts.append(
            "The coefficient of a term that is part of an interaction applies only when the other "
            "variables in that interaction are 0 or at their reference levels."
        )
    if not all(_has_estimate(each, column) for each, column in shown):
        parts.append("A dash marks a coefficient that the model does not determine.")
    if exact := [each.heading for each in models if each.fit.is_perfect]:
        parts.append("The fit is exact for " + series(exact) + ", which leaves no uncertainty.")
    if uncentred := [each.heading for each in models if _is_uncentred(each)]:
        template = "For {models}, with no intercept, *R*² is uncentered."
        parts.append(say(template, models=series(uncentred)))
    kinds = {each.fit.errors.kind for each in models}
    auc = "AUC = area under the receiver operating characteristic curve"
    terms = [auc] if any(each.is_logistic for each in models) else []
    if robust := sorted(kind.upper() for kind in kinds if kind.startswith("hc")):
        terms.append(f"{series(robust)} = heteroscedasticity-consistent")
    if clustered := sorted(kind.upper() for kind in kinds if kind.startswith("cr")):
        terms.append(f"{series(clustered)} = cluster-robust")
    return join([*parts, "; ".join(terms) + "." if terms else None])
