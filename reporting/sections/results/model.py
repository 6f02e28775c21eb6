"""The model as a whole: its fit, its steps and its equation."""

from collections.abc import Callable
from dataclasses import replace

from twicefit.formulas.fit.answers import JointTest
from twicefit.formulas.fit.covariance import FEW_CLUSTERS
from twicefit.formulas.fit.derivations import Size
from twicefit.formulas.inference.effect_sizes import Step
from twicefit.formulas.inference.topics import Topic
from twicefit.reporting.document.text import Text, Words, join, say, series, using
from twicefit.reporting.sections import procedures
from twicefit.reporting.style import apa
from twicefit.reporting.style.prose import sentence, share, some_of, the
from twicefit.reporting.style.terms import listed_terms

from .designs import repeats_finding
from .voice import Voice


def fit_statistics(voice: Voice) -> Text:
    return join([overall_test(voice, voice.findings.steps[-1]), r_squared(voice)], ", ")


def overall_test(voice: Voice, step: Step) -> Text:
    """There is none to print if it would test the clusters' own coefficients."""
    return Text() if step.model.cluster_terms else voice.test(step.summary.overall_test)


def r_squared(voice: Voice, *, with_interval: bool = True) -> Text:
    summary, interval = voice.findings.squares, voice.findings.r_squared_interval
    places = step_decimals(voice)
    if summary.within_r_squared is not None:
        within = apa.stat("within *R*²", apa.proportion(summary.within_r_squared, places))
        whole = apa.stat("*R*²", apa.proportion(summary.r_squared, places))
        return within + " (" + whole + " including the fixed effects)"
    centring = "" if voice.findings.model.has_intercept else "uncentered "
    plain = apa.stat(f"{centring}*R*²", apa.proportion(summary.r_squared, places))
    adjusted = apa.stat("adjusted *R*²", apa.proportion(summary.adj_r_squared, places))
    if not (with_interval and interval and _is_readable(voice, interval, places)):
        return plain + ", " + adjusted
    low, high = apa.bounded_limits(*interval, places)
    if interval[0] < 10.0**-places / 2 < interval[1]:  # Unlike r, it has no sign to keep.
        low = apa.bounded(interval[0], places)
    limits = apa.interval(low, high, voice.findings.level)
    return join([plain, using(limits, procedures.R_SQUARED_INTERVAL), adjusted], ", ")


def _is_readable(voice: Voice, interval: tuple[float, float], places: int) -> bool:
    """Say whether the interval of R² would not seem to contradict what stands beside it.

    It is for the population's value, so it can end below an R² that many coefficients inflate, and
    it shrinks to nothing as F nears 0. It is two-sided, so it can reach 0 beside a significant F.
    """
    (low, high), summary = interval, voice.findings.squares
    if not low and voice.is_significant(summary.overall_test):
        return False
    is_inflated = summary.r_squared - summary.adj_r_squared > high - summary.r_squared
    return not is_inflated and round(high, places) > round(summary.r_squared, places)


def fit_clause(voice: Voice, subject: Words) -> Text:
    """Say how much of the outcome a model accounts for."""
    findings, outcome = voice.findings, voice.outcome
    if findings.is_perfect:
        return say("{model} reproduced every value of {y} exactly", model=subject, y=outcome)
    whole, part = "variance in {y}", findings.squares.r_squared
    if (within := findings.squares.within_r_squared) is not None:
        whole, part = "variance in {y} that remained after the {effects}", within
    elif not findings.model.has_intercept:
        whole = "sum of squares of {y} about zero"
    # The test of a lone coefficient has a sentence of its own.
    is_null = voice.is_significant(findings.summary.overall_test) is False
    is_null = (
        is_null and findings.summary.df_model > 1 and (voice.is_brief or not repeats_finding(voice))
    )
    return say(
        "{model} accounted for {share} of the " + whole + "{verdict}",
        model=subject,
        share=share(part, _share_decimals(voice)),
        y=the(outcome),
        effects=voice.effects,
        verdict=", a share that was not statistically significant" if is_null else "",
    )


def model_sentences(voice: Voice) -> list[Text]:
    findings, summary = voice.findings, voice.findings.squares
    clause = fit_clause(voice, "the model" if len(findings.steps) == 1 else "the final model")
    if findings.is_perfect:
        return [
            sentence(clause, apa.stat("*R*²", "1.00")),
            say("With no residual variation, there are no standard errors, intervals, or tests."),
        ]
    statistics = r_squared(voice) if repeats_finding(voice) else fit_statistics(voice)
    sentences = [sentence(clause, statistics)]
    if not findings.model.is_centred:
        sentences.append(
            say("Having no intercept, it cannot be compared by *R*² with a model that has one.")
        )
    if summary.f_statistic is None and not findings.model.cluster_terms:
        cause = "these standard errors cannot support one"
        if findings.errors.is_clustered and summary.df_model > summary.df_error:
            cause = "there are too few clusters for so many coefficients"
        sentences.append(say("There is no overall *F* test, because {cause}.", cause=cause))
    if findings.outcome.kind == "probability":
        sentences.append(say("As the outcome is 0 or 1, this is a linear probability model."))
    return sentences + errors_sentences(voice)


