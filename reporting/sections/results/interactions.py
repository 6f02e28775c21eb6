"""Interactions: the test, then each estimate with the values at which it holds."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from twicefit.formulas.findings import MOST_PROBES
from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.inference.effects import Effect, Mean, has_only_effect
from twicefit.formulas.inference.interactions import Interaction, SimpleTest
from twicefit.formulas.inference.predictors import Groups, Quantity, settings_of
from twicefit.formulas.inference.topics import Topic
from twicefit.formulas.sample.variables import NumericVariable
from twicefit.reporting.document.blocks import Table
from twicefit.reporting.document.text import Text, Words, as_text, cite, join, say, series
from twicefit.reporting.style import apa, units
from twicefit.reporting.style.nouns import each_level
from twicefit.reporting.style.prose import sentence, some_of, the

from .clauses import conditional, has_other_step
from .factors import differs
from .figures import by_cell, draws_cells
from .lower_terms import lower_tests
from .patterns import extremes, pattern, ranking, simple_tests, three_way_sentences
from .regions import regions_sentence
from .simple_differences import how_they_differ, simple_differences
from .simple_slopes import listed_slopes, significant_slopes, slopes_range, trend
from .tables.effects import probes_table, simple_tests_table, slopes_table
from .tables.means import has_tiny_cell, means_table
from .voice import Voice

_MOST_IN_PROSE = 4
_MOST_LEVELS_NAMED = 8


def interaction_passage(
    voice: Voice, passage: Passage, found: Interaction, opening: Words, pointer: Words
) -> tuple[list[Text], list[Table]]:
    """Follow up an interaction that is significant or focal, or is a moderation."""
    topic, holds = passage.topic, voice.is_significant(passage.verdict)
    has_lower = any(each.detail for each in passage.lower)
    probed, tables = _probed(voice, passage, found)
    sentences = [_verdict(voice, passage, found, opening)]
    has_slopes = isinstance(found.focal, Quantity)
    is_moderation = has_slopes and tells_both_sides(found) and passage is voice.findings.passages[0]
    # Without an interaction, the groups' difference at the mean says what three more would.
    is_focal = passage.is_asked or (voice.findings.has_focal and has_slopes)
    if holds or is_focal or is_moderation or not has_lower:
        sentences += [three_way_sentences(voice, found) if holds else Text(), probed]
        if found.unestimable:
            places = some_of([voice.everywhere(at) for at in found.unestimable], "combination", 3)
            sentences.append("The data give no estimate " + places + ".")
        if topic.crossed and found.probes:
            sentences.append(_averaged_over(voice, topic))
    if holds:
        sentences.append(regions_sentence(voice, found))
    if found.means:
        has_limits = not has_tiny_cell(voice, found.means)
        means = _in_order_of(topic, found.means)
        tables.append(means_table(voice, f"means: {topic.name}", means, has_limits=has_limits))
        if passage.is_central and not draws_cells(passage):
            kind = f"adjusted {voice.means}" if voice.held(topic.predictors) else voice.means
            sentences.append(cite(tables[-1].key) + f" gives the {kind} {by_cell(voice, passage)}.")
    # A figure draws the slopes, which are the moderator's own if groups are focal.
    closing = [
        as_text(pointer),
        Text() if has_lower or _is_told(voice, passage) else _reverse(voice, found),
    ]
    sentences += closing if has_slopes else closing[::-1]
    if not tells_both_sides(found):
        sentences.append(lower_tests(voice, passage))
    if topic.omitted:
        absent = series((" × ".join(map(voice.predictor, each)) for each in topic.omitted), "or")
        sentences.append(
            say(
                "The model has no separate term for {absent}, so these results depend on where "
                "zero lies.",
                absent=absent,
            )
        )
    return sentences, tables


def _in_order_of(topic: Topic, means: Sequence[Mean]) -> list[Mean]:
    """Order each cell's factors as the term does, and so as the table of tests does."""
    places = {part: place for place, part in enumerate(topic.parts)}
    return [
        replace(mean, at=tuple(sorted(mean.at, key=lambda at: places.get(at.predictor, 0))))
        for mean in means
    ]


def _averaged_over(voice: Voice, topic: Topic) -> Text:
    if topic.is_factorial:
        others = series(the(voice.predictor(each)) for each in topic.crossed)
        return "These comparisons are averaged over " + others + "."
    return "These estimates hold " + voice.standing(topic.crossed) + "."


def tells_both_sides(found: Interaction) -> bool:
    """A moderation's simple slopes, and its moderator's own part, leave no lower term untold."""
    if isinstance(found.focal, Groups):
        return bool(found.reverse_probes)
    return found.focal.has_one_slope and len(found.moderators) == 1 and bool(found.reverse)


def interaction_gist(voice: Voice, found: Interaction) -> Text:
    """Give the few estimates that show how an interaction goes."""
    if _is_brief(found) and found.effects:
        return _listed(voice, found.focal, found.effects)
    others = [each for each in found.reverse_probes if isinstance(each, Effect)]
    return _listed(voice, found.moderators[0], others) if others else Text()


