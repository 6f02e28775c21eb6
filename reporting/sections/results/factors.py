"""Groups: a factor's test, its means and their contrasts."""

from collections.abc import Sequence

from twicefit.formulas.findings.emphasis import is_blocking
from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.fit.answers import JointTest
from twicefit.formulas.inference.effects import Mean
from twicefit.formulas.inference.means import Comparison, are_observed
from twicefit.formulas.inference.predictors import Groups, settings_of
from twicefit.reporting.document.blocks import Table
from twicefit.reporting.document.text import Text, Words, as_text, cite, join, say, series
from twicefit.reporting.style import apa
from twicefit.reporting.style.prose import semicolons, sentence

from .designs import is_anova
from .pairs import MOST_PAIRS_NAMED, counted_pairs, every_pair, largest_pair
from .tables.effects import contrasts_table
from .tables.means import MOST_MEANS_IN_PROSE, has_means_table, means_table, with_letters
from .voice import Voice


def factor_passage(
    voice: Voice, passage: Passage, found: Comparison, opening: Words
) -> tuple[list[Text], list[Table]]:
    """A control variable cites no table, and gets only its test unless that is significant."""
    groups, name, tables = found.groups, passage.topic.name, []
    holds = voice.is_significant(passage.test)
    is_plain = opening or are_observed(found.means)
    verdict = differs(voice, groups, passage.test, adjusted=not is_plain)
    sentences = [
        sentence(opening, verdict, voice.eta_squared(passage)),
        means_gist(voice, found, passage),
        _without_means(voice, found),
    ]
    lettered = None
    if has_means_table(found):
        plain = means_table(voice, f"means: {name}", found.means)
        lettered = with_letters(voice, plain, found)
        tables.append(lettered or plain)
    if found.contrasts:
        tables.append(
            contrasts_table(voice, f"contrasts: {name}", found.contrasts, found.adjustment)
        )
        if holds and len(found.contrasts) <= MOST_PAIRS_NAMED:
            sentences.append(every_pair(voice, found.contrasts, found.adjustment))
        elif holds is not False:
            table = tables[-1] if passage.is_central and not lettered else None
            sentences.append(counted_pairs(voice, found, table))
    elif found.contrasts is None and holds:
        many = apa.spelled(len(groups.levels))
        sentences.append(say("With {many} levels, pairs were not compared.", many=many))
    is_idle = holds is False and not (passage.is_central or passage.topic.is_factorial)
    is_idle = is_idle or (is_blocking(passage.topic) and not passage.is_central)
    return sentences[:1] if is_idle else sentences, tables


def _without_means(voice: Voice, found: Comparison) -> Text:
    """A group that lacks a level of a crossed factor would otherwise vanish from the text."""
    has_mean = {mean.at[0] for mean in found.means}
    lacking = [each for each in settings_of(found.groups) if each not in has_mean]
    if not lacking or len(has_mean) < 2:
        return Text()
    centre = "probability" if voice.is_logistic else voice.short_centre
    return sentence(f"no adjusted {centre} could be estimated {voice.wherever(lacking)}")


def differs(voice: Voice, groups: Groups, test: JointTest, *, adjusted: bool = False) -> Text:
    """Say whether the outcome differed by a factor, with the test, as a clause."""
    if test.p_value is None:
        template = "differences in the {mean} {by} could not be tested jointly"
    elif voice.is_significant(test):
        template = "the {mean} differed significantly {by}"
    else:
        template = "the {mean} did not differ significantly {by}"
    clause = say(
        template,
        mean=voice.mean(voice.findings.outcome.centre_scale, adjusted=adjusted),
        by=voice.by(groups),
    )
    return join([clause, voice.test(test)], ", ")


def means_gist(voice: Voice, found: Comparison, passage: Passage | None = None) -> Text:
    if voice.absorbed:  # There are no means then, only differences.
        return largest_pair(voice, found) if voice.is_brief else Text()
    if len(found.means) < 2:
        return say("Its adjusted means cannot be estimated from these data.")
    if len(found.means) <= MOST_MEANS_IN_PROSE:
        return listed_means(voice, found.means, says_held=not voice.is_brief, passage=passage)
    low, *_, high = sorted(found.means, key=lambda mean: mean.size.value)
    places = voice.mean_decimals(found.means)
    span = as_text(f" ranged from {_shown(voice, low, places)} to {_shown(voice, high, places)}")
    # Beside the rates of Table 1 and the figure, a table of probabilities would be one too many.
    if passage and passage.is_central and has_means_table(found) and not voice.is_logistic:
        span += " (see " + cite(f"means: {passage.topic.name}") + ")"
    return sentence(_subject(voice, found.means, not voice.is_brief, bool(passage))[0] + span)


