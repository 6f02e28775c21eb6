"""What a finding's figure shows: its axis, series and panels, and when it would be too crowded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod

from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.fit.protocols import Inference, is_logistic
from twicefit.formulas.inference.predictors import Groups, Quantity, Setting, settings_of
from twicefit.formulas.inference.topics import Topic
from twicefit.formulas.inference.traces import Trace, cell_traces, trace
from twicefit.formulas.model.records import Term

_MOST_SERIES = 6
_MOST_PANELS = 4
_MOST_CATEGORIES = 30


@dataclass(frozen=True, kw_only=True, eq=False)
class View:
    along: Groups | Quantity
    traces: tuple[Trace, ...]
    has_others: bool
    """The model has predictors that the figure does not show."""
    cases_are_adjusted: bool
    """The cases are partial residuals: each residual added to the line."""
    is_featured: bool = False
    """It belongs in the paper, and not only in the Appendix."""
    has_separate_slopes: bool = False
    """It shows the model in which each group has its own slope."""
    without: tuple[Term, ...] = ()
    """Terms that were left out because they leave no mean estimable. The bands then do not hold."""


def view(
    fit: Inference, topic: Topic, focal: Groups | Quantity, *, has_others: bool
) -> View | None:
    """Return None where a figure would be too crowded, or the model has no means to draw."""
    if not topic.is_separable or (isinstance(focal, Quantity) and not focal.is_column):
        return None
    along, *others = sorted(topic.parts, key=lambda part: _axis_precedence(part, focal))
    series: Sequence[Setting | None] = settings_of(others[0]) if others else [None]
    choices = [settings_of(other) for other in others[1:]]
    if len(series) > _MOST_SERIES or prod(map(len, choices)) > _MOST_PANELS:
        return None
    if others and isinstance(along, Groups) and len(along.levels) > _MOST_CATEGORIES:
        return None
    # Beside a line for each group, raw cases would lie off it by what the covariates explain.
    is_by_group = len(others) == 1 and isinstance(others[0], Groups) and not is_logistic(fit)
    is_adjusted = has_others and (not others or (is_by_group and isinstance(along, Quantity)))
    # A case that is 0 or 1 has no partial residual on the scale of probabilities.
    has_cases = not choices and not (is_adjusted and is_logistic(fit))
    traces = [
        trace(
            fit,
            along,
            each,
            panel,
            is_adjusted=is_adjusted,
            has_cases=has_cases and _shows_cases(each),
        )
        for panel in product(*choices)
        for each in series
    ]
    drawn = tuple(filter(None, traces))
    if fit.model.absorbed and not (drawn or has_others or fit.model.sample.weights):
        match along, others:
            case Groups(), [Groups() as across] if not topic.absorbed:
                drawn = cell_traces(fit, along, across)
    if not drawn:
        return _without_nested(fit, topic, focal) if isinstance(along, Quantity) else None
    return View(
        along=along,
        traces=drawn,
        has_others=has_others,
        cases_are_adjusted=is_adjusted and has_cases,
    )


def parallel_view(fit: Inference, topic: Topic, topics: Sequence[Topic]) -> View | None:
    """Draw a line for each group, if the model holds just this quantity and one factor."""
    others = [p for each in topics if each is not topic and each.is_separable for p in each.parts]
    match len(topics), topic.predictors, others:
        case 2, [Quantity() as along], [Groups() as groups]:
            return view(fit, replace(topic, predictors=(along, groups)), along, has_others=False)
    return None


def _without_nested(fit: Inference, topic: Topic, focal: Groups | Quantity) -> View | None:
    """Draw the model without other terms that lost columns, as subjects do within groups."""
    model, kept = fit.model, set(fit.estimable)
    nested = {c.term for c in model.columns if c not in kept} - {*topic.terms, *topic.lower}
    terms = tuple(term for term in model.terms if term not in nested)
    if not nested or len(terms) > 1 + len(topic.terms) + len(topic.lower):
        return None
    columns = tuple(column for column in model.columns if column.term not in nested)
    try:
        smaller = fit.refit(replace(model, terms=terms, columns=columns))
    except ModelError:
        return None
    drawn = view(smaller, topic, focal, has_others=False)
    return drawn and replace(drawn, without=tuple(t for t in model.terms if t in nested))


def _axis_precedence(part: Groups | Quantity, focal: Groups | Quantity) -> tuple[int, int, int]:
    """Put a quantity on the axis, the focal one first; else the factor with most levels."""
    if isinstance(part, Quantity):
        return 0, 0, 0 if part is focal else 1
    # Of equal factors, the focal one makes the series, so that its levels stand side by side.
    return 1, -len(part.levels), 1 if part is focal else 0


def _shows_cases(series: Setting | None) -> bool:
    """Each group has its own cases; the lines at a quantity's probes share theirs, drawn once."""
    if series is None or isinstance(series.predictor, Groups):
        return True
    return series == series.predictor.probes[0]
