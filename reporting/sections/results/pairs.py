"""The pairwise contrasts of a factor, in words."""

from collections.abc import Sequence
from dataclasses import replace

from twicefit.formulas.inference.effects import Effect
from twicefit.formulas.inference.means import Adjustment, Comparison
from twicefit.formulas.inference.predictors import Setting
from twicefit.reporting.document.blocks import Table
from twicefit.reporting.document.text import Text, Words, cite, join, say, using
from twicefit.reporting.sections import procedures
from twicefit.reporting.style import apa
from twicefit.reporting.style.prose import semicolons, sentence

from .voice import Voice

MOST_PAIRS_NAMED = 3


def listed_differences(
    voice: Voice, contrasts: Sequence[Effect], adjustment: Adjustment | None
) -> Text:
    opening = "with " + _method(adjustment) + "’s adjustment" if adjustment else None
    sizes = _sizes(voice, contrasts, adjustment)
    return sentence(opening, f"the {voice.comparison(contrasts[0].size)} was " + sizes)


def _method(adjustment: Adjustment) -> Text:
    return using(adjustment.title(), procedures.ADJUSTMENTS[adjustment])


def _sizes(voice: Voice, contrasts: Sequence[Effect], adjustment: Adjustment | None) -> Text:
    """Holm's p values and Bonferroni's intervals can disagree, so only a table has both."""
    parts = []
    for each in contrasts:
        where = f" {voice.everywhere(each.at)}" if each.at else ""
        statistics = [None if adjustment == "holm" else voice.interval(each.size), _p(voice, each)]
        size = f"{voice.change(each.size)} {voice.contrast(each)}{where}"
        parts.append(join([size, *statistics], ", "))
    return semicolons(parts)


def every_pair(voice: Voice, contrasts: Sequence[Effect], adjustment: Adjustment) -> Text:
    """Give the sizes of the few pairs that differed, and the tests of those that did not."""
    significant = [each for each in contrasts if voice.is_significant(each.row)]
    idle = [each for each in contrasts if voice.is_significant(each.row) is False]
    places = _places(voice, contrasts)
    clauses = [_gaps(voice, significant, adjustment, places)] if significant else []
    if idle:
        pairs = [
            join(
                [
                    voice.between(*each.between, again=each is not idle[0]),
                    _statistics(voice, each, adjustment, places),
                ],
                ", ",
            )
            for each in idle
            if each.between
        ]
        clauses.append("no significant difference was found " + semicolons(pairs, "or"))
    opening = (
        ("in " if significant else "however, in ") + _method(adjustment) + "-adjusted comparisons"
    )
    return join(sentence(opening if each is clauses[0] else None, each) for each in clauses)


def _statistics(voice: Voice, contrast: Effect, adjustment: Adjustment, places: int) -> Text:
    symbol = "*OR*" if voice.is_logistic else "difference"
    interval = None if adjustment == "holm" else voice.interval(contrast.size, decimals=places)
    return join(
        [apa.stat(symbol, voice.change(contrast.size, places)), interval, _p(voice, contrast)], ", "
    )


def _places(voice: Voice, contrasts: Sequence[Effect]) -> int:
    return max(voice.decimals(each.size) for each in contrasts)


def _gaps(voice: Voice, contrasts: Sequence[Effect], adjustment: Adjustment, places: int) -> Text:
    """Say by how much one group of each pair lay above or below the other."""
    parts: list[Text] = []
    for each in contrasts:
        assert each.between
        size, (this, that) = each.size, each.between
        is_swapped = size.scale == "outcome" and size.value < 0  # Lists read best one way.
        if is_swapped:
            this, that = that, this
        than = "as" if voice.is_manyfold(size) else "than"
        groups = f"{voice.where(this, again=bool(parts))} {than} {voice.where(that, again=True)}"
        if size.scale == "ratio":
            gap = f"{'higher' if size.value > 1 else 'lower'} {groups}, "
            words: Words = gap + apa.stat("*OR*", voice.change(size, places))
        elif voice.is_manyfold(size):
            words = f"{voice.times(size)} {groups}"
        else:
            gap = voice.gap(replace(size, value=-size.value) if is_swapped else size, places)
            words = f"{gap} {groups}"
        interval = voice.interval(size, unsigned=size.scale != "ratio", decimals=places)
        parts.append(
            join([words, None if adjustment == "holm" else interval, _p(voice, each)], ", ")
        )
    return f"{voice.centre_was} " + semicolons(parts)


