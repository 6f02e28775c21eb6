"""Two groups' difference at several values of another predictor. All keep their signs."""

from collections.abc import Sequence
from itertools import groupby

from twicefit.formulas.inference.effects import Effect
from twicefit.formulas.inference.predictors import Groups, Setting
from twicefit.reporting.document.text import Text, join
from twicefit.reporting.style import apa
from twicefit.reporting.style.prose import semicolons, sentence, the

from .simple_slopes import go_steadily
from .voice import Voice


def simple_differences(voice: Voice, effects: Sequence[Effect]) -> Text:
    """Give one verdict for all if they agree, and else a sentence to each verdict."""
    first, places = effects[0], max(voice.decimals(each.size) for each in effects)
    moderator = first.at[0].predictor
    if isinstance(moderator, Groups):
        effects = sorted(effects, key=lambda e: (not voice.is_significant(e.row), _way(voice, e)))
    runs = [list(run) for _, run in groupby(effects, key=lambda each: _way(voice, each))]
    if len(runs) > 1 or len(effects) == 1 or isinstance(moderator, Groups):
        return join(_run(voice, run, places, again=run is not runs[0]) for run in runs)
    which = "each" if voice.is_significant(first.row) else "either" if len(effects) == 2 else "any"
    values = f"{which} of {apa.spelled(len(effects))} values of {the(voice.source(moderator))}"
    parts = [
        _place(voice, each.at[0], again=True) + ", " + _statistics(voice, each, places)
        for each in effects
    ]
    listed = join(parts[:-1], "; ") + "; and " + parts[-1]
    return sentence(f"{_verdict(voice, first, again=False)} at {values}: " + listed)


def how_they_differ(voice: Voice, effects: Sequence[Effect]) -> Text:
    """Say what a significant interaction is, where one verdict for all its differences hides it."""
    if len(effects) < 2 or len({_way(voice, each) for each in effects}) > 1:
        return Text()
    if min(each.row.estimate for each in effects) * max(each.row.estimate for each in effects) < 0:
        return sentence("however, these estimates lay in opposite directions")
    least, *middle, most = sorted(effects, key=lambda each: abs(each.row.estimate))
    subject, more, top, bottom = "difference", "larger", "largest", "smallest"
    if voice.is_logistic:
        subject, more, top, bottom = "association", "stronger", "strongest", "weakest"
    high, low = most.at[0], least.at[0]
    if not isinstance(high.predictor, Groups):
        if not go_steadily(effects):
            return Text()
        is_higher = float(high.value) > float(low.value)
        course = f"{more} {voice.toward(high.predictor, is_higher=is_higher)}"
    elif middle:
        course = f"{top} {voice.among(high)} and {bottom} {voice.among(low)}"
    else:
        course = f"{more} {voice.among(high)} than {voice.among(low)}"
    return sentence(f"the {subject} was {course}")


def _way(voice: Voice, effect: Effect) -> str:
    return _verdict(voice, effect, again=True)


def _run(voice: Voice, effects: Sequence[Effect], places: int, *, again: bool) -> Text:
    """Word differences that share a verdict."""
    first, verdict = effects[0], _verdict(voice, effects[0], again=again)
    if len(effects) == 1:
        place = _place(voice, first.at[0], again=False)
        return sentence(place, verdict, _statistics(voice, first, places))
    parts = [
        _place(voice, each.at[0], again=False) + ", " + _statistics(voice, each, places)
        for each in effects
    ]
    conjunction = "and" if voice.is_significant(first.row) else "or"
    return sentence(f"{verdict} " + semicolons(parts, conjunction))


def _place(voice: Voice, at: Setting, *, again: bool) -> str:
    if isinstance(at.predictor, Groups):
        return voice.among(at)
    rank = f" (the {at.percentile}th percentile)" if at.percentile else ""
    return voice.where(at, again=again) + rank


def _verdict(voice: Voice, effect: Effect, *, again: bool) -> str:
    assert effect.between
    size, (this, that) = effect.size, effect.between
    subject = f"the {voice.short_centre if again else voice.mean(size.scale)}"
    if effect.row.p_value is None:
        return f"{subject} could not be compared {voice.between(this, that)}"
    if voice.is_significant(effect.row):
        verb = voice.short_was if again else voice.was
        direction = "higher" if effect.row.estimate > 0 else "lower"
        clause = f"{subject} {verb} significantly {direction} {voice.where(this)}"
        return clause if again else f"{clause} than {voice.where(that, again=True)}"
    if again:
        return "the comparison was not significant"
    return f"{subject} did not differ significantly {voice.between(this, that)}"


def _statistics(voice: Voice, effect: Effect, places: int) -> Text:
    size, symbol = effect.size, "*OR*" if effect.size.scale == "ratio" else "difference"
    if voice.is_manyfold(size):
        ratio, interval = voice.multiple(size)
        return join([apa.stat("ratio", ratio), interval, voice.test(effect.row)], ", ")
    shown = apa.stat(symbol, voice.change(size, places))
    return join([shown, voice.interval(size, decimals=places), voice.test(effect.row)], ", ")
