"""The sentences on direct and indirect effects. They use the method's terms, and claim no cause."""

from collections.abc import Iterator, Sequence

from twicefit.formulas.inference.mediation import PathEffect, Route
from twicefit.formulas.inference.predictors import Groups
from twicefit.reporting.document.text import Text, as_text, cite, join, say
from twicefit.reporting.style import apa, units
from twicefit.reporting.style.prose import semicolons, sentence, the

from .wording import PathWording

MOST_TOLD = 3
"""Of routes, of comparisons between groups, and of values; the table has any others."""


def effect_sentences(words: PathWording) -> Text:
    if len(words.parts) > MOST_TOLD:
        return join([_scale(words), *map(sentence, _tallies(words, None)), _closeness(words)])
    told: list[Text | str] = [_scale(words), _values(words)]
    for part in words.parts:
        first, *rest = _of_part(words, part)
        opening = words.compared(part) if len(words.parts) > 1 else ""
        told += [sentence(opening, first), *map(sentence, rest)]
    return join([*told, _closeness(words)])


def _scale(words: PathWording) -> Text:
    unit = words.names.unit_of(words.found.fit.model.outcome)
    difference = f"expressed as the difference in {the(words.outcome)}"
    if unit:
        difference += f" ({units.of_a_difference(unit)})"
    predictor = words.found.predictor
    if not isinstance(predictor, Groups):
        step = units.step("1", words.names.unit_of(words.source), words.predictor)
        return sentence(f"effects are {difference} for {step}")
    if len(words.parts) == 1:
        return sentence(f"effects are {difference} {words.compared(words.parts[0])}")
    reference = words.names.group(words.source, predictor.levels[0])[1]
    return sentence(f"effects are {difference} relative to {reference}")


def _values(words: PathWording) -> Text:
    chosen = words.chosen_values()
    return "Those that vary are given at " + chosen + "." if chosen else Text()


def _of_part(words: PathWording, part: int) -> Iterator[Text]:
    """Yield sentences that lack their capital and full stop."""
    routes = words.found.routes
    if len(routes) > MOST_TOLD:
        yield from _tallies(words, part)
    else:
        for route in routes:
            yield from _of_route(words, part, route)
    if contrasts := words.effects("contrast", part=part):
        yield _contrasts(words, contrasts)
    for effect in words.effects("total indirect", part=part):
        yield "the total indirect effect was " + words.sized(effect)
    direct = words.effects("direct", part=part)
    totals = words.effects("total", part=part)
    if direct[0].at:
        if len(direct) <= MOST_TOLD:
            yield "the direct effect was " + by_setting(words, direct)
    elif len(totals) == 1 and _agree(words, totals[0], direct[0]):
        link = "as" if words.excludes_zero(direct[0]) else "and neither"
        total = f", {link} was the total effect, " + words.statistics(totals.pop())
        yield _verdict(words, "the direct effect", direct[0]) + total
    else:
        yield _verdict(words, "the direct effect", direct[0])
    for effect in totals:
        yield _verdict(words, "the total effect", effect)
    if len(routes) == 1 and not direct[0].at:
        both = [direct[0], *words.effects("indirect", part=part)]
        is_opposed = len(both) == 2 and both[0].estimate * both[1].estimate < 0
        if is_opposed and all(map(words.excludes_zero, both)):
            yield say("the direct and indirect effects thus had opposite signs")


def _of_route(words: PathWording, part: int, route: Route) -> Iterator[Text]:
    def own(effects: Sequence[PathEffect]) -> list[PathEffect]:
        return [each for each in effects if each.routes == (route,)]

    indirect = own(words.effects("indirect", part=part))
    subject = f"the indirect effect {words.through(route)}"
    if not indirect[0].at:
        yield _verdict(words, subject, indirect[0]) + ", " + _standardized(words, indirect[0])
    elif len(indirect) > MOST_TOLD:
        noun = f"indices of moderated mediation {words.through(route)}"
        yield _tally(words, own(words.effects("index", part=part)), noun)
    else:
        for place, index in enumerate(own(words.effects("index", "difference", part=part))):
            yield moderation(words, index, "it" if place else subject)
        yield "it was " + by_setting(words, indirect)


def _agree(words: PathWording, one: PathEffect, other: PathEffect) -> bool:
    if words.excludes_zero(one) != words.excludes_zero(other):
        return False
    return not words.excludes_zero(one) or one.estimate * other.estimate > 0


