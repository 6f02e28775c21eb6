"""The terms beneath an interaction that have no passage of their own: tests and directions."""

from collections.abc import Sequence
from math import prod

from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.inference.interactions import Interaction
from twicefit.formulas.inference.predictors import Groups, Quantity, Setting, settings_of
from twicefit.reporting.document.text import Text, join
from twicefit.reporting.style.prose import semicolons, sentence, some_of, the

from .voice import Voice

_MOST_TESTS_LISTED = 6


def lower_tests(voice: Voice, passage: Passage, found: Interaction) -> Text:
    """Give the tests of the lower terms that have no passage of their own."""
    brief = [each for each in passage.lower if not each.detail and each.test.p_value is not None]
    significant = [each for each in brief if voice.is_significant(each.test)]
    idle = [each for each in brief if each not in significant]
    sentences = []
    if significant:
        are_qualified = all(each.is_qualified for each in significant)
        which = "these results" if len(significant) > 1 else "this result"
        caveat = f"; the interaction qualifies {which}" if are_qualified else ""
        sentences.append(sentence(_tests(voice, significant, "significant") + caveat))
        sentences.append(_directions(voice, significant, found))
    if idle:
        sentences.append(sentence(_tests(voice, idle, "not significant")))
    return join(sentences)


def _tests(voice: Voice, passages: Sequence[Passage], verdict: str) -> Text:
    are_main = all(p.topic.is_factorial and len(p.topic.parts) == 1 for p in passages)
    noun = "main effect" if are_main else "test"
    if are_main and len(passages) == 1:
        (only,) = passages
        clause = f"the main effect of {voice.term(only.topic)} was {verdict}"
        return join([clause, voice.test(only.test), voice.eta_squared(only)], ", ")
    subject = f"the {noun}{'s were' if len(passages) > 1 else ' was'} {verdict} "
    if len(passages) > _MOST_TESTS_LISTED:
        return subject + "for " + some_of([voice.topic(p.topic) for p in passages], "term", 15)
    parts = [
        join([f"for {voice.term(p.topic)}", voice.test(p.test), voice.eta_squared(p)], ", ")
        for p in passages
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
    across = the(voice.predictor(next(iter(cells)).predictor))
    opening = f"averaged over the levels of {across}"
    if all(_ends(row) == (high, low) for row in cells.values()):
        opening = f"at each level of {across}"
    subjects = {"ratio": "odds were", "percent": "geometric mean was"}
    subject = subjects.get(voice.findings.outcome.centre_scale, "mean was")
    return sentence(opening, f"the {subject} {order}")


def _ends(means: dict[Setting, float]) -> tuple[Setting, Setting]:
    return max(means, key=means.__getitem__), min(means, key=means.__getitem__)
