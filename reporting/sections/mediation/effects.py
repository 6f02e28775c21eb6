"""The sentences on direct and indirect effects. They use the method's terms, and claim no cause."""

from collections.abc import Iterator, Sequence

from twicefit.formulas.inference.mediation import PathEffect, Route
from twicefit.formulas.inference.predictors import Groups
from twicefit.formulas.resampling.indirect import Mediation
from twicefit.reporting.document.text import Text, join, say
from twicefit.reporting.style import apa, units
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.prose import semicolons, sentence

from .wording import Wording, shown

_MOST_TOLD = 3
"""Of routes, of comparisons between groups, and of values; the table has any others."""


def mediation_summary(mediation: Mediation, names: Names) -> Text:
    words = Wording(mediation, names)
    subject = f"from {words.predictor} to {words.outcome}"
    if words.found.moderator:
        indices = words.effects("index", "difference")
        if not indices:
            return _summary_of_sizes(words, subject)
        clear = [each for each in indices if words.excludes_zero(each)]
        if len(indices) > 1 and not clear:
            return sentence(
                f"no indirect effect {subject} varied significantly with {words.moderator}"
            )
        first = (clear or indices)[0]
        rest = apa.counted(len(indices) - 1, "other comparison")
        more = f"The Results give {rest}." if len(indices) > 1 else ""
        return join([_moderation(words, first, f" {subject}"), more])
    return _summary_of_sizes(words, subject)


def _summary_of_sizes(words: Wording, subject: str) -> Text:
    indirect = words.effects("indirect")
    told = sorted(indirect, key=lambda each: not words.excludes_zero(each))[:_MOST_TOLD]
    clauses = [
        join([words.statistics(each, opening=False), words.through(each.routes[0])], ", ")
        + _for_part(words, each.part)
        for each in told
    ]
    if len(indirect) == 1:
        opening = f"the indirect effect {subject} {words.through(told[0].routes[0])} was "
        clauses = [words.statistics(told[0], opening=False)]
    else:
        opening = f"the indirect effect {subject} was "
    direct = words.effects("direct")
    ending = Text()
    if len(direct) == 1:
        size, _, low, high = shown(words.mediation.rows[direct[0]])
        ending = sentence(f"the direct effect was {size}", apa.interval(low, high, words.level))
    rest = apa.counted(len(indirect) - len(told), "other indirect effect")
    more = f"The Results give {rest}." if len(indirect) > len(told) else ""
    return join([sentence(opening + semicolons(clauses)), ending, more])


def effect_sentences(words: Wording) -> Text:
    if len(words.parts) > _MOST_TOLD:
        return join([_scale(words), _tally(words, words.effects("indirect")), _closeness(words)])
    told: list[Text | str] = [_scale(words)]
    for part in words.parts:
        first, *rest = _of_part(words, part)
        opening = f"for {words.comparison(part)}" if len(words.parts) > 1 else ""
        told += [sentence(opening, first), *map(sentence, rest)]
    return join([*told, words.percentiles(), _closeness(words)])


def _scale(words: Wording) -> Text:
    unit = words.names.unit_of(words.found.fit.model.outcome)
    difference = f"differences in {words.outcome}"
    if unit:
        difference += f", in {units.of_a_difference(unit)},"
    predictor = words.found.predictor
    if not isinstance(predictor, Groups):
        step = units.one_more("1", units.of_a_difference(words.names.unit_of(words.source)))
        return sentence(f"effects are {difference} for each additional {step} of {words.predictor}")
    if len(words.parts) == 1:
        return sentence(f"effects are {difference} for {words.comparison(words.parts[0])}")
    reference = words.names.group(words.source, predictor.levels[0])[1]
    return sentence(f"effects are {difference} relative to {reference}")


def _of_part(words: Wording, part: int) -> Iterator[Text]:
    """Yield sentences that lack their capital and full stop."""
    routes = words.found.routes
    if len(routes) > _MOST_TOLD:
        yield _tally_clause(words, words.effects("indirect", part=part))
    else:
        for route in routes:
            yield from _of_route(words, part, route)
    for effect in words.effects("total indirect", part=part):
        yield "together, the indirect effects came to " + words.statistics(effect, opening=False)
    if contrasts := words.effects("contrast", part=part):
        yield _contrasts(words, contrasts)
    direct = words.effects("direct", part=part)
    if direct[0].at:
        yield "the direct effect was " + _by_setting(words, direct)
    else:
        yield _verdict(words, "the direct effect", direct[0])
    for effect in words.effects("total", part=part):
        yield _verdict(words, "the total effect", effect)


