"""Sentences for one slope or one difference."""

import math
from collections.abc import Mapping
from dataclasses import replace

from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.inference.effects import Effect
from twicefit.formulas.inference.means import are_observed
from twicefit.formulas.inference.predictors import Groups, Quantity, Setting
from twicefit.reporting.document.text import Text, Words, as_text, join, say
from twicefit.reporting.style import apa, units
from twicefit.reporting.style.prose import sentence, the

from .designs import has_no_coefficient_table, is_anova, is_two_groups
from .factors import differs, listed_means, observed
from .probabilities import in_probabilities
from .voice import Voice


def effect_sentences(voice: Voice, passage: Passage, effect: Effect, opening: Words) -> list[Text]:
    """Give the size, then the test; where that is not significant, give no direction."""
    if passage.topic.is_factorial:
        return _in_factorial(voice, passage, effect)
    size, row = effect.size, effect.row
    if size.scale == "ratio":
        return _odds_sentences(voice, passage, effect, opening)
    is_coefficient = row.term in {column.name for column in passage.topic.columns}
    # An analysis of covariance tables no coefficients.
    is_difference = effect.between and size.scale == "outcome" and has_no_coefficient_table(voice)
    # The table's b holds where the other predictors of an interaction are 0.
    symbol = "difference" if is_difference else "*b*" if is_coefficient else "slope"
    statistics = join(
        [voice.statistics(row, symbol), _effect_sizes(voice, passage, row.term)], ", "
    )
    asides = _asides(voice, passage)
    means = Text()
    # With a focal factor, the descriptive table has the observed means.
    is_tabled = voice.findings.has_focal and are_observed(passage.means) and not is_anova(voice)
    if passage.means and not asides and not (is_tabled and voice.has_covariates):
        is_said = str(opening) == str(voice.held([effect.predictor]))
        means = listed_means(voice, passage.means[::-1], says_held=not is_said, passage=passage)
    if (effect.between and not is_coefficient) or is_two_groups(voice) or _is_time(voice, effect):
        finding = conditional(voice, effect, adjusted=not opening, asides=asides)
        return [sentence(opening, finding, _cohens_d(voice, passage)), means]
    if voice.is_significant(row) is False:
        subject = _no_claim(voice, effect, adjusted=not opening, asides=asides)
        if voice.has_one_sided_test(row.term):
            opening = join([opening, "in a two-sided test"], ", ")
        if size.scale == "percent" and effect.between:  # The subject is a geometric mean.
            clause = join([subject, _difference(voice, effect), voice.interval(size)], ", ")
            return [sentence(opening, clause + "; on the log scale", statistics), means]
        is_sought = passage.is_central or (bool(opening) and passage is voice.findings.passages[0])
        size_in_words = (
            _in_words(voice, effect) if is_sought and not _is_in_words(effect) else Text()
        )
        return [sentence(opening, subject, statistics), size_in_words, means]
    finding = _with_coefficient(voice, effect, statistics, adjusted=not opening, asides=asides)
    return [sentence(opening, finding), means]


def _with_coefficient(
    voice: Voice,
    effect: Effect,
    statistics: Text,
    *,
    adjusted: bool,
    asides: Mapping[Setting, Text] = {},
) -> Text:
    """Say how much higher or lower, and then give the signed coefficient, as a clause."""
    if _reads_per_unit(effect):
        effect = replace(effect, size=replace(effect.size, value=effect.row.estimate))
    finding = claim(voice, effect, adjusted=adjusted, asides=asides, has_b=True)
    if _is_in_words(effect):
        return join([finding, statistics], ", ")
    # The coefficient has another scale than the words, so it gets a clause of its own.
    if effect.size.scale != "percent":
        return join([finding + f"; {_per(voice, effect)}", statistics], ", ")
    step = effect.predictor.increment if isinstance(effect.predictor, Quantity) else None
    per = _per(voice, effect) if step and step.kind == "units" and step.step != 1 else None
    interval = voice.interval(effect.size, unsigned=True)
    return join([join([finding, interval], ", ") + "; on the log scale", per, statistics], ", ")


def _is_in_words(effect: Effect) -> bool:
    size = effect.size
    return size.scale in ("outcome", "standard deviations") and size.value == effect.row.estimate


def _is_time(voice: Voice, effect: Effect) -> bool:
    """Times are held in days, and the coefficient of a day says nothing of a race or a task."""
    is_time = isinstance(effect.predictor, Quantity) and effect.predictor.is_time
    return is_time and bool(voice.is_significant(effect.row))