def _verdict(voice: Voice, passage: Passage, found: Interaction, opening: Words) -> Text:
    verdict, moderator = voice.is_significant(passage.verdict), found.moderators[0]
    statistics = voice.test(passage.test)
    if row := passage.estimate:
        is_coefficient = row.term == passage.topic.columns[0].name
        symbol = "interaction *b*" if len(found.moderators) == 1 and verdict is not None else "*b*"
        symbol = symbol if is_coefficient else "difference"
        if passage.topic.absorbed and _is_between_cells(passage):
            symbol = "difference in differences"
        statistics = voice.statistics(row, symbol)
    if passage.topic.is_factorial and not (passage.topic.absorbed and passage.estimate):
        tested = join([voice.test(passage.test), voice.eta_squared(passage)], ", ")
        statistics = join([tested, _difference_in_differences(voice, passage)], "; ")
    elif (shares := voice.findings.shares.get(passage.topic)) and not (
        voice.is_brief or voice.absorbed or _is_last_step(voice, passage)
    ):
        gain = apa.proportion(shares.sr_squared, apa.usual_decimals(3))
        statistics = join([statistics, apa.stat("Δ*R*²", gain)], ", ")
    if len(found.moderators) > 1 or verdict is None or passage.topic.is_factorial:
        ending = "was statistically significant" if verdict else "was not statistically significant"
        clause = say(
            "{name} {ending}",
            name=voice.term(passage.topic),
            ending="could not be tested" if verdict is None else ending,
        )
        return sentence(opening, clause, statistics)
    if isinstance(moderator, Quantity):
        verb, by = (
            "varied" if verdict else "did not vary",
            f"with {the(voice.predictor(moderator))}",
        )
    else:
        verb, by = "differed" if verdict else "did not differ", voice.by(moderator)
    clause = say(
        "the {adjusted}association between {x} and {y} {verb} significantly {by}",
        adjusted="adjusted " if not opening and voice.has_covariates else "",
        x=the(
            voice.slope_name(found.focal)
            if _is_logged(found.focal)
            else voice.predictor(found.focal)
        ),
        y=f"the {voice.mean('ratio')}" if voice.is_logistic else the(voice.outcome),
        verb=verb,
        by=by,
    )
    slope = moderator if isinstance(found.focal, Groups) else found.focal
    scale = [voice.in_scale] if voice.in_scale else []
    if has_other_step(slope):  # The slopes that follow do.
        assert isinstance(slope, Quantity)
        unit = units.per(voice.source_unit(slope), voice.source(slope))
        scale.append("per day" if slope.is_date or slope.is_time else f"per {unit}")
    if passage.estimate and statistics and scale:
        clause += "; " + " ".join(scale)
    return sentence(opening, clause, statistics)


def _is_between_cells(passage: Passage) -> bool:
    """A product of two columns whose values are not 1 apart has a coefficient per unit instead."""
    parts = passage.topic.parts
    numbered = (p for p in parts if isinstance(p.variables[0], NumericVariable))
    return (
        passage.topic.is_factorial
        and len(parts) == 2
        and all(float(b.value) - float(a.value) == 1 for a, b in map(settings_of, numbered))
    )


def _difference_in_differences(voice: Voice, passage: Passage) -> Text:
    """An author who names a 2 × 2 interaction wants its size."""
    row = passage.estimate
    if not (row and passage.is_asked and _is_between_cells(passage)) or voice.is_brief:
        return Text()
    scale = {"log": "on the log scale, ", "log odds": "in log odds, "}
    places = apa.column_decimals([row])[0]
    size = apa.stat("difference in differences", apa.estimate(row, places))
    limits = apa.interval(*apa.limits(row, places), voice.findings.level)
    return scale.get(voice.findings.outcome.kind, "") + size + ", " + limits


def _is_last_step(voice: Voice, passage: Passage) -> bool:
    """The account of the steps has then given its ΔR²."""
    steps = voice.findings.steps
    return len(steps) > 1 and set(steps[-1].added) == set(passage.topic.terms)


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
    key, has_slope = f"slopes: {passage.topic.name}", _has_slope(found.focal)
    if has_slope:
        table = slopes_table(voice, key, found.effects)
    elif _is_brief(found):
        listed = _listed(voice, found.focal, found.effects or found.tests)
        values = _unmarked_values(voice, found.focal, found.moderators[0])
        holds = voice.is_significant(passage.verdict)
        course = how_they_differ(voice, found.effects) or extremes(voice, found)
        return join([listed, values, course if holds else None]), []
    else:
        table = (probes_table if found.effects else simple_tests_table)(voice, key, found)
    if has_slope and _is_brief(found):
        needs_verdicts = voice.is_significant(passage.verdict) and not voice.is_logistic
        has_regions = found.region_roles and found.region_roles[0] is found.focal
        needs_verdicts = needs_verdicts and not (has_regions and regions_sentence(voice, found))
        which = significant_slopes(voice, found) if needs_verdicts else None
        chosen = voice.how_chosen(found.moderators[0])
        see = " (" + join([chosen, "see " + cite(key)], "; ") + ")"
        listed = _listed(voice, found.focal, found.effects, see)
        return join([trend(voice, passage, found), listed, which]), [table]
    subject = f"the association between {the(focal)} and {the(voice.outcome)}"
    if isinstance(found.focal, Groups):
        subject = f"the {'comparison' if found.effects else 'test of differences'} "
        subject += voice.by(found.focal)
    places = f"{apa.spelled(len(found.probes))} values of {the(str(moderators))}"
    if len(found.moderators) > 1:
        places = f"each combination of {moderators}"
    elif isinstance(found.moderators[0], Groups):
        places = each_level(str(moderators))
    if has_slope:
        subject = f"the simple slopes of {the(voice.slope_name(found.focal))}"
    where = cite(key) + f" gives {subject} at {places}."
    return join([_course(voice, passage, found), where]), [table]


