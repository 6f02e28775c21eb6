"""Which findings lead, and which get the paper's tables and figures."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from twicefit.formulas.fit.protocols import Inference, LeastSquaresFit
from twicefit.formulas.inference.curves import Curve
from twicefit.formulas.inference.effects import Effect, is_significant
from twicefit.formulas.inference.panel import added_variable
from twicefit.formulas.inference.predictors import Groups, Quantity
from twicefit.formulas.inference.topics import Topic

from .passages import Passage
from .views import View, parallel_view, view

_MOST_CENTRAL = 2
_MOST_FIGURES = 3
_MOST_LEVELS_OF_INTEREST = 12


def is_blocking(topic: Topic) -> bool:
    """A factor of very many levels, such as subjects or firms, is there to be adjusted for."""
    match topic.predictors:
        case [Groups(levels=levels)]:
            return len(levels) > _MOST_LEVELS_OF_INTEREST
    return False


def headlines(
    passages: Sequence[Passage], level: float, *, first: Collection[Topic]
) -> tuple[Passage, ...]:
    """Rank what is told in full: `first`, significant interactions, and then by size.

    A moderation or a difference in differences leads whatever its result, since it is seldom
    fitted for another purpose.
    """

    def rank(each: Passage) -> tuple[int, float]:
        if each.topic in first:
            return 0, 0.0
        # Rounded, so that the formula's order settles a tie.
        size = -float(f"{each.test.explained:.8g}")
        parts, holds = each.topic.predictors, is_significant(each.verdict, level)
        is_moderation = len(parts) == 2 and any(isinstance(p, Quantity) for p in parts)
        is_purpose = is_moderation or bool(each.topic.absorbed)
        if len(parts) > 1 and (holds or (is_purpose and each is passages[0])):
            return 1, size
        return 2 if holds else 3, size

    told = [p for each in passages for p in (each, *(low for low in each.lower if low.detail))]
    of_interest = [each for each in told if each.topic in first or not is_blocking(each.topic)]
    return tuple(sorted(of_interest or told, key=rank))


def with_roles(
    passages: Sequence[Passage], level: float, *, last_step: Collection[Topic]
) -> list[Passage]:
    """Where the author named no focus, take the last step's leading significant findings for it."""
    if len(passages) == 1:
        return list(passages)
    candidates = [each for each in passages if each.topic in last_step]
    ranked = [p for p in headlines(candidates, level, first=()) if is_significant(p.verdict, level)]
    central = [p for i, p in enumerate(ranked) if i < _MOST_CENTRAL or len(p.topic.parts) > 1]
    return [
        replace(
            each,
            is_central=any(p in central for p in (each, *each.lower)),
            lower=tuple(replace(low, is_central=low in central) for low in each.lower),
        )
        for each in passages
    ]


def illustrated(
    fit: Inference, passages: Sequence[Passage], topics: Sequence[Topic], *, has_focal: bool
) -> tuple[Passage, ...]:
    """Draw what one coefficient cannot show, and a lone or named main finding."""
    views: dict[Passage, View] = {}
    has_others = len(topics) > 1
    for each in (each for each in passages if each.detail):
        is_main = each is passages[0] and (has_focal or not has_others)
        drawn = _group_lines(fit, each.topic, passages, topics)
        if len(views) < _MOST_FIGURES and (is_main or not isinstance(each.detail, Effect)):
            drawn = drawn or view(fit, each.topic, each.focal, has_others=has_others)
        if drawn:
            views[each] = drawn
    for each in views if has_focal else _featured(views, passages, fit.level):
        views[each] = replace(views[each], is_featured=True)
    return tuple(replace(each, view=views.get(each)) for each in passages)


def with_net_cases(
    fit: LeastSquaresFit, passages: Sequence[Passage], *, is_main: bool
) -> tuple[Passage, ...]:
    """Fixed effects leave no means to draw, so a lone or named slope gets its cases."""
    if not (is_main and passages and isinstance(passages[0].detail, Effect)):
        return tuple(passages)
    first, *others = passages
    if first.verdict.term == first.topic.columns[0].name and isinstance(first.focal, Quantity):
        first = replace(first, net_cases=added_variable(fit, first.topic.columns[0]))
    return first, *others


def _group_lines(
    fit: Inference, topic: Topic, passages: Sequence[Passage], topics: Sequence[Topic]
) -> View | None:
    """Parallel lines would hide slopes that differ."""
    checks = (each.equal_slopes for each in passages if each.equal_slopes)
    if unequal := next((c for c in checks if is_significant(c.test, fit.level)), None):
        if len(passages) == 1:  # The groups are focal, so their lines stand in for their means.
            topic = next(each for each in topics if each is not topic)
        drawn = parallel_view(fit.refit(unequal.model), topic, topics)
        return drawn and replace(drawn, has_separate_slopes=True)
    return parallel_view(fit, topic, topics)


def _featured(
    views: dict[Passage, View], passages: Sequence[Passage], level: float
) -> list[Passage]:
    """Choose one figure: of the whole model, else of the leading finding or a central curve."""
    whole = [each for each, drawn in views.items() if not drawn.has_others]
    top = headlines([each for each in passages if each.is_central], level, first=())[:1]
    leading = [each for each in views if any(p in top for p in (each, *each.lower))]
    curves = [each for each in views if each.is_central and isinstance(each.detail, Curve)]
    return [*whole, *leading, *curves][:1]
