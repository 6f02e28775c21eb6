"""Interactions: the test, then each estimate with the values at which it holds."""

from twicefit.formulas.findings import MOST_PROBES
from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.inference.interactions import Interaction, SimpleTest
from twicefit.formulas.inference.predictors import Groups, Quantity, settings_of
from twicefit.formulas.inference.regions import Region
from twicefit.reporting.document.blocks import Table
from twicefit.reporting.document.text import Text, Words, cite, join, say, series
from twicefit.reporting.style import apa
from twicefit.reporting.style.prose import semicolons, sentence, share, some_of

from .estimate_tables import means_table, probes_table, simple_tests_table
from .factors import differs
from .single import conditional
from .voice import Voice

_MOST_IN_PROSE = 4
_SIGNS = {1: "positive", -1: "negative"}


def interaction_passage(
    voice: Voice, passage: Passage, found: Interaction, opening: Words
) -> tuple[list[Text], list[Table]]:
    topic = passage.topic
    probed, tables = _probed(voice, passage, found)
    sentences = [_verdict(voice, passage, found, opening), probed]
    if not tables and (found.effects or found.tests):
        sentences.append(voice.percentiles(found.moderators))
    if found.unestimable:
        places = [voice.everywhere(at) for at in found.unestimable]
        sentences.append("The data give no estimate " + some_of(places, "combination", 3) + ".")
    if topic.crossed and found.probes:
        sentences.append("These estimates hold " + voice.standing(topic.crossed) + ".")
    if voice.is_significant(passage.test):
        sentences.append(_regions(voice, found))
    sentences.append(beside_interaction(voice, passage, found))
    if topic.omitted:
        absent = series((" × ".join(map(voice.predictor, each)) for each in topic.omitted), "or")
        sentences.append(
            say(
                "The model has no separate term for {absent}, so these results depend on where "
                "zero lies.",
                absent=absent,
            )
        )
    if found.means:
        tables.append(means_table(voice, topic, found.means))
        kind = "adjusted means" if voice.has_covariates else "means"
        sentences.append(
            say("{t} gives the {kind} of the cells.", t=cite(tables[-1].key), kind=kind)
        )
    return sentences, tables


def _verdict(voice: Voice, passage: Passage, found: Interaction, opening: Words) -> Text:
    verdict, moderator = voice.is_significant(passage.test), found.moderators[0]
    statistics = voice.test(passage.test)
    if row := passage.estimate:
        is_coefficient = row.term == passage.topic.columns[0].name
        symbol = "interaction *b*" if len(found.moderators) == 1 and verdict is not None else "*b*"
        statistics = voice.statistics(row, symbol if is_coefficient else "difference")
    if len(found.moderators) > 1 or verdict is None:
        ending = "was statistically significant" if verdict else "was not statistically significant"
        clause = say(
            "the {name} interaction {ending}",
            name=voice.topic(passage.topic),
            ending="could not be tested" if verdict is None else ending,
        )
        return sentence(opening, clause, statistics)
    if isinstance(moderator, Quantity):
        verb = "varied significantly with" if verdict else "did not vary significantly with"
    else:
        verb = "differed significantly by" if verdict else "did not differ significantly by"
    clause = say(
        "the {adjusted}association between {x} and {y} {verb} {moderator}",
        adjusted="adjusted " if not opening and voice.has_covariates else "",
        x=voice.predictor(found.focal),
        y=voice.outcome,
        verb=verb,
        moderator=voice.predictor(moderator),
    )
    return sentence(opening, clause, statistics)


def _probed(voice: Voice, passage: Passage, found: Interaction) -> tuple[Text, list[Table]]:
    focal, moderators = voice.predictor(found.focal), series(map(voice.source, found.moderators))
    if not found.probes:
        return say(
            "It was not probed further, as that would take more than {most} values of {others}.",
            most=MOST_PROBES,
            others=moderators,
        ), []
    if not found.effects and not found.tests:
        return Text(), []
    is_curve = isinstance(found.focal, Quantity) and not found.focal.has_one_slope
    if len(found.moderators) > 1 or len(found.probes) > _MOST_IN_PROSE or is_curve:
        table = (probes_table if found.effects else simple_tests_table)(voice, passage.topic, found)
        return say(
            "As no single estimate describes {x} in this model, {table} gives its association with "
            "{y} at {values} of {others}.",
            x=focal,
            table=cite(table.key),
            y=voice.outcome,
            values="each combination" if len(found.moderators) > 1 else _values(found),
            others=moderators,
        ), [table]
    if found.tests:
        parts = [_simple_test(voice, each, each is not found.tests[0]) for each in found.tests]
        listed = f"differences by {focal} were " + semicolons(parts)
    else:
        first = found.effects[0]
        parts = [
            join(
                [
                    f"{voice.change(e.size)} {voice.where(e.at[0], again=e is not first)}",
                    voice.interval(e.size),
                    voice.test(e.row),
                ],
                ", ",
            )
            for e in found.effects
        ]
        subject = f"the difference in the {voice.mean(first.size.scale)} {voice.contrast(first)}"
        listed = f"{subject} was " + semicolons(parts)
    return sentence(listed), []


