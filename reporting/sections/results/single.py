"""Sentences for one slope or one difference."""

from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.inference.effects import Effect
from twicefit.formulas.inference.predictors import Groups, Quantity
from twicefit.reporting.document.text import Text, Words, join, say
from twicefit.reporting.style import apa, units
from twicefit.reporting.style.prose import sentence

from .voice import Voice


def effect_sentences(voice: Voice, passage: Passage, effect: Effect, opening: Words) -> list[Text]:
    """Give the size, then the test; where that is not significant, give no direction."""
    size, row = effect.size, effect.row
    is_coefficient = row.term in {column.name for column in passage.topic.columns}
    symbol = "*b*" if is_coefficient else "difference"
    sizes = _effect_sizes(voice, row.term)
    if voice.is_significant(row) is False:
        subject = _no_claim(voice, effect, adjusted=not opening)
        return [
            sentence(opening, subject, voice.statistics(row, symbol), sizes),
            _compatible(voice, effect),
        ]
    if size.scale in ("outcome", "standard deviations") and size.value == row.estimate:
        statistics = voice.statistics(row, symbol)
    else:
        coefficient = apa.stat(symbol, apa.fixed(row.estimate, apa.estimate_decimals(row)))
        statistics = join([voice.interval(size, unsigned=True), coefficient, voice.test(row)], ", ")
    return [sentence(opening, claim(voice, effect, adjusted=not opening), statistics, sizes)]


def effect_gist(voice: Voice, effect: Effect, opening: Words) -> Text:
    """Give the size and its interval alone."""
    if voice.is_significant(effect.row) is False:
        return sentence(opening, _no_claim(voice, effect, adjusted=not opening))
    interval = voice.interval(effect.size, unsigned=True)
    return sentence(opening, claim(voice, effect, adjusted=not opening), interval)


def claim(voice: Voice, effect: Effect, *, adjusted: bool = False) -> Text:
    """Say how much higher or lower the outcome was, as a clause."""
    size = effect.size
    mean = voice.mean(size.scale, adjusted=adjusted)
    number, unit = voice.number(size, abs(size.value)), voice.change_unit(size)
    direction = "higher" if size.value > 0 else "lower"
    if effect.between:
        this, that = voice.where(effect.between[0]), voice.where(effect.between[1], again=True)
        if not size.value:
            return say("the {mean} was the same {a} as {b}", mean=mean, a=this, b=that)
        gap = f"{units.amount(number, unit)} {direction}"
        return say("the {mean} was {gap} {a} than {b}", mean=mean, gap=gap, a=this, b=that)
    assert isinstance(effect.predictor, Quantity)
    if not size.value:
        return say(
            "the {mean} did not vary with {x}", mean=mean, x=voice.predictor(effect.predictor)
        )
    return say(
        "{step} was associated with {gap} {direction} {mean}",
        step=voice.increment(effect.predictor),
        gap=units.attributive(number, unit),
        direction=direction,
        mean=mean,
    )


def conditional(voice: Voice, effect: Effect) -> Text:
    """Word an effect that holds at some value, with its interval and test, as a clause."""
    if voice.is_significant(effect.row) is not False:
        interval = voice.interval(effect.size, unsigned=True)
        return join([claim(voice, effect), interval, voice.test(effect.row)], ", ")
    size = f"difference = {voice.change(effect.size)}"
    if isinstance(effect.predictor, Quantity):
        size += f" {voice.contrast(effect)}"
    statistics = [voice.interval(effect.size), voice.test(effect.row)]
    return join([_no_claim(voice, effect), size, *statistics], ", ")


def _no_claim(voice: Voice, effect: Effect, *, adjusted: bool = False) -> Text:
    if isinstance(effect.predictor, Groups) and effect.between:
        return say(
            "the {mean} did not differ significantly between {this} and {that}",
            mean=voice.mean(effect.size.scale, adjusted=adjusted),
            this=voice.group(effect.between[0])[1],
            that=voice.group(effect.between[1])[1],
        )
    return say(
        "the {adjusted}association between {x} and {y} was not statistically significant",
        adjusted="adjusted " if adjusted and voice.has_covariates else "",
        x=voice.names.variable(effect.predictor.variables[0]),
        y=voice.outcome,
    )


def _compatible(voice: Voice, effect: Effect) -> Text:
    size = effect.size
    if size.low is None or size.high is None:
        return Text()
    low, high = (
        units.amount(voice.number(size, abs(end)), voice.change_unit(size))
        for end in (size.low, size.high)
    )
    return say(
        "The data are compatible with a {mean} from {low} lower to {high} higher {where}.",
        mean=voice.mean(size.scale),
        low=low,
        high=high,
        where=voice.where(effect.between[0]) if effect.between else voice.contrast(effect),
    )


def _effect_sizes(voice: Voice, name: str) -> Text:
    size = next((each for each in voice.findings.effect_sizes if each.term == name), None)
    if size is None or size.beta is None:
        return Text()
    beta = apa.stat("β", apa.fixed(size.beta))
    if size.sr_squared is None or not voice.has_covariates:
        return beta
    return beta + ", " + apa.stat("*sr*²", apa.proportion(size.sr_squared))
