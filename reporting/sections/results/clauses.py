"""Clauses for one slope or one difference."""

from collections.abc import Mapping
from dataclasses import replace

from twicefit.formulas.inference.effects import Effect
from twicefit.formulas.inference.predictors import Groups, Quantity, Setting
from twicefit.reporting.document.text import Text, Words, as_text, join, say
from twicefit.reporting.style import apa, units
from twicefit.reporting.style.prose import the

from .voice import Voice

_LEAST_READABLE = 0.1


def claim(
    voice: Voice,
    effect: Effect,
    *,
    adjusted: bool = False,
    asides: Mapping[Setting, Text] = {},
    has_b: bool = False,
    has_size: bool = True,
) -> Text:
    """Say how much higher or lower the outcome was, as a clause. `asides` follow their groups.

    With `has_b`, the coefficient follows.
    Without `has_size`, a signed difference between two groups follows.
    """
    size = effect.size
    mean = voice.mean(size.scale, adjusted=adjusted)
    amount = voice.size_in_words(size, effect.row if has_b else None)
    direction = "higher" if size.value > (1 if size.scale == "ratio" else 0) else "lower"
    gap, than = units.gap(amount, direction), "than"
    if not has_size:
        gap = f"significantly {direction}"
    elif voice.is_manyfold(size):
        gap, than = voice.times(size), "as"
    if effect.between:
        this, that = (
            join([voice.where(each, again=each is effect.between[1]), asides.get(each)])
            for each in effect.between
        )
        if size.scale == "ratio":  # A percentage would be read as one of probabilities.
            return say(
                "the {odds} were {more} {a} than {b}", odds=mean, more=direction, a=this, b=that
            )
        if not size.value:
            return say("the {mean} was the same {a} as {b}", mean=mean, a=this, b=that)
        return join([f"the {mean} {voice.was} {gap}", this, than, that])
    assert isinstance(effect.predictor, Quantity)
    if not size.value:
        return say(
            "the {mean} did not vary with {x}", mean=mean, x=voice.predictor(effect.predictor)
        )
    # The step follows the size: one that was brought down to the coefficient is for one unit.
    is_per_unit = _is_enlarged(effect) and has_one_scale(effect)
    step = voice.increment(effect.predictor, per_unit=is_per_unit)
    if size.scale == "ratio":
        return as_text(f"{step} was associated with {direction} {mean}")
    if size.scale == "outcome" and not voice.change_unit(size):  # The outcome is a count.
        things = (
            f"{'more' if size.value > 0 else 'fewer'} {voice.outcome.removeprefix('number of ')}"
        )
        return as_text(f"{step} was associated with {amount} {things} on average")
    return as_text(f"the {mean} {voice.was} {gap} for {step}")


def conditional(
    voice: Voice,
    effect: Effect,
    *,
    with_test: bool = True,
    adjusted: bool = False,
    asides: Mapping[Setting, Text] = {},
) -> Text:
    """Word an effect that holds at some value, as a clause. Beside a test, it keeps its sign."""
    size, row, holds = effect.size, effect.row, voice.is_significant(effect.row)
    is_slope = not effect.between and size.scale != "ratio" and not is_timed(voice, effect)
    if is_slope and with_test and holds is not False and not voice.is_brief:
        return with_coefficient(voice, effect, voice.statistics(row, "slope"), adjusted=adjusted)
    if is_slope and with_test and has_one_scale(effect) and not voice.is_brief:
        finding = no_claim(voice, effect, adjusted=adjusted)
        return join([finding, voice.statistics(row, "slope")], ", ")
    is_signed = bool(asides) or (with_test and not voice.is_brief)
    parts: list[Words]
    if holds is False:
        finding = no_claim(voice, effect, adjusted=adjusted, asides=asides)
        parts = [finding, signed_size(voice, effect), voice.interval(size)]
    else:
        has_size = not (is_signed and holds and effect.between)
        if voice.is_manyfold(size):  # A multiple needs no sign.
            has_size, is_signed = True, False
        parts = [claim(voice, effect, adjusted=adjusted, asides=asides, has_size=has_size)]
        if is_signed or size.scale == "ratio":
            parts.append(signed_size(voice, effect, says_step=False))
        parts.append(voice.interval(size, unsigned=not is_signed and size.scale != "ratio"))
    return join([*parts, voice.test(row) if with_test else None], ", ")