def _values(found: Interaction) -> str:
    is_factor = isinstance(found.moderators[0], Groups)
    return "each level" if is_factor else f"{apa.spelled(len(found.probes))} values"


def _simple_test(voice: Voice, each: SimpleTest, again: bool) -> Text:
    if each.test.p_value is None:
        verdict = "not testable"
    else:
        verdict = "significant" if voice.is_significant(each.test) else "not significant"
    where = voice.where(each.at[0], again=again)
    return join([f"{verdict} {where}", voice.test(each.test)], ", ")


def beside_interaction(voice: Voice, passage: Passage, found: Interaction) -> Text:
    """Say what holds apart from an interaction: the other variable's part, or both factors'."""
    return join([_reverse(voice, found), _margins(voice, passage)])


def _reverse(voice: Voice, found: Interaction) -> Text:
    if not (reverse := found.reverse):
        return Text()
    assert isinstance(found.focal, Quantity)
    mean = voice.value(found.focal, float(reverse.at[0].value))
    where = f"with {voice.source(found.focal)} at its mean of {mean}"
    if isinstance(reverse, SimpleTest):
        return sentence(where, differs(voice, reverse.groups, reverse.test))
    return sentence(where, conditional(voice, reverse))


def _margins(voice: Voice, passage: Passage) -> Text:
    """Give the two other tests of a two-way analysis of variance."""
    factors = {p.name: p for p in passage.topic.parts if isinstance(p, Groups)}
    tests = [test for test in voice.findings.terms if test.term in factors]
    if not len(tests) == len(factors) == len(passage.topic.parts) == 2:
        return Text()
    if not voice.findings.model.has_intercept or any(test.p_value is None for test in tests):
        return Text()
    first, second = tests
    link = "and" if voice.is_significant(first) == voice.is_significant(second) else "but"
    verb = "differed" if voice.is_significant(second) else "did not differ"
    return sentence(
        "overall" if voice.is_brief else f"overall, in Type {'I' * voice.findings.test_type} tests",
        differs(voice, factors[first.term], first),
        f"{link} {verb} significantly by {voice.predictor(factors[second.term])}",
        voice.test(second),
    )


def _regions(voice: Voice, found: Interaction) -> Text:
    if not found.regions or not found.region_roles:
        return Text()
    focal, along = found.region_roles
    subject = f"the slope of {voice.predictor(focal)}"
    if isinstance(focal, Groups):
        subject = f"the difference ({voice.versus(*reversed(settings_of(focal)))})"
    name, significant = voice.source(along), [region for region in found.regions if region.sign]
    if not significant:
        verdict = f"not significant at any observed value of {name}"
    elif len(found.regions) == 1:
        verdict = f"significantly {_SIGNS[significant[0].sign]} at every observed value of {name}"
    else:
        stretches = [
            f"significantly {_SIGNS[region.sign]} when {name} was {_stretch(voice, along, region)} "
            f"({share(region.share)} of the {voice.names.cases})"
            for region in significant
        ]
        verdict = str(series([*stretches, "not significant elsewhere"]))
    return sentence("by the Johnson–Neyman method", f"{subject} was {verdict}")


def _stretch(voice: Voice, along: Quantity, region: Region) -> str:
    places = apa.decimals_for(min(along.sd, region.high - region.low), least=0)
    low, high = (voice.value(along, end, places) for end in (region.low, region.high))
    if region.low == along.limits[0]:
        return f"{'before' if along.is_date else 'below'} {high}"
    if region.high == along.limits[1]:
        return f"{'after' if along.is_date else 'above'} {low}"
    return f"between {low} and {high}"
