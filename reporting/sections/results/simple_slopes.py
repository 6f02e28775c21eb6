"""One predictor's slopes at several values of another."""

import re
from collections.abc import Sequence

from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.inference.effects import Effect
from twicefit.formulas.inference.interactions import Interaction
from twicefit.formulas.inference.predictors import Groups, Quantity, Setting
from twicefit.reporting.document.text import Text, Words, join, series
from twicefit.reporting.style import apa, units
from twicefit.reporting.style.marks import unmarked
from twicefit.reporting.style.nouns import counted_things
from twicefit.reporting.style.prose import semicolons, sentence, the

from .voice import Voice


def listed_slopes(
    voice: Voice, slopes: Sequence[Effect], noun: str, *, intervals: bool = False
) -> Text:
    """Say what the slopes measure, and give each with where it holds, as a clause."""
    first, parts, places = slopes[0], [], _places(voice, slopes)
    for each in slopes:
        shown = voice.change(each.size, places)
        shown += " " + voice.where(each.at[0], again=each is not first)
        interval = voice.interval(each.size, decimals=places) if intervals else None
        parts.append(join([shown, interval], ", "))
    listed, moderator = semicolons(parts), first.at[0].predictor
    is_bare = not (intervals and voice.interval(first.size))
    if is_bare and len(slopes) > 1 and isinstance(moderator, Quantity):
        # Two lists, lest a value and the next slope meet at a comma.
        sizes = with_one_unit([voice.change(each.size, places) for each in slopes], "and")
        when = _when(voice, moderator, [each.at[0] for each in slopes], "and")
        listed = join([sizes, when]) + ", respectively"
    if voice.is_logistic:
        return f"the odds ratios {voice.contrast(first)} were " + listed
    if first.size.scale == "outcome":
        return f"the {noun}, {voice.contrast(first)}, were " + listed
    measure = f"differences in the {voice.mean(first.size.scale)}"
    return f"expressed as {measure} {voice.contrast(first)}, the {noun} were " + listed


def _places(voice: Voice, slopes: Sequence[Effect]) -> int:
    if voice.are_whole_sums([each.size for each in slopes]):
        return 0
    if all(each.size.value == each.row.estimate for each in slopes):  # As their table has them.
        places = voice.slope_places([each.row for each in slopes])
        sizes, unit = [each.size.value for each in slopes], voice.change_unit(slopes[0].size)
        return (
            min(places, apa.usual_decimals(2))
            if units.are_said_to_the_cent(sizes, unit)
            else places
        )
    return max(voice.decimals(each.size) for each in slopes)


def slopes_range(voice: Voice, found: Interaction) -> Text:
    if len(found.effects) < 2:
        return Text()
    low, *_, high = sorted(found.effects, key=lambda each: each.row.estimate)
    places = max(voice.decimals(each.size) for each in (low, high))
    ends = [
        f"{voice.change(each.size, places)} {voice.where(each.at[0], again=each is high)}"
        for each in (low, high)
    ]
    measure = "odds ratio" if voice.is_logistic else "simple slope"
    return sentence(f"the {measure}, {voice.contrast(low)}, ranged from {ends[0]} to {ends[1]}")


def slope_of(voice: Voice, focal: Groups | Quantity) -> str:
    """A logistic model's slopes are told as odds ratios."""
    measure = "odds ratio for" if voice.is_logistic else "slope of"
    return f"the {measure} {the(voice.slope_name(focal))}"


