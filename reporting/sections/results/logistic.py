"""A logistic model as a whole: its events, its fit and its steps."""

from twicefit.formulas.fit.answers import LogisticSummary
from twicefit.formulas.fit.derivations import Size
from twicefit.formulas.inference.effect_sizes import Step
from twicefit.reporting.document.text import Text, Words, join, say
from twicefit.reporting.style import apa
from twicefit.reporting.style.prose import sentence

from .designs import repeats_finding
from .model import added_terms, errors_sentences, overall_test, step_decimals, step_test
from .voice import Voice

AUC_DEFINED = "area under the receiver operating characteristic curve (AUC)"
_GAINS = {
    True: "improved the fit significantly",
    False: "did not improve the fit significantly",
    None: "could not be tested",
}


def summary_of(step: Step) -> LogisticSummary:
    assert isinstance(step.summary, LogisticSummary)
    return step.summary


def _rate(voice: Voice) -> str:
    """Return "rate of death was 13.1% (79 of 602 patients)"."""
    summary = summary_of(voice.findings.steps[-1])
    counts = f"{apa.count(summary.n_events)} of {apa.count(summary.n)} {voice.names.cases}"
    share = apa.percent(summary.n_events / summary.n)
    return f"rate of {voice.event.noun} was {share} ({counts})"


def fit_clause(voice: Voice, subject: Words) -> Text:
    step = voice.findings.steps[-1]
    is_null = voice.is_significant(step.summary.overall_test) is False
    return say(
        "{model} had an AUC of {auc}{verdict}; the {rate}",
        model=subject,
        rate=_rate(voice),
        auc=apa.proportion(summary_of(step).auc),
        verdict=" and was not statistically significant" if is_null else "",
    )


def fit_statistics(voice: Voice) -> Text:
    step = voice.findings.steps[-1]
    return join([overall_test(voice, step), _r_squared(voice, step), _auc(step)], ", ")


def model_sentences(voice: Voice) -> list[Text]:
    step = voice.findings.steps[-1]
    subject = "the model" if len(voice.findings.steps) == 1 else "the final model"
    sentences = [_overall(voice)] if len(voice.findings.steps) == 1 else []
    auc = apa.proportion(summary_of(step).auc)
    area = f"in-sample {AUC_DEFINED}"
    if repeats_finding(voice):
        fit = say("{model} had a Nagelkerke *R*² of {r}", model=subject, r=_share(voice, step))
        return [*sentences, sentence(fit + f" and an {area} of {auc}"), *errors_sentences(voice)]
    clause = f"these standard errors support no overall test of {subject}"
    if test := overall_test(voice, step):
        verb = "fitted" if voice.is_significant(step.summary.overall_test) else "did not fit"
        null = "one with no predictors" if step.model.has_intercept else "even odds for all"
        clause = f"{subject} {verb} significantly better than {null}"
    sentences.append(sentence(clause, test, _r_squared(voice, step)))
    if not step.model.has_intercept:
        sentences.append(say("With no intercept, that *R*² is measured against even odds."))
    return [*sentences, sentence(f"the {area} was {auc}"), *errors_sentences(voice)]


def _overall(voice: Voice) -> Text:
    return sentence(f"the overall {_rate(voice)}")


def mean_sentences(voice: Voice, size: Size) -> list[Text]:
    clause = f"the {_rate(voice)}"
    return [sentence(clause, voice.centre(size)[1]), *errors_sentences(voice)]


def first_step(voice: Voice, step: Step) -> Text:
    test = step_test(step)
    clause = f"in Step 1, {added_terms(voice, step)} {_GAINS[voice.is_significant(test)]}"
    return join([_overall(voice), sentence(clause, voice.test(test), _r_squared(voice, step))])


def step_sentence(voice: Voice, step: Step, number: int) -> Text:
    subject = f"in Step {number}, {added_terms(voice, step)}"
    if not step.change.df:
        return sentence(f"{subject} added nothing that earlier terms did not already hold")
    outcome = _GAINS[voice.is_significant(step_test(step))]
    gain = apa.stat("Nagelkerke Δ*R*²", apa.proportion(step.delta_r_squared, step_decimals(voice)))
    return sentence(f"{subject} {outcome}", voice.test(step_test(step)), gain)


def table_note(voice: Voice) -> Text:
    """Say what the coefficients are about, and how well they fit."""
    steps, event = voice.findings.steps, voice.names.event(voice.findings.model.outcome)
    count = apa.count(summary_of(steps[-1]).n_events)
    opening = say("The event is {event} ({n}).", event=event, n=apa.stat("*n*", count))
    if len(steps) > 1:
        return join([opening, say("*R*² is Nagelkerke’s.")])
    if voice.findings.mean:
        return opening
    return join([opening, sentence(_r_squared(voice, steps[-1]), _auc(steps[-1]))])


def _r_squared(voice: Voice, step: Step) -> Text:
    return apa.stat("Nagelkerke *R*²", _share(voice, step))


def _share(voice: Voice, step: Step) -> str:
    return apa.proportion(step.r_squared, step_decimals(voice))


def _auc(step: Step) -> Text:
    return apa.stat("AUC", apa.proportion(summary_of(step).auc))