def errors_sentences(voice: Voice) -> list[Text]:
    findings, sample = voice.findings, voice.findings.model.sample
    sentences = []
    if sample.weights:
        name = voice.names.variable(sample.weights)
        sentences.append(say("All estimates are weighted by {name}.", name=name))
    if (
        findings.errors.kind == "cr1"
        and min(len(c.levels) for c in sample.clusterings) < FEW_CLUSTERS
    ):
        sentences.append(
            say("With so few clusters, CR1 errors tend to be too small, and *p* values too low.")
        )
    if findings.model.cluster_terms:
        terms = series(map(voice.names.term, findings.model.cluster_terms))
        sentences.append(say("The model adjusts for {terms} without a test.", terms=terms))
    return sentences


def mean_sentences(voice: Voice, size: Size) -> list[Text]:
    """Word a model with an intercept alone: a mean, and the one-sample t test."""
    findings = voice.findings
    row, summary = findings.steps[-1].coefficients[0], findings.squares
    spread = apa.stat("*SD*", apa.fixed(summary.sigma, apa.decimals_for(summary.sigma)))
    value, interval = voice.centre(size)
    is_plain = size.scale == "outcome" and not findings.model.sample.weights
    details = join([spread if is_plain else None, apa.stat("*N*", apa.count(summary.n))], ", ")
    clause = say(
        "the {mean} was {value} ({details})",
        mean=voice.mean(size.scale),
        value=value,
        details=details,
    )
    sentences = [sentence(clause, interval)]
    verdict = voice.is_significant(row)
    if verdict is not None and findings.outcome.kind != "probability":
        subject = "it" if size.scale == "outcome" else f"the mean {voice.outcome}"
        verb = "differed" if verdict else "did not differ"
        sentences.append(sentence(f"{subject} {verb} significantly from 0", voice.test(row)))
    return sentences


def step_decimals(voice: Voice) -> int:
    return apa.usual_decimals(2 + _share_decimals(voice))


def _share_decimals(voice: Voice) -> int:
    return 1 if any(step.delta_r_squared < 0.1 for step in voice.findings.steps[1:]) else 0


def step_test(step: Step) -> JointTest:
    is_invalid = set(step.added) & set(step.model.cluster_terms)
    return untested(step.change) if is_invalid else step.change


def untested(test: JointTest) -> JointTest:
    return replace(test, statistic=None, p_value=None, log_p=None)


def change_statistics(voice: Voice, step: Step) -> Text:
    gain = apa.stat("Δ*R*²", apa.proportion(step.delta_r_squared, step_decimals(voice)))
    return join([gain, voice.test(step_test(step), "Δ")], ", ")


def step_sentences(
    voice: Voice,
    of_first: Callable[[Voice, Step], Text],
    of_later: Callable[[Voice, Step, int], Text],
) -> list[Text]:
    first, *later = voice.findings.steps
    sample = voice.findings.model.sample
    same = f"All steps used the same {apa.count(first.summary.n)} {voice.names.cases}."
    opening = (
        of_first(voice, first) if first.summary.df_model else say("Step 1 held only the intercept.")
    )
    return [
        say("{same}", same=same) if sample.n < sample.n_read else Text(),
        opening,
        *(of_later(voice, s, n) for n, s in enumerate(later, 2)),
        _faded(voice),
    ]


def faded_topics(voice: Voice) -> dict[Topic, int]:
    """Return the predictors that are no longer significant, with the step at which they were."""
    *earlier, last = voice.findings.steps
    final = dict(zip(last.columns, last.coefficients, strict=True))
    topics = (*voice.findings.others, *(each.topic for each in voice.findings.passages))
    lone = {t.columns[0]: t for t in topics if len(t.columns) == len(t.predictors) == 1}
    return {
        lone[column]: number
        for number, step in enumerate(earlier, 1)
        for column, row in zip(step.columns, step.coefficients, strict=True)
        if column in lone and column.term in step.added and voice.is_significant(row)
        if column in final and voice.is_significant(final[column]) is False
    }


def _faded(voice: Voice) -> Text:
    faded, sentences = faded_topics(voice), []
    for number in dict.fromkeys(faded.values()):
        names = [the(voice.names.term(t.columns[0].term)) for t in faded if faded[t] == number]
        verb = "were" if len(names) > 1 else "was"
        clause = f" {verb} significant in Step {number} but not in the final model"
        sentences.append(sentence(some_of(names, "term") + clause))
    return join(sentences)


def first_step(voice: Voice, step: Step) -> Text:
    clause = say(
        "in Step 1, {terms} accounted for {share} of the {whole} in {y}",
        terms=join(
            [added_terms(voice, step), voice.effects and f"with the {voice.effects},"], ", "
        ),
        share=share(step.r_squared, _share_decimals(voice)),
        whole=_whole(step),
        y=the(voice.outcome),
    )
    fit = apa.stat("*R*²", apa.proportion(step.r_squared, step_decimals(voice)))
    return sentence(clause, voice.test(step_test(step)), fit)


def step_sentence(voice: Voice, step: Step, number: int) -> Text:
    subject = f"in Step {number}, {added_terms(voice, step)}"
    if not step.change.df:
        return sentence(f"{subject} added nothing that earlier terms did not already hold")
    gain = share(step.delta_r_squared, _share_decimals(voice))
    further = "a further " if gain[0].isdigit() else ""
    outcome = f"accounted for {further}{gain} of the {_whole(step)}"
    if voice.is_significant(step_test(step)) is False:
        outcome = f"did not add significantly to the {_whole(step)} accounted for"
    return sentence(
        f"{subject} {outcome}", None if voice.is_brief else change_statistics(voice, step)
    )


def _whole(step: Step) -> str:
    return "variance" if step.model.is_centred else "uncentered variation"


def added_terms(voice: Voice, step: Step) -> Text:
    return some_of(listed_terms(step.added, voice.names), "term")