def _p(voice: Voice, contrast: Effect) -> Text:
    p = contrast.row.p_value
    return Text() if p is None or voice.is_brief else apa.stat("*p*", apa.p_value(p, voice.alpha))


def counted_pairs(voice: Voice, found: Comparison, table: Table | None) -> Text:
    tested = [each for each in found.contrasts or () if each.row.p_value is not None]
    if not tested:
        return cite(table.key) + " gives the pairwise differences." if table else Text()
    significant = [each for each in tested if voice.is_significant(each.row)]
    total = apa.counted(len(tested), "pairwise difference")
    if len(tested) == 1:
        how_many = f"the {total} that could be tested {'was' if significant else 'was not'}"
    elif len(significant) == len(tested):
        how_many = f"all {total} were"
    elif significant:
        verb = "were" if len(significant) > 1 else "was"
        how_many = f"{apa.spelled(len(significant))} of the {total} {verb}"
    else:
        how_many = f"none of the {total} was"
    verdict = say(
        "{after} {method}’s adjustment, {how_many} significant{see}.",
        after="After" if significant else "However, after",
        method=_method(found.adjustment),
        how_many=how_many,
        see=" (see " + cite(table.key) + ")" if table else "",
    )
    # A table has the sizes, so the text repeats only a lone one.
    if 0 < len(significant) <= (1 if table else MOST_PAIRS_NAMED):
        return join(
            [verdict, sentence(_gaps(voice, significant, found.adjustment, _places(voice, tested)))]
        )
    if order := higher_groups(voice, significant):
        return join([verdict, sentence(order)])
    return join([verdict, largest_pair(voice, found) if significant and not table else None])


def higher_groups(voice: Voice, contrasts: Sequence[Effect], *, turned: bool = False) -> Text:
    """Say which groups lay above which, as a clause, if that is short. `turned` is the reverse."""
    below: dict[Setting, list[Setting]] = {}
    for each in contrasts:
        assert each.between
        high, low = each.between if (each.row.estimate > 0) != turned else each.between[::-1]
        below.setdefault(high, []).append(low)
    above: dict[frozenset[Setting], list[Setting]] = {}
    for high, lows in below.items():
        above.setdefault(frozenset(lows), []).append(high)
    if not 0 < len(above) <= MOST_PAIRS_NAMED:
        return Text()
    clauses = [
        f"{voice.wherever(highs, again=place > 0)} than "
        f"{voice.wherever(below[highs[0]], again=True)}"
        for place, highs in enumerate(above.values())
    ]
    listed = (
        join(clauses[:-1], "; ") + "; and " + clauses[-1]
        if clauses[2:]
        else join(clauses, ", and higher ")
    )
    return f"{voice.centre_was} higher " + listed


def largest_pair(voice: Voice, found: Comparison) -> Text:
    tested = [each for each in found.contrasts or () if each.row.p_value is not None]
    if not tested:
        return Text()
    largest = max(tested, key=lambda each: abs(each.row.estimate))
    if largest.size.scale != "outcome":
        return sentence(
            "in the largest difference",
            _gaps(voice, [largest], found.adjustment, _places(voice, tested)),
        )
    assert largest.between
    size = voice.gap(largest.size).rpartition(" ")[0]
    is_tukey = found.adjustment == "tukey"
    text = sentence(
        f"the largest difference was {size}",
        voice.between(*largest.between),
        voice.interval(largest.size, unsigned=True, kind="Tukey-adjusted ") if is_tukey else None,
    )
    return using(text, procedures.ADJUSTMENTS["tukey"]) if is_tukey else text
