"""The terms beneath an interaction that have no passage of their own: tests and directions."""

from collections.abc import Sequence
from itertools import groupby

from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.inference.interactions import Interaction
from twicefit.reporting.document.text import Text, join, series
from twicefit.reporting.style import apa
from twicefit.reporting.style.prose import semicolons, sentence, some_of, the

from .patterns import extremes, ranking
from .voice import Voice

_MOST_TESTS_LISTED = 6


def lower_tests(voice: Voice, passage: Passage) -> Text:
    """Give the tests of the lower terms that have no passage of their own, the highest first."""
    top = next(each for each in voice.findings.passages if passage in (each, *each.lower))
    told = [top, *(each for each in top.lower if each.detail and len(each.topic.parts) > 1)]
    above = [each for each in told if voice.is_significant(each.test)]
    brief = [each for each in top.lower if not each.detail and each.test.p_value is not None]
    own = [each for each in brief if _follows(each, top, above) is passage]
    is_sliced = (
        passage in above
        and isinstance(passage.detail, Interaction)
        and passage.detail.simple_interactions
    )
    sentences = []
    for order, members in groupby(own, key=lambda each: len(each.topic.parts)):
        # The same interactions have just been tested at each level of the third factor.
        alike, opening = list(members), "overall" if is_sliced and order == 2 else None
        if clear := [each for each in alike if voice.is_significant(each.test)]:
            caveat = _caveat(voice, clear, above, passage)
            sentences.append(sentence(opening, _tests(voice, clear, order) + caveat))
            sentences += [_direction(voice, each, above) for each in clear if order == 1]
        if idle := [each for each in alike if each not in clear]:
            sentences.append(sentence(None if clear else opening, _tests(voice, idle, order)))
    return join(sentences)


def _follows(lower: Passage, top: Passage, significant: Sequence[Passage]) -> Passage:
    """A factorial design goes order by order. Elsewhere a term follows what qualifies it."""
    if top.topic.is_factorial:
        higher = [each for each in significant if len(each.topic.parts) > len(lower.topic.parts)]
        return higher[-1] if higher else top
    return next(iter(_containing([lower], significant)), top)


def _containing(lower: Sequence[Passage], above: Sequence[Passage]) -> list[Passage]:
    return [
        each
        for each in above
        if any(set(low.topic.predictors) < set(each.topic.predictors) for low in lower)
    ]


def _caveat(voice: Voice, clear: Sequence[Passage], above: Sequence[Passage], last: Passage) -> str:
    if not all(each.is_qualified for each in clear):
        return ""
    subject = "the interaction qualifies"
    if len(qualifying := _containing(clear, above)) > 1:
        subject = "the interactions qualify"
    elif qualifying and qualifying[0] is not last:
        subject = f"{voice.term(qualifying[0].topic)} qualifies"
    elif (order := len(last.topic.parts)) > 2:
        subject = f"the {apa.spelled(order)}-way interaction qualifies"
    return f"; {subject} {'these results' if len(clear) > 1 else 'this result'}"


def _tests(voice: Voice, passages: Sequence[Passage], order: int) -> Text:
    """Word terms of one order and one verdict."""
    holds = voice.is_significant(passages[0].test)
    statistics = [join([voice.test(p.test), voice.eta_squared(p)], ", ") for p in passages]
    if len(passages) == 1:
        name = voice.term(passages[0].topic)
        subject = f"the main effect of {name}" if order == 1 else name
        return join([f"{subject} was {'' if holds else 'not '}significant", statistics[0]], ", ")
    noun, conjunction = "main effect" if order == 1 else "interaction", "and" if holds else "or"
    subject = f"there were significant {noun}s " if holds else f"there was no significant {noun} "
    if len(passages) > _MOST_TESTS_LISTED:
        names = [voice.topic(each.topic) for each in passages]
        return subject + "for " + some_of(names, "term", 15, conjunction)
    preposition = {1: "of ", 2: "between "}.get(order, "among ")
    parts = [
        join([preposition + series(the(voice.slope_name(p)) for p in each.topic.parts), own], ", ")
        for each, own in zip(passages, statistics, strict=True)
    ]
    return subject + semicolons(parts, conjunction)


def _direction(voice: Voice, main: Passage, above: Sequence[Passage]) -> Text:
    """Give a factor's main effect its direction, unless its simple effects have given it."""
    factor = main.topic.parts[0]
    crossings = [p.detail for p in _containing([main], above) if isinstance(p.detail, Interaction)]
    is_given = any(
        each.focal is factor and (_go_one_way(each) or extremes(voice, each)) for each in crossings
    )
    if is_given or not main.ranking:
        return Text()
    low, *middle, high = main.ranking
    order = f"higher {voice.where(high)} than {voice.where(low, again=True)}"
    across = series(the(voice.predictor(each)) for each in main.topic.crossed)
    return sentence(
        f"averaged over {across}",
        f"{voice.centre_was} {ranking(voice, high, low, is_tested=False) if middle else order}",
    )


def _go_one_way(found: Interaction) -> bool:
    return len({each.row.estimate > 0 for each in found.effects}) == 1