def _reads_per_unit(effect: Effect) -> bool:
    """A coefficient that is large enough to read needs no second size, for a larger step."""
    if (
        not isinstance(quantity := effect.predictor, Quantity)
        or quantity.is_date
        or quantity.is_time
    ):
        return False
    step = quantity.increment
    is_enlarged = step.kind == "units" and step.step == step.size > 1
    return is_enlarged and effect.size.scale == "outcome" and abs(effect.row.estimate) >= 0.1


def effect_gist(voice: Voice, effect: Effect, opening: Words) -> Text:
    """Give the size and its interval alone."""
    size = effect.size
    if size.scale == "ratio":
        return sentence(opening, conditional(voice, effect, adjusted=not opening, with_test=False))
    if voice.is_significant(effect.row) is False:
        clause = _no_claim(voice, effect, adjusted=not opening)
        if not voice.findings.has_focal:
            return sentence(opening, clause)
        return sentence(opening, clause, _difference(voice, effect), voice.interval(size))
    interval = voice.interval(size, unsigned=True)
    return sentence(opening, claim(voice, effect, adjusted=not opening), interval)


def claim(
    voice: Voice,
    effect: Effect,
    *,
    adjusted: bool = False,
    asides: Mapping[Setting, Text] = {},
    again: bool = False,
    has_b: bool = False,
    has_size: bool = True,
) -> Text:
    """Say how much higher or lower the outcome was, as a clause. `asides` follow their groups.

    With `again`, the sentence before had the same subject. With `has_b`, the coefficient follows.
    Without `has_size`, a signed difference between two groups follows.
    """
    size = effect.size
    mean = voice.mean(size.scale, adjusted=adjusted)
    amount = voice.size_in_words(size, effect.row if has_b else None)
    direction = "higher" if size.value > (1 if size.scale == "ratio" else 0) else "lower"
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
        gap = f"{amount if has_size else 'significantly'} {direction}"
        subject = "it was" if again and voice.was == "was" else f"the {mean} {voice.was}"
        return say("{subject} {gap} {a} than {b}", subject=subject, gap=gap, a=this, b=that)
    assert isinstance(effect.predictor, Quantity)
    if not size.value:
        return say(
            "the {mean} did not vary with {x}", mean=mean, x=voice.predictor(effect.predictor)
        )
    step = voice.increment(effect.predictor, per_unit=has_b and _reads_per_unit(effect))
    if size.scale == "ratio":
        return as_text(f"{step} was associated with {direction} {mean}")
    if size.scale == "outcome" and not voice.change_unit(size):  # The outcome is a count.
        things = (
            f"{'more' if size.value > 0 else 'fewer'} {voice.outcome.removeprefix('number of ')}"
        )
        return as_text(f"{step} was associated with {amount} {things} on average")
    return as_text(f"the {mean} {voice.was} {amount} {direction} for {step}")


def conditional(
    voice: Voice,
    effect: Effect,
    *,
    with_test: bool = True,
    adjusted: bool = False,
    asides: Mapping[Setting, Text] = {},
    again: bool = False,
) -> Text:
    """Word an effect that holds at some value, as a clause. Beside a test, it keeps its sign."""
    size, row, holds = effect.size, effect.row, voice.is_significant(effect.row)
    is_slope = not effect.between and size.scale != "ratio" and not _is_time(voice, effect)
    if is_slope and with_test and holds is not False and not voice.is_brief:
        return _with_coefficient(voice, effect, voice.statistics(row, "slope"), adjusted=adjusted)
    is_signed = bool(asides) or (with_test and not voice.is_brief)
    parts: list[Words]
    if holds is False:
        finding = _no_claim(voice, effect, adjusted=adjusted, asides=asides)
        parts = [finding, _difference(voice, effect), voice.interval(size)]
    else:
        has_size = not (is_signed and holds)
        parts = [
            claim(voice, effect, adjusted=adjusted, asides=asides, again=again, has_size=has_size)
        ]
        if is_signed or size.scale == "ratio":
            parts.append(_difference(voice, effect, says_step=False))
        parts.append(voice.interval(size, unsigned=not is_signed and size.scale != "ratio"))
    return join([*parts, voice.test(row) if with_test else None], ", ")


def _odds_sentences(voice: Voice, passage: Passage, effect: Effect, opening: Words) -> list[Text]:
    """Odds are misread, so the same finding follows in probabilities."""
    if voice.is_significant(effect.row) is False and voice.has_one_sided_test(effect.row.term):
        opening = join([opening, "in a two-sided test"], ", ")
    clause = conditional(voice, effect, adjusted=not opening)
    ratio = voice.findings.steps[-1].odds_ratios.get(effect.row.term)
    # The table has the ratio for one unit, where the words may take a larger step.
    is_clear = voice.is_significant(effect.row)
    if (
        ratio
        and is_clear
        and not effect.between
        and not math.isclose(ratio.value, effect.size.value)
    ):
        clause += f"; {_per(voice, effect)}, " + apa.stat("*OR*", voice.change(ratio))
    finding = sentence(opening, clause)
    is_few = len(voice.findings.predictors) <= 2
    is_sought = voice.findings.has_focal or (is_few and (effect.between or passage.is_central))
    return [finding, in_probabilities(voice, passage) if is_sought else Text()]