def _course(voice: Voice, passage: Passage, found: Interaction) -> Text:
    """Say how an interaction goes over more groups than a sentence can list."""
    moderator, *others = found.moderators
    if others or isinstance(moderator, Quantity) or not voice.is_significant(passage.verdict):
        return Text()
    if isinstance(found.focal, Groups):
        simple: Sequence[Effect | SimpleTest] = found.effects or found.tests
        is_whole = len(simple) == len(moderator.levels) <= _MOST_LEVELS_NAMED
        return (
            join([sentence(pattern(voice, found, simple)), extremes(voice, found)])
            if is_whole
            else Text()
        )
    return slopes_range(voice, found) if found.focal.has_one_slope else Text()


def _is_logged(predictor: Groups | Quantity) -> bool:
    return isinstance(predictor, Quantity) and predictor.shape == "log"


def _has_slope(predictor: Groups | Quantity) -> bool:
    return isinstance(predictor, Quantity) and predictor.has_one_slope


def _is_brief(found: Interaction) -> bool:
    """Say whether the estimates fit into a sentence."""
    is_curve = isinstance(found.focal, Quantity) and not found.focal.has_one_slope
    return len(found.moderators) == 1 and len(found.probes) <= _MOST_IN_PROSE and not is_curve


def _listed(
    voice: Voice,
    subject: Groups | Quantity,
    probed: Sequence[Effect | SimpleTest],
    ending: Words = "",
) -> Text:
    """Give one predictor's slopes, differences or tests at a few values of another."""
    effects = [each for each in probed if isinstance(each, Effect)]
    if not effects:
        return simple_tests(voice, [each for each in probed if isinstance(each, SimpleTest)])
    if isinstance(subject, Groups):
        return simple_differences(voice, effects)
    # A table of slopes has log odds, so the intervals of odds ratios stand only here.
    intervals = voice.is_logistic or not ending
    return sentence(listed_slopes(voice, effects, "simple slopes", intervals=intervals) + ending)


def _unmarked_values(voice: Voice, subject: Groups | Quantity, along: Groups | Quantity) -> Text:
    """Say how values were chosen, unless two groups' differences have each named a percentile."""
    is_marked = has_only_effect(subject) and isinstance(subject, Groups)
    return Text() if is_marked and settings_of(along)[0].percentile else voice.percentiles([along])


def _is_told(voice: Voice, passage: Passage) -> bool:
    """Two interactions beneath a third may share a moderator, whose own part is told once."""
    found = passage.detail
    assert isinstance(found, Interaction)
    family = next((top.lower for top in voice.findings.passages if passage in top.lower), ())
    earlier = (each.detail for each in takewhile(lambda each: each is not passage, family))
    return bool(found.reverse) and any(
        isinstance(each, Interaction) and each.reverse and each.moderators == found.moderators
        for each in earlier
    )


def _reverse(voice: Voice, found: Interaction) -> Text:
    """Give the moderator's own part."""
    if found.reverse_probes:
        listed = _listed(voice, found.moderators[0], found.reverse_probes)
        return (
            listed
            if tells_both_sides(found)
            else join([listed, _unmarked_values(voice, found.moderators[0], found.focal)])
        )
    if not (reverse := found.reverse):
        return Text()
    assert isinstance(found.focal, Quantity)
    value = float(reverse.at[0].value)
    # A skewed column's SD is no yardstick for its geometric mean.
    places = apa.decimals_for(value, least=0) if found.focal.is_centred_apart else None
    mean = voice.value(found.focal, value, places)
    kind = "geometric mean" if found.focal.is_centred_apart else "mean"
    where = f"with {the(voice.source(found.focal))} at its {kind} of {mean}"
    if found.overlap and not found.overlap[0] <= value <= found.overlap[1]:
        where += ", which lies outside the range of " + (
            "one group" if len(settings_of(found.moderators[0])) == 2 else "some groups"
        )
    if isinstance(reverse, SimpleTest):
        clause = differs(voice, reverse.groups, reverse.test)
        if voice.is_significant(reverse.test) and (order := found.reverse_ranking):
            clause += f"; {voice.pronoun} {voice.was} {ranking(voice, order[-1], order[0])}"
        return sentence(where, clause)
    return sentence(where, conditional(voice, reverse))