def _verdict(words: PathWording, subject: str, effect: PathEffect) -> Text:
    verdict = "was not statistically significant"
    if words.excludes_zero(effect):
        verdict = f"was {'positive' if effect.estimate > 0 else 'negative'} and significant"
    return f"{subject} {verdict}, " + words.statistics(effect)


def _standardized(words: PathWording, effect: PathEffect) -> Text:
    size = apa.fixed(effect.standardized)
    if isinstance(words.found.predictor, Groups):
        return apa.stat("partially standardized effect", size)
    return apa.stat("β", size)


def by_setting(words: PathWording, effects: Sequence[PathEffect]) -> Text:
    return semicolons(
        [words.sized(e, words.where(e.at[0], again=place > 0)) for place, e in enumerate(effects)]
    )


def moderation(words: PathWording, index: PathEffect, subject: str) -> Text:
    is_clear, higher = words.excludes_zero(index), _comparative(words, index)
    if index.at:
        this, that = (words.where(each, again=bool(i)) for i, each in enumerate(index.at))
        verdict = f"was not significantly different {this} than {that}"
        if is_clear:
            verdict = f"was {higher} {this} than {that}"
    elif is_clear:
        verdict = f"was {higher} at higher values of {the(words.moderator)}"
    else:
        verdict = f"did not vary significantly with {words.moderator}"
    name = "index of moderated mediation" if index.kind == "index" else "difference"
    return f"{subject} {verdict}, {name} = " + words.sized(index)


def _comparative(words: PathWording, index: PathEffect) -> str:
    """A negative effect that is "lower" would be read as a weaker one."""
    own = (e for e in words.effects("indirect", part=index.part) if e.routes == index.routes)
    if all(each.estimate < 0 for each in own):
        return "less negative" if index.estimate > 0 else "more negative"
    return "higher" if index.estimate > 0 else "lower"


def _contrasts(words: PathWording, contrasts: Sequence[PathEffect]) -> Text:
    clear = [each for each in contrasts if words.excludes_zero(each)]
    if len(contrasts) > MOST_TOLD or len(clear) > 1:
        return _tally(words, contrasts, "contrasts between them")
    if len(contrasts) == 1 and not clear:
        difference = words.sized(contrasts[0])
        return "the two did not differ significantly, difference = " + difference
    if not clear:
        return say("no two of them differed significantly")
    one, other = map(words.through, clear[0].routes)
    return f"the effect {one} differed from that {other} by " + words.sized(clear[0])


def _tallies(words: PathWording, part: int | None) -> Iterator[Text]:
    yield _tally(words, words.effects("indirect", part=part), "indirect effects")
    indices = words.effects("index", "difference", part=part)
    if len(indices) > 1:
        yield _tally(words, indices, f"tests of whether they varied with {words.moderator}")
    elif indices:
        subject = f"the indirect effect {words.through(indices[0].routes[0])}"
        yield moderation(words, indices[0], subject)


def _tally(words: PathWording, effects: Sequence[PathEffect], noun: str) -> Text:
    clear = [each for each in effects if words.excludes_zero(each)]
    count = apa.spelled(len(clear)) if clear else "none"
    clause = as_text(
        f"the interval excluded zero for {count} of the {apa.spelled(len(effects))} {noun}"
    )
    if not clear or clear[0].kind != "indirect":
        return clause
    largest = max(clear, key=lambda each: abs(each.estimate))
    where = f" {words.where(largest.at[0])}" if largest.at else ""
    which = words.through(largest.routes[0]) + where + for_part(words, largest.part)
    opening = ", the largest being that" if len(clear) > 1 else ", that"
    return clause + f"{opening} {which}, " + words.statistics(largest)


def _closeness(words: PathWording) -> Text:
    close = [effect for effect, row in words.mediation.rows.items() if row.could_cross_zero]
    if not close:
        return Text()
    subject = f"{apa.counted(len(close), 'interval')} in " + cite("mediation_paths")
    if len(close) == 1 and close[0].kind == "indirect":
        where = f" {words.where(close[0].at[0])}" if close[0].at else ""
        which = words.through(close[0].routes[0]) + where + for_part(words, close[0].part)
        subject = as_text(f"the interval for the indirect effect {which}")
    ends = "end" if len(close) > 1 else "ends"
    return sentence(
        subject + f" {ends} so near zero that other resamples could change the conclusion"
    )


def for_part(words: PathWording, part: int) -> str:
    return f" {words.compared(part)}" if len(words.parts) > 1 else ""
