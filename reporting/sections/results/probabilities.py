"""A logistic model's findings in probabilities, which readers understand better than odds."""

from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.inference.predictors import Quantity
from twicefit.formulas.inference.risks import MarginalEffect
from twicefit.reporting.document.text import Text, Words, join, series, using
from twicefit.reporting.sections import procedures
from twicefit.reporting.style import apa
from twicefit.reporting.style.prose import sentence

from .factors import are_observed_rates, events_sentence, unchanged_rates
from .voice import Voice


def in_probabilities(voice: Voice, passage: Passage) -> Text:
    """Give a slope's average; or two groups' events, risks, and their difference and ratio."""
    if not (effect := _marginal(voice, passage)):
        return Text()
    if isinstance(effect.predictor, Quantity) or len(passage.means) != 2:
        # Its approximate interval can contradict the test. A table has it, with a note on that.
        is_clear = (effect.size.low or 0) > 0 or (effect.size.high or 0) < 0
        agrees = is_clear == bool(voice.is_significant(passage.verdict))
        # The table also has it where it takes a shorter step than the odds ratio.
        is_shortened = isinstance(effect.predictor, Quantity) and effect.predictor.shortening > 1
        return _without_means(voice, effect) if agrees and not is_shortened else Text()
    means = passage.means[::-1]
    risks, held = unchanged_rates(voice), voice.adjustment([effect.predictor])
    if held and not are_observed_rates(means):
        places = voice.mean_decimals(means)
        shown = series(voice.centre(mean.size, places)[0] for mean in means)
        risks = sentence(held, "the predicted probabilities were " + shown, "respectively")
    return join([events_sentence(voice, means), risks, _difference_and_ratio(voice, effect)])


def probabilities_gist(voice: Voice, passage: Passage) -> Text:
    if not (effect := _marginal(voice, passage)):
        return Text()
    if isinstance(effect.predictor, Quantity) or len(passage.means) != 2:
        return _without_means(voice, effect)
    return join([events_sentence(voice, passage.means[::-1]), _difference_and_ratio(voice, effect)])


def _marginal(voice: Voice, passage: Passage) -> MarginalEffect | None:
    found, name = voice.findings.marginal_effects, passage.topic.parts[0].name
    return next((each for each in found if each.predictor.name == name), None)


def _without_means(voice: Voice, effect: MarginalEffect) -> Text:
    if not isinstance(effect.predictor, Quantity):
        return _difference_and_ratio(voice, effect)
    places = marginal_decimals(voice)
    size = f"{voice.change(effect.size, places)} {voice.contrast(effect)}"
    clause = f"the average marginal effect was {size}"
    interval = voice.interval(effect.size, decimals=places)
    return using(sentence(clause, interval), procedures.AVERAGED_PROBABILITIES)


def marginal_decimals(voice: Voice) -> int:
    """Return the one precision of the table of differences in probability."""
    return max(voice.decimals(each.size) for each in voice.findings.marginal_effects)


def _difference_and_ratio(voice: Voice, effect: MarginalEffect) -> Text:
    adjusted = "adjusted " if voice.adjustment([effect.predictor]) else ""
    # A small slope's decimals, which the table takes, would not match the probabilities' here.
    places = voice.decimals(effect.size)
    parts: list[Words] = [
        f"the {adjusted}difference in probability was {voice.change(effect.size, places)}",
        voice.interval(effect.size, decimals=places),
    ]
    if effect.ratio:
        ratio = apa.fixed(effect.ratio.value, voice.decimals(effect.ratio))
        parts += [
            f"and the ratio of the probabilities was {ratio}",
            voice.interval(effect.ratio),
        ]
    return (
        using(sentence(*parts), procedures.AVERAGED_PROBABILITIES)
        if voice.has_covariates
        else sentence(*parts)
    )