def listed_means(
    voice: Voice, means: Sequence[Mean], *, says_held: bool = True, passage: Passage | None = None
) -> Text:
    """Give the model's means; the cases' own SDs, and their means where those differ.

    Within a `passage`, the sentence before has just named the outcome.
    """
    again = passage is not None
    if passage and passage.topic.crossed and means[0].n_events is not None:
        return events_sentence(voice, means)  # The cells' probabilities have a table.
    if are_observed_rates(means):
        return join([events_sentence(voice, means, intervals=True), unchanged_rates(voice)])
    subject, verb = _subject(voice, means, says_held, again)
    places = voice.mean_decimals(means)
    shown = [_shown(voice, mean, places, again=mean is not means[0]) for mean in means]
    if voice.is_brief:
        return sentence(subject + verb + series(shown))
    has_spreads = all(mean.observed_sd is not None for mean in means)
    print_alike = all(
        round(mean.size.value, places) == round(mean.observed_mean or 0.0, places) for mean in means
    )
    if has_spreads and (print_alike or are_observed(means)):
        parts = [
            f"{a} (" + observed(voice, b, False) + ")" for a, b in zip(shown, means, strict=True)
        ]
        if are_observed(means) or not voice.adjustment([each.predictor for each in means[0].at]):
            return sentence(subject + verb + series(parts))
        # The SDs are the cases' own, and belong to no adjusted mean.
        unchanged = "Adjustment left these means unchanged." if voice.has_covariates else None
        return join([sentence("the observed means were " + series(parts)), unchanged])
    parts = [
        join([words, voice.centre(mean.size, places)[1]], ", ")
        for words, mean in zip(shown, means, strict=True)
    ]
    sentences = [sentence(subject + verb + semicolons(parts))]
    if means[0].n_events is not None:
        sentences.insert(0, events_sentence(voice, means))
    if has_spreads and (passage is None or _needs_observed(voice, passage)):
        own = [f"{_observed_mean(voice, m)} (" + observed(voice, m, False) + ")" for m in means]
        sentences.append(sentence("the unadjusted means were " + series(own), "respectively"))
    return join(sentences)


def _needs_observed(voice: Voice, passage: Passage) -> bool:
    """A table has them for a design's factors and for a focal one; a control factor needs none."""
    is_main = not voice.findings.has_focal and len(voice.findings.predictors) <= 2
    return is_main and not (passage.topic.crossed or is_anova(voice))


def are_observed_rates(means: Sequence[Mean]) -> bool:
    """Say whether a logistic model's probabilities would print as the observed rates do."""
    return all(
        mean.n_events is not None
        and round(mean.size.value, 1) == round(100 * (mean.observed_mean or 0), 1)
        for mean in means
    )


def unchanged_rates(voice: Voice) -> Text:
    return say("Adjustment left these rates unchanged.") if voice.has_covariates else Text()


def events_sentence(voice: Voice, means: Sequence[Mean], *, intervals: bool = False) -> Text:
    """Give each group's share of events, with its counts."""
    parts = []
    for mean in means:
        rate = "undefined" if mean.observed_mean is None else apa.percent(mean.observed_mean)
        counts = f"({apa.count(mean.n_events or 0)} of {apa.count(mean.n)})"
        where = voice.everywhere(mean.at, again=mean is not means[0])
        interval = voice.centre(mean.size, 1)[1] if intervals else None
        parts.append(join([f"{rate} {counts} {where}", interval], ", "))
    return sentence("the observed rate was " + semicolons(parts))


def observed(voice: Voice, mean: Mean, with_mean: bool = True) -> Text:
    sd = mean.observed_sd or 0.0
    parts = [
        apa.stat("*M*", _observed_mean(voice, mean)) if with_mean else None,
        apa.stat("*SD*", voice.spread(sd, sd)),
        apa.stat("*n*", apa.count(mean.n)),
    ]
    return join(parts, ", ")


def _observed_mean(voice: Voice, mean: Mean) -> str:
    return voice.spread(mean.observed_mean or 0.0, mean.observed_sd or 0.0)


def _shown(voice: Voice, mean: Mean, places: int, *, again: bool = False) -> str:
    value = voice.centre(mean.size, places)[0]
    return f"{value} {voice.everywhere(mean.at, again=again)}" if mean.at else value


def _subject(voice: Voice, means: Sequence[Mean], says_held: bool, again: bool) -> tuple[Text, str]:
    held = (
        None if are_observed(means) else voice.adjustment([each.predictor for each in means[0].at])
    )
    scale = means[0].size.scale
    short = {"outcome": "means", "geometric mean": "geometric means"}
    is_short = again and scale in short
    centre = short[scale] if is_short else voice.mean(scale)
    verb = "were" if is_short else "was" if voice.is_logistic else voice.was
    subject = f"the adjusted {centre}" if held else f"the {centre}"
    return join([held if says_held else None, subject], ", "), f" {verb} "