def with_coefficient(
    voice: Voice,
    effect: Effect,
    statistics: Text,
    *,
    adjusted: bool,
    asides: Mapping[Setting, Text] = {},
) -> Text:
    """Say how much higher or lower, and then give the signed coefficient, as a clause."""
    if _reads_per_unit(voice, effect):
        effect = replace(effect, size=replace(effect.size, value=effect.row.estimate))
    finding = claim(voice, effect, adjusted=adjusted, asides=asides, has_b=True)
    if not (voice.has_covariates or effect.between or effect.at) and voice.is_significant(
        effect.row
    ):
        finding += ", a significant association"  # No test of the model will say so.
    scale = voice.scale_beside(effect.size, effect.row)
    in_unit = scale and f"{scale} "
    if has_one_scale(effect):
        return join([finding + (f"; {in_unit}".rstrip() if in_unit else ""), statistics], ", ")
    # The coefficient has another scale than the words, so it gets a clause of its own.
    if effect.size.scale != "percent":
        return join([finding + f"; {in_unit}{per_unit(voice, effect)}", statistics], ", ")
    per = per_unit(voice, effect) if has_other_step(effect.predictor) else None
    interval = voice.interval(effect.size, unsigned=True)
    return join([join([finding, interval], ", ") + "; on the log scale", per, statistics], ", ")


def no_claim(
    voice: Voice, effect: Effect, *, adjusted: bool = False, asides: Mapping[Setting, Text] = {}
) -> Text:
    if isinstance(effect.predictor, Groups) and effect.between:
        this, that = (
            join([voice.group(each, again=each is effect.between[1])[1], asides.get(each)])
            for each in effect.between
        )
        return say(
            "the {mean} did not differ significantly {between}",
            mean=voice.mean(effect.size.scale, adjusted=adjusted),
            between="between " + this + " and " + that
            if asides
            else voice.between(*effect.between),
        )
    return say(
        "the {adjusted}association between {x} and {y} was not statistically significant",
        adjusted=("adjusted " if adjusted and voice.has_covariates else "")
        + ("linear " if effect.predictor.name in voice.findings.curved else ""),
        x=the(voice.names.variable(effect.predictor.variables[0])),
        y=the(voice.outcome),
    )


def signed_size(voice: Voice, effect: Effect, *, says_step: bool = True) -> Words:
    size = voice.change(effect.size)
    step = "" if effect.between or not says_step else f" {voice.contrast(effect)}"
    if effect.size.scale == "ratio":
        return apa.stat("*OR*", size) + step
    return f"{'difference' if effect.between else 'estimate'} = {size}{step}"


def has_other_step(predictor: Groups | Quantity) -> bool:
    """Its sizes are told for another step than the one unit of its coefficient."""
    if isinstance(predictor, Groups) or not predictor.has_one_slope:
        return False
    return predictor.increment.kind == "units" and predictor.increment.step != 1


def per_unit(voice: Voice, effect: Effect) -> str:
    """Say what the coefficient measures."""
    quantity = effect.predictor
    if isinstance(quantity, Groups) or quantity.increment.step == 1:
        return "as a proportion"
    variable = quantity.variables[0]
    if quantity.is_date:
        return "per day"
    unit = units.per(voice.names.unit_of(variable), voice.names.variable(variable))
    is_named = (
        quantity.increment.kind == "units" and quantity.increment.step == quantity.increment.size
    )
    return "per unit" if is_named and unit.startswith("unit of") else f"per {unit}"


def has_one_scale(effect: Effect) -> bool:
    size = effect.size
    return size.scale in ("outcome", "standard deviations") and size.value == effect.row.estimate


def is_timed(voice: Voice, effect: Effect) -> bool:
    """Times are held in days, and the coefficient of a day says nothing of a race or a task."""
    is_time = isinstance(effect.predictor, Quantity) and effect.predictor.is_time
    return is_time and bool(voice.is_significant(effect.row))


def _reads_per_unit(voice: Voice, effect: Effect) -> bool:
    """A coefficient that is large enough to read needs no second size, for a larger step.

    Predictors of one unit keep one step, so that their sizes can be compared.
    """
    told = [each.detail for each in voice.findings.passages]
    # An interaction's simple slopes take the larger step.
    if not _is_enlarged(effect) or not any(each is effect for each in told):
        return False
    unit = voice.source_unit(effect.predictor)
    alike = [
        each
        for each in told
        if isinstance(each, Effect) and _is_enlarged(each) and voice.is_significant(each.row)
        if unit and voice.source_unit(each.predictor) == unit
    ]
    return all(abs(each.row.estimate) >= _LEAST_READABLE for each in (effect, *alike))


def _is_enlarged(effect: Effect) -> bool:
    quantity = effect.predictor
    if not isinstance(quantity, Quantity) or quantity.is_date or quantity.is_time:
        return False
    step = quantity.increment
    return step.kind == "units" and step.step == step.size > 1 and effect.size.scale == "outcome"