def trend(voice: Voice, passage: Passage, found: Interaction) -> Text:
    """Say how a slope goes with its moderator."""
    (moderator,), first, last = found.moderators, found.effects[0].row, found.effects[-1].row
    if not voice.is_significant(passage.verdict):
        return Text()
    if isinstance(moderator, Groups):
        return _steeper(voice, found.effects)
    if not go_steadily(found.effects):
        return Text()
    rises = last.estimate > first.estimate
    higher = "higher" if rises else "lower"
    if max(first.estimate, last.estimate) < 0 and not voice.is_logistic:
        higher = "less negative" if rises else "more negative"
    course = f"{slope_of(voice, found.focal)} was {higher}"
    is_clear = voice.is_significant(first) or voice.is_significant(last)
    if is_clear and first.estimate * last.estimate > 0:
        sign, grows = (
            "positive" if first.estimate > 0 else "negative",
            rises == (first.estimate > 0),
        )
        course = f"the {sign} association was {'stronger' if grows else 'weaker'}"
    return sentence(f"{course} {voice.toward(moderator)}")


def go_steadily(effects: Sequence[Effect]) -> bool:
    """Along a moderator that enters as a curve, they may rise and then fall."""
    sizes = [each.row.estimate for each in effects]
    return sizes in (sorted(sizes), sorted(sizes, reverse=True))


def _steeper(voice: Voice, slopes: Sequence[Effect]) -> Text:
    """Slopes of opposite signs show their difference as they are listed."""
    signs = {each.row.estimate > 0 for each in slopes}
    if len(signs) > 1 or len(slopes) < 2:
        return Text()
    least, *middle, most = sorted(slopes, key=lambda each: abs(each.row.estimate))
    high, low = voice.where(most.at[0]), voice.where(least.at[0], again=True)
    subject, more, top, bottom = "slope", "steeper", "steepest", "flattest"
    if voice.is_logistic:  # Its curves are drawn in probabilities, whose steepness is another.
        subject, more, top, bottom = "association", "stronger", "strongest", "weakest"
    if not middle:
        return sentence(f"the {subject} was {more} {high} than {low}")
    # An end that prints as its neighbour does would seem to be misnamed.
    places = _places(voice, slopes)
    ends = [
        f"{word} {voice.where(end.at[0])}"
        for word, end, neighbour in ((top, most, middle[-1]), (bottom, least, middle[0]))
        if voice.change(end.size, places) != voice.change(neighbour.size, places)
    ]
    if len(ends) == 2:
        ends[1] = f"{bottom} {low}"
    return sentence(f"the {subject} was " + series(ends)) if ends else Text()


def significant_slopes(voice: Voice, found: Interaction) -> Text:
    significant = [each for each in found.effects if voice.is_significant(each.row)]
    if any(each.row.p_value is None for each in found.effects):
        return Text()
    are_two = len(found.effects) == 2
    if not significant:
        return sentence(f"{'neither' if are_two else 'no'} slope differed significantly from 0")
    if len(significant) == len(found.effects):
        return sentence(f"{'both' if are_two else 'all'} slopes differed significantly from 0")
    settings, moderator = [each.at[0] for each in significant], found.moderators[0]
    if isinstance(moderator, Groups):
        places: Words = voice.wherever(settings)
    else:
        places = _when(voice, moderator, settings, "or")
    return sentence("the slope differed significantly from 0 only " + places)


def with_one_unit(amounts: Sequence[str], conjunction: str) -> Text:
    """Give a unit that all share once, at the end."""
    *firsts, last = amounts
    ending = re.search(r"(?<=\d)\D*\s[^\d]+$", unmarked(last))
    suffix = ending[0] if ending else ""
    if all(each.endswith(suffix) for each in firsts):
        firsts = [each.removesuffix(suffix) for each in firsts]
    return series([*firsts, last], conjunction)


def _when(voice: Voice, quantity: Quantity, settings: Sequence[Setting], conjunction: str) -> Text:
    """Return "when age was 20 or 30 years"."""
    name, unit = voice.source(quantity), voice.source_unit(quantity)
    values = with_one_unit([units.given(voice.cell(each), unit) for each in settings], conjunction)
    if counted_things(name) == name and not unit:
        return "at " + values + f" {name}"
    return ("on " if quantity.is_date else f"when {units.subject_was(name, unit)} ") + values
