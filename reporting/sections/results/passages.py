"""The sentences for a topic of any kind, and for the topics that the text leaves to the tables."""

from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.inference.curves import Curve
from twicefit.formulas.inference.differences_in_differences import DifferenceInDifferences
from twicefit.formulas.inference.effects import Effect
from twicefit.formulas.inference.interactions import Interaction
from twicefit.formulas.inference.means import Comparison
from twicefit.reporting.document.blocks import Table
from twicefit.reporting.document.text import Text, Words, as_text, cite, join, say, series, using
from twicefit.reporting.sections import procedures
from twicefit.reporting.style.nouns import the_each
from twicefit.reporting.style.prose import sentence, some_of

from .context import beside
from .curves import curve_sentences
from .factors import factor_passage
from .fixed_effects import differences_passage
from .interactions import interaction_passage
from .keys import scale_key
from .single import effect_sentences
from .voice import Voice

_MOST_LISTED = 3


def worded(
    voice: Voice, passage: Passage, opening: Words, pointer: Words = ""
) -> tuple[list[Text], list[Table]]:
    """Return a passage's sentences, its finding first, and its tables, cited or not.

    `pointer` cites its figure, beside what that shows: the finding, or the slopes that qualify it.
    """
    tables: list[Table] = []
    match detail := passage.detail:
        case Effect():
            sentences = effect_sentences(
                voice,
                passage,
                detail,
                averaged(voice, passage) or opening or voice.common_slope(passage.topic),
            )
        case Comparison():
            sentences, tables = factor_passage(voice, passage, detail, opening)
        case Curve():
            sentences = curve_sentences(voice, passage, detail, opening)
        case Interaction():
            sentences, tables = interaction_passage(voice, passage, detail, opening, pointer)
            pointer = ""
        case DifferenceInDifferences():
            sentences, tables = differences_passage(voice, passage, detail, opening)
        case None:
            sentences = _inseparable(voice, passage, opening)
    if passage.topic.is_factorial and not passage.topic.absorbed and not voice.is_logistic:
        # The type of test decides what a main effect is.
        sentences[0] = using(sentences[0], procedures.TERM_TESTS[voice.findings.test_type])
    variables = [v for part in passage.topic.parts for v in part.variables]
    key = Text() if passage.topic.crossed else scale_key(voice, variables)
    closing = [as_text(pointer), beside(voice, passage)]
    if passage.equal_slopes and voice.is_significant(passage.equal_slopes.test):
        closing.reverse()
    return [*sentences, key, *closing], tables


def adjusting(voice: Voice, passage: Passage) -> str:
    others = voice.listed(p for p in voice.findings.predictors if p not in passage.topic.predictors)
    parts = []
    if others:
        # The opening governs the later findings too, which are not adjusted for themselves.
        is_shared = len(others) == 2 and len(voice.findings.passages) > 1
        named = "the other predictors" if is_shared or len(others) > 2 else series(the_each(others))
        parts.append(f"for {named}")
    if voice.absorbed:
        parts.append(f"for {series(voice.absorbed)} fixed effects")
    return f"adjusting {series(parts)}" if parts else ""


def averaged(voice: Voice, passage: Passage) -> Text:
    """Say where the predictors stand that a lower term interacts with."""
    return voice.standing(passage.topic.crossed)


def _inseparable(voice: Voice, passage: Passage, opening: Words) -> list[Text]:
    if passage.topic.remainder:
        return _confounded(voice, passage)
    terms = [voice.names.term(term) for term in passage.topic.terms]
    verdict, is_several = voice.is_significant(passage.estimate or passage.test), len(terms) > 1
    verb = "together were" if is_several else "was"
    if not verdict:
        verb += " not"
    clause = say(
        "the {noun} {terms} {ending}",
        noun="terms" if is_several else "term",
        terms=some_of(terms, "term"),
        ending="could not be tested" if verdict is None else f"{verb} statistically significant",
    )
    verdict_sentence = sentence(opening, clause, voice.statistics(passage.estimate or passage.test))
    columns, step = passage.topic.columns, voice.findings.steps[-1]
    if passage.topic.absorbed and len(passage.topic.predictors) == 1:
        name = voice.source(passage.topic.parts[0])
        caveat = f"the fixed effects absorb the slope of {name}, and leave only its curvature"
        return [join([verdict_sentence, sentence(caveat)])]
    if len(columns) == 1:
        return [verdict_sentence]
    if len(columns) > _MOST_LISTED:
        advice = "The coefficients in {table} hold only together, as no one term can vary alone."
        return [verdict_sentence, say(advice, table=cite("coefficients"))]
    rows = dict(zip(step.columns, step.coefficients, strict=True))
    parts = [f"for {voice.names.coefficient(c)}, " + voice.statistics(rows[c]) for c in columns]
    return [
        verdict_sentence,
        "Their coefficients hold only together: " + join(parts, "; ") + ".",
    ]


def _confounded(voice: Voice, passage: Passage) -> list[Text]:
    test = passage.test
    subject = f"the association between {voice.topic(passage.topic)} and {voice.outcome}"
    if len(passage.topic.predictors) > 1:
        subject = voice.term(passage.topic)
    if test.p_value is None:
        cause = "could not be tested, because it is confounded with other terms in the model"
        return [sentence(f"{subject} {cause}")]
    verb = "was" if voice.is_significant(test) else "was not"
    clause = f"{subject} is partly confounded with other terms; the rest of it {verb} significant"
    return [sentence(clause, voice.test(test))]
