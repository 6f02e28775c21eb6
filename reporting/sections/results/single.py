"""Sentences for one slope or one difference."""

import math

from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.inference.effects import Effect
from twicefit.formulas.inference.means import are_observed
from twicefit.formulas.inference.predictors import Groups, Setting
from twicefit.reporting.document.text import Text, Words, join, say
from twicefit.reporting.style import apa
from twicefit.reporting.style.prose import sentence

from .clauses import (
    claim,
    conditional,
    has_one_scale,
    has_other_step,
    is_timed,
    no_claim,
    per_unit,
    signed_size,
    with_coefficient,
)
from .designs import has_no_coefficient_table, is_anova, is_two_groups
from .factors import differs, listed_means, observed
from .probabilities import in_probabilities
from .voice import Voice

_LARGEST_RATIO = 1000
"""A ratio beyond this is for a unit that no two cases differ by."""


def effect_sentences(voice: Voice, passage: Passage, effect: Effect, opening: Words) -> list[Text]:
    """Give the size, then the test; where that is not significant, give no direction."""
    if passage.topic.is_factorial:
        return _in_factorial(voice, passage, effect)
    size, row = effect.size, effect.row
    if size.scale == "ratio":
        return _odds_sentences(voice, passage, effect, opening)
    is_coefficient = row.term in {column.name for column in passage.topic.columns}
    # An analysis of covariance tables no coefficients.
    is_difference = size.scale == "outcome" and has_no_coefficient_table(voice)
    is_difference = is_difference and not voice.has_one_sided_test(row.term)
    # The table's b holds where the other predictors of an interaction are 0.
    symbol = "*b*" if is_coefficient else "slope"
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
    is_contrast = effect.between and (is_difference or not is_coefficient)
    if is_contrast or is_two_groups(voice) or is_timed(voice, effect):
        finding = conditional(voice, effect, adjusted=not opening, asides=asides)
        return [sentence(opening, finding, _cohens_d(voice, passage)), means]
    if voice.is_significant(row) is False:
        subject = no_claim(voice, effect, adjusted=not opening, asides=asides)
        if voice.has_one_sided_test(row.term):
            opening = join([opening, "in a two-sided test"], ", ")
        if size.scale == "percent" and effect.between:  # The subject is a geometric mean.
            clause = join([subject, signed_size(voice, effect), voice.interval(size)], ", ")
            return [sentence(opening, clause + "; on the log scale", statistics), means]
        is_sought = passage.is_central or (bool(opening) and passage is voice.findings.passages[0])
        size_in_words = (
            _in_words(voice, effect) if is_sought and not has_one_scale(effect) else Text()
        )
        # A size for the larger step stands beside it: in words, or among the simple slopes.
        if has_other_step(effect.predictor) and (size_in_words or passage.topic.crossed):
            subject += "" if voice.is_brief else f"; {per_unit(voice, effect)}"
        return [sentence(opening, subject, statistics), size_in_words, means]
    finding = with_coefficient(voice, effect, statistics, adjusted=not opening, asides=asides)
    return [sentence(opening, finding), means]


def effect_gist(voice: Voice, effect: Effect, opening: Words) -> Text:
    """Give the size and its interval alone."""
    size = effect.size
    if size.scale == "ratio":
        return sentence(opening, conditional(voice, effect, adjusted=not opening, with_test=False))
    if voice.is_significant(effect.row) is False:
        clause = no_claim(voice, effect, adjusted=not opening)
        if not voice.findings.has_focal:
            return sentence(opening, clause)
        return sentence(opening, clause, signed_size(voice, effect), voice.interval(size))
    interval = voice.interval(size, unsigned=True)
    return sentence(opening, claim(voice, effect, adjusted=not opening), interval)


def _odds_sentences(voice: Voice, passage: Passage, effect: Effect, opening: Words) -> list[Text]:
    """Odds are misread, so the same finding follows in probabilities."""
    if voice.is_significant(effect.row) is False and voice.has_one_sided_test(effect.row.term):
        opening = join([opening, "in a two-sided test"], ", ")
    clause = conditional(voice, effect, adjusted=not opening)
    ratio = voice.findings.steps[-1].odds_ratios.get(effect.row.term)
    # The table has the ratio for one unit of a logarithm, where the words take a percentage.
    is_clear = voice.is_significant(effect.row)
    if (
        ratio
        and is_clear
        and effect.row.term not in voice.findings.steps[-1].scaled_ratios
        and 1 / _LARGEST_RATIO < ratio.value < _LARGEST_RATIO
        and not effect.between
        and not math.isclose(ratio.value, effect.size.value)
    ):
        clause += f"; {per_unit(voice, effect)}, " + apa.stat("*OR*", voice.change(ratio))
    finding = sentence(opening, clause)
    is_few = len(voice.findings.predictors) <= 2
    is_sought = voice.findings.has_focal or (is_few and (effect.between or passage.is_central))
    return [finding, in_probabilities(voice, passage) if is_sought else Text()]


def _in_factorial(voice: Voice, passage: Passage, effect: Effect) -> list[Text]:
    assert isinstance(effect.predictor, Groups)
    verdict = differs(voice, effect.predictor, passage.test, adjusted=True)
    sentences = [sentence(verdict, voice.eta_squared(passage))]
    test = join([voice.test(passage.test), voice.eta_squared(passage)], ", ")
    holds, held = voice.is_significant(passage.test), voice.held([effect.predictor])
    if passage.means and are_observed(passage.means):  # In a balanced design, weights are idle.
        held = Text()
    if voice.is_logistic:  # No predicted probabilities follow, and a ratio holds at any covariate.
        held = voice.standing(passage.topic.crossed)
    if holds and not voice.is_significant(effect.row):
        # The term's test gives more weight to larger cells, and the means do not.
        held = voice.held([effect.predictor])
        sentences = [
            sentence(f"the main effect of {voice.term(passage.topic)} was significant", test),
            sentence("however", held, conditional(voice, effect)),
        ]
    elif holds and not held and passage.means and all(m.observed_sd for m in passage.means):
        asides = {mean.at[0]: "(" + observed(voice, mean) + ")" for mean in passage.means}
        size = conditional(voice, effect, with_test=False, asides=asides)
        return [sentence(size, test, _cohens_d(voice, passage))]
    elif holds:
        adjusted = voice.is_logistic or not held
        size = conditional(voice, effect, with_test=False, adjusted=adjusted)
        # The term's test weights the cells otherwise than the difference, so it has its own clause.
        clause = join([size, _cohens_d(voice, passage, unsigned=True)], ", ")
        sentences = [sentence(held, clause + "; this main effect was significant", test)]
    is_sized = voice.findings.has_focal and not holds and voice.is_significant(effect.row) is False
    if passage.means:
        # In the difference's order.
        means = passage.means[::-1] if holds or is_sized else passage.means
        sentences.append(listed_means(voice, means, says_held=not holds, passage=passage))
    if is_sized:
        gap = f"the {voice.comparison(effect.size)} was {voice.change(effect.size)}"
        sentences.append(sentence(gap, voice.interval(effect.size)))
    return sentences


def _asides(voice: Voice, passage: Passage) -> dict[Setting, Text]:
    """Without covariates, each group's mean is the observed one, and stands beside its name."""
    if voice.has_covariates or passage.topic.crossed:
        return {}
    if any(mean.observed_sd is None for mean in passage.means):
        return {}
    return {mean.at[0]: "(" + observed(voice, mean) + ")" for mean in passage.means}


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
