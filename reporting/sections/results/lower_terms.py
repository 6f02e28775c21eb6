"""The terms beneath an interaction that have no passage of their own: tests and directions."""

from collections.abc import Sequence
from itertools import groupby
from math import prod

from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.inference.interactions import Interaction
from twicefit.formulas.inference.predictors import Groups, Quantity, Setting, settings_of
from twicefit.reporting.document.text import Text, join, series
from twicefit.reporting.style import apa
from twicefit.reporting.style.nouns import each_level
from twicefit.reporting.style.prose import semicolons, sentence, some_of, the

from .voice import Voice

_MOST_TESTS_LISTED = 6


def lower_tests(voice: Voice, passage: Passage, found: Interaction) -> Text:
    """Give the tests of the lower terms that have no passage of their own."""
    brief = _beneath(voice, passage)
    significant = [each for each in brief if voice.is_significant(each.test)]
    idle = [each for each in brief if each not in significant]
    told = _by_order(voice, significant, "significant")
    if significant and all(each.is_qualified for each in significant):
        which = "these results" if len(significant) > 1 else "this result"
        told[-1] += f"; the interaction qualifies {which}"
    nulls = _by_order(voice, idle, "not significant")
    return join(
        [*map(sentence, told), _directions(voice, significant, found), *map(sentence, nulls)]
    )


def _beneath(voice: Voice, passage: Passage) -> list[Passage]:
    """A term follows the first significant interaction that qualifies it, else the highest."""
    top = next(each for each in voice.findings.passages if passage in (each, *each.lower))
    told = (top, *(each for each in top.lower if each.detail))
    significant = [each for each in told if voice.is_significant(each.test)]

    def above(lower: Passage) -> Passage:
        own = set(lower.topic.predictors)
        return next((each for each in significant if own < set(each.topic.predictors)), top)

    brief = [each for each in top.lower if not each.detail and each.test.p_value is not None]
    return [each for each in brief if above(each) is passage]


def _by_order(voice: Voice, passages: Sequence[Passage], verdict: str) -> list[Text]:
    """Return a clause for the interactions of each order, and then one for the main effects."""
    alike = groupby(passages, key=lambda each: len(each.topic.parts))
    return [_tests(voice, list(members), order, verdict) for order, members in alike]


def _tests(voice: Voice, passages: Sequence[Passage], order: int, verdict: str) -> Text:
    statistics = [join([voice.test(p.test), voice.eta_squared(p)], ", ") for p in passages]
    if len(passages) == 1:
        name = voice.term(passages[0].topic)
        subject = f"the main effect of {name}" if order == 1 else name
        return join([f"{subject} was {verdict}", statistics[0]], ", ")
    noun = "main effects" if order == 1 else f"{apa.spelled(order)}-way interactions"
    subject = f"the {noun} were {verdict} "
    if len(passages) > _MOST_TESTS_LISTED:
        return subject + "for " + some_of([voice.topic(p.topic) for p in passages], "term", 15)
    preposition = {1: "for ", 2: "between "}.get(order, "among ")
    parts = [
        join([preposition + series(the(voice.slope_name(p)) for p in each.topic.parts), own], ", ")
        for each, own in zip(passages, statistics, strict=True)
    ]
    return subject + semicolons(parts, "and" if verdict == "significant" else "or")


def _directions(voice: Voice, significant: Sequence[Passage], found: Interaction) -> Text:
    """Give each significant main effect of two factors its direction, if no simple effect has."""
    parts = (found.focal, *found.moderators)
    if len(parts) != 2 or len(found.means) != prod(len(settings_of(each)) for each in parts):
        return Text()
    factors = [each.topic.parts[0] for each in significant]
    return join(
        _direction(voice, found, each)
        for each in factors
        if not (each is found.focal and found.effects)
    )


def _direction(voice: Voice, found: Interaction, factor: Groups | Quantity) -> Text:
    cells: dict[Setting, dict[Setting, float]] = {}
    for mean in found.means:
        own, other = mean.at if mean.at[0].predictor is factor else mean.at[::-1]
        cells.setdefault(other, {})[own] = mean.row.estimate
    totals = {own: sum(row[own] for row in cells.values()) for own in settings_of(factor)}
    high, low = _ends(totals)
    order = f"highest {voice.where(high)} and lowest {voice.where(low, again=True)}"
    if len(totals) == 2:
        order = f"higher {voice.where(high)} than {voice.where(low, again=True)}"
    across = voice.predictor(next(iter(cells)).predictor)
    opening = f"averaged over {the(across)}"
    if all(_ends(row) == (high, low) for row in cells.values()):
        opening = f"for {each_level(across)}"
    subjects = {"ratio": "odds were", "percent": "geometric mean was"}
    subject = subjects.get(voice.findings.outcome.centre_scale, "mean was")
    return sentence(opening, f"the {subject} {order}")


def _ends(means: dict[Setting, float]) -> tuple[Setting, Setting]:
    return max(means, key=means.__getitem__), min(means, key=means.__getitem__)
