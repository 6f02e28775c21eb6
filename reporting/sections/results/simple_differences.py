"""Two groups' difference at several values of another predictor. All keep their signs."""

from collections.abc import Sequence
from itertools import groupby

from twicefit.formulas.inference.effects import Effect
from twicefit.formulas.inference.predictors import Groups, Setting
from twicefit.reporting.document.text import Text, join
from twicefit.reporting.style import apa
from twicefit.reporting.style.prose import semicolons, sentence, the

from .voice import Voice


def simple_differences(voice: Voice, effects: Sequence[Effect]) -> Text:
    """Give one verdict for all if they agree, and else a sentence to each verdict."""
    first, places = effects[0], max(voice.decimals(each.size) for each in effects)
    verdicts = {_verdict(voice, each, again=False) for each in effects}
    if len(verdicts) > 1 or len(effects) == 1:
        if isinstance(first.at[0].predictor, Groups):
            effects = sorted(
                effects, key=lambda e: (not voice.is_significant(e.row), _way(voice, e))
            )
        runs = [list(run) for _, run in groupby(effects, key=lambda each: _way(voice, each))]
        return join(_run(voice, run, places, again=run is not runs[0]) for run in runs)
    moderator = first.at[0].predictor
    values = "level" if isinstance(moderator, Groups) else f"of {apa.spelled(len(effects))} values"
    if isinstance(moderator, Groups) and len(effects) < len(moderator.levels):
        values = "estimable level"
    which = "each" if voice.is_significant(first.row) else "either" if len(effects) == 2 else "any"
    parts = [
        _place(voice, each.at[0], again=True) + ", " + _statistics(voice, each, places)
        for each in effects
    ]
    listed = join(parts[:-1], "; ") + "; and " + parts[-1]
    return sentence(
        f"{verdicts.pop()} at {which} {values} of {the(voice.source(moderator))}: " + listed
    )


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
        return f"the {'odds' if voice.is_logistic else 'two'} did not differ significantly"
    return f"{subject} did not differ significantly {voice.between(this, that)}"


def _statistics(voice: Voice, effect: Effect, places: int) -> Text:
    symbol = "*OR*" if effect.size.scale == "ratio" else "difference"
    size = apa.stat(symbol, voice.change(effect.size, places))
    return join([size, voice.interval(effect.size, decimals=places), voice.test(effect.row)], ", ")