def _of_route(words: Wording, part: int, route: Route) -> Iterator[Text]:
    def own(effects: Sequence[PathEffect]) -> list[PathEffect]:
        return [each for each in effects if each.routes == (route,)]

    indirect = own(words.effects("indirect", part=part))
    subject = f"the indirect effect {words.through(route)}"
    if not indirect[0].at:
        yield _verdict(words, subject, indirect[0]) + ", " + _standardized(words, indirect[0])
    elif len(indirect) > _MOST_TOLD:
        yield _tally_clause(words, own(words.effects("index", part=part)), "indices")
    else:
        for index in own(words.effects("index", "difference", part=part)):
            yield _moderation_clause(words, index, "")
        yield "it was " + _by_setting(words, indirect)


def _verdict(words: Wording, subject: str, effect: PathEffect) -> Text:
    verdict = "was not statistically significant"
    if words.excludes_zero(effect):
        verdict = "was positive" if effect.estimate > 0 else "was negative"
    return f"{subject} {verdict}, " + words.statistics(effect)


def _standardized(words: Wording, effect: PathEffect) -> Text:
    size = apa.fixed(effect.standardized)
    if isinstance(words.found.predictor, Groups):
        return say("or {size} *SD* of {outcome}", size=size, outcome=words.outcome)
    return apa.stat("β", size)


def _by_setting(words: Wording, effects: Sequence[PathEffect]) -> Text:
    clauses = []
    for place, effect in enumerate(effects):
        size, _, low, high = shown(words.mediation.rows[effect])
        where = words.where(effect.at[0], again=place > 0)
        clauses.append(f"{size} {where}, " + apa.interval(low, high, words.level))
    return semicolons(clauses)


def _moderation(words: Wording, index: PathEffect, ends: str) -> Text:
    opening = f"for {words.comparison(index.part)}" if len(words.parts) > 1 else ""
    return sentence(opening, _moderation_clause(words, index, ends))


def _moderation_clause(words: Wording, index: PathEffect, ends: str) -> Text:
    subject = f"the indirect effect{ends} {words.through(index.routes[0])}"
    is_clear, is_positive = words.excludes_zero(index), index.estimate > 0
    if index.at:
        this, that = (words.where(each, again=bool(i)) for i, each in enumerate(index.at))
        verdict = f"was not significantly different {this} and {that}"
        if is_clear:
            verdict = f"was {'higher' if is_positive else 'lower'} {this} than {that}"
    elif is_clear:
        verdict = f"was {'higher' if is_positive else 'lower'} at higher {words.moderator}"
    else:
        verdict = f"did not vary significantly with {words.moderator}"
    name = "index of moderated mediation" if index.kind == "index" else "difference"
    return f"{subject} {verdict}, {name} = " + words.statistics(index, opening=False)


def _contrasts(words: Wording, contrasts: Sequence[PathEffect]) -> Text:
    if len(contrasts) > _MOST_TOLD:
        return _tally_clause(words, contrasts, "contrasts between them")
    clear = [each for each in contrasts if words.excludes_zero(each)]
    if len(contrasts) == 1 and not clear:
        difference = words.statistics(contrasts[0], opening=False)
        return "the two did not differ significantly, difference = " + difference
    if not clear:
        return say("no two of them differed significantly")
    return semicolons(
        [
            f"the effect {words.through(each.routes[0])} differed from that "
            f"{words.through(each.routes[1])} by " + words.statistics(each, opening=False)
            for each in clear
        ]
    )


def _tally(words: Wording, effects: Sequence[PathEffect]) -> Text:
    return sentence(_tally_clause(words, effects))


def _tally_clause(
    words: Wording, effects: Sequence[PathEffect], noun: str = "indirect effects"
) -> Text:
    clear = [each for each in effects if words.excludes_zero(each)]
    count = apa.spelled(len(clear)) if clear else "none"
    clause = say(
        f"the interval excluded zero for {count} of the {apa.spelled(len(effects))} {noun}"
    )
    if not clear or clear[0].kind != "indirect":
        return clause
    largest = max(clear, key=lambda each: abs(each.estimate))
    where = f" {words.where(largest.at[0])}" if largest.at else ""
    which = words.through(largest.routes[0]) + where + _for_part(words, largest.part)
    opening = ", the largest being that" if len(clear) > 1 else ", that"
    return clause + f"{opening} {which}, " + words.statistics(largest)


def _closeness(words: Wording) -> Text:
    close = sum(row.could_cross_zero for row in words.mediation.rows.values())
    if not close:
        return Text()
    return sentence(
        f"{apa.counted(close, 'interval')}, marked in the table, "
        f"{'has' if close == 1 else 'have'} a limit so near zero that another set of resamples "
        "could put it on the other side"
    )


def _for_part(words: Wording, part: int) -> str:
    return f" for {words.comparison(part)}" if len(words.parts) > 1 else ""