def _in_factorial(voice: Voice, passage: Passage, effect: Effect) -> list[Text]:
    assert isinstance(effect.predictor, Groups)
    verdict = differs(voice, effect.predictor, passage.test, adjusted=True)
    sentences = [sentence(verdict, voice.eta_squared(passage))]
    holds, held = voice.is_significant(passage.test), voice.held([effect.predictor])
    if passage.means and are_observed(passage.means):  # In a balanced design, weights are idle.
        held = Text()
    if holds and not voice.is_significant(effect.row):
        # The term's test gives more weight to larger cells, and the means do not.
        held = voice.held([effect.predictor])
        sentences.append(sentence("however", held, conditional(voice, effect)))
    elif holds and not held and passage.means and all(m.observed_sd for m in passage.means):
        asides = {mean.at[0]: "(" + observed(voice, mean) + ")" for mean in passage.means}
        size = conditional(voice, effect, with_test=False, asides=asides, again=True)
        return [*sentences, sentence(size, _cohens_d(voice, passage))]
    elif holds:
        size = conditional(voice, effect, with_test=False, again=True)
        sentences.append(sentence(held, size, _cohens_d(voice, passage, unsigned=True)))
    if passage.means:
        means = passage.means[::-1] if holds else passage.means  # In the difference's order.
        sentences.append(listed_means(voice, means, says_held=len(sentences) == 1, passage=passage))
    return sentences


def _difference(voice: Voice, effect: Effect, *, says_step: bool = True) -> Words:
    size = voice.change(effect.size)
    step = "" if effect.between or not says_step else f" {voice.contrast(effect)}"
    if effect.size.scale == "ratio":
        return apa.stat("*OR*", size) + step
    return f"{'difference' if effect.between else 'estimate'} = {size}{step}"


def _per(voice: Voice, effect: Effect) -> str:
    """Say what the coefficient measures."""
    quantity = effect.predictor
    if isinstance(quantity, Groups) or quantity.increment.step == 1:
        return "as a proportion"
    variable = quantity.variables[0]
    if quantity.is_date:
        return "per day"
    return f"per {units.per(voice.names.unit_of(variable), voice.names.variable(variable))}"


def _asides(voice: Voice, passage: Passage) -> dict[Setting, Text]:
    """Without covariates, each group's mean is the observed one, and stands beside its name."""
    if voice.has_covariates or passage.topic.crossed:
        return {}
    if any(mean.observed_sd is None for mean in passage.means):
        return {}
    return {mean.at[0]: "(" + observed(voice, mean) + ")" for mean in passage.means}


def _no_claim(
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
        + ("linear " if effect.predictor.name in voice.findings.bent else ""),
        x=the(voice.names.variable(effect.predictor.variables[0])),
        y=the(voice.outcome),
    )


def _in_words(voice: Voice, effect: Effect) -> Text:
    """Give the size of a coefficient whose own scale says little."""
    step = "" if effect.between else f" {voice.contrast(effect)}"
    size = f"this corresponds to a difference of {voice.change(effect.size)}{step}"
    return sentence(size, voice.interval(effect.size))


def _cohens_d(voice: Voice, passage: Passage, *, unsigned: bool = False) -> Text:
    if not (d := passage.cohens_d):
        return Text()
    size, low, high = d.estimate, d.conf_low, d.conf_high
    if unsigned and size < 0:
        size, low, high = -size, -high, -low
    parts = [
        apa.stat("Cohen’s *d*", apa.fixed(size)),
        apa.interval(apa.nonzero(low), apa.nonzero(high), voice.findings.level),
    ]
    if passage.means and not are_observed(passage.means):
        sd = voice.spread(d.pooled_sd, d.pooled_sd)
        parts.append(say("based on the unadjusted pooled *SD* of {sd}", sd=sd))
    return join(parts, ", ")


def _effect_sizes(voice: Voice, passage: Passage, name: str) -> Text:
    if passage.cohens_d:
        return _cohens_d(voice, passage)
    size = next((each for each in voice.findings.effect_sizes if each.term == name), None)
    if size is None or size.beta is None or voice.absorbed:
        return Text()
    beta = apa.stat("β", apa.fixed(size.beta))
    if size.sr_squared is None or not voice.has_covariates:
        return beta
    return beta + ", " + apa.stat("*sr*²", apa.proportion(size.sr_squared))
