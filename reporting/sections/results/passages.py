"""The sentences for a topic of any kind, and for the topics that the text leaves to the tables."""

from collections.abc import Mapping, Sequence

from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.formulas.inference.curves import Curve
from twicefit.formulas.inference.differences_in_differences import DifferenceInDifferences
from twicefit.formulas.inference.effects import Effect
from twicefit.formulas.inference.interactions import Interaction
from twicefit.formulas.inference.means import Comparison
from twicefit.formulas.inference.predictors import Groups, Quantity, settings_of
from twicefit.formulas.inference.topics import Topic
from twicefit.reporting.document.blocks import Table
from twicefit.reporting.document.text import Text, Words, cite, join, say, series
from twicefit.reporting.style import units
from twicefit.reporting.style.prose import sentence, some_of, the

from .context import beside, lower_tests
from .curves import curve_sentences
from .factors import factor_passage
from .fixed_effects import differences_passage
from .interactions import interaction_passage, tells_both_sides
from .model import has_no_coefficient_table
from .single import effect_sentences
from .voice import Voice

_MOST_LISTED = 3
_MOST_NAMED = 8
_VERDICTS = ("positively", "negatively", "significantly", "not significantly")


def worded(voice: Voice, passage: Passage, opening: Words) -> tuple[list[Text], list[Table]]:
    """Return a passage's sentences, its finding first, and its tables, cited or not."""
    tables: list[Table] = []
    match detail := passage.detail:
        case Effect():
            sentences = effect_sentences(
                voice, passage, detail, averaged(voice, passage) or opening
            )
        case Comparison():
            sentences, tables = factor_passage(voice, passage, detail, opening)
        case Curve():
            sentences = curve_sentences(voice, passage, detail, opening)
        case Interaction():
            sentences, tables = interaction_passage(voice, passage, detail, opening)
            if not tells_both_sides(detail):
                sentences.append(lower_tests(voice, passage))
        case DifferenceInDifferences():
            sentences, tables = differences_passage(voice, passage, detail, opening)
        case None:
            sentences = _inseparable(voice, passage, opening)
    variables = [v for part in passage.topic.parts for v in part.variables]
    key = None if passage.topic.crossed else voice.scale_key(variables)
    return [*sentences, join([beside(voice, passage), key])], tables


def adjusting(voice: Voice, passage: Passage) -> str:
    others = voice.listed(p for p in voice.findings.predictors if p not in passage.topic.predictors)
    parts = []
    if others:
        parts.append(
            f"for {'the other predictors' if len(others) > 2 else series(map(the, others))}"
        )
    if voice.absorbed:
        parts.append(f"for {series(voice.absorbed)} fixed effects")
    return f"adjusting {series(parts)}" if parts else ""


def averaged(voice: Voice, passage: Passage) -> Text:
    """Say where the predictors stand that a lower term interacts with."""
    return voice.standing(passage.topic.crossed)


def idle_passages(voice: Voice) -> list[Passage]:
    """Several coefficients that are neither significant nor asked about share one sentence."""
    findings = voice.findings
    idle = [
        each
        for each in findings.passages
        if isinstance(each.detail, Effect)
        and voice.is_significant(each.verdict) is False
        and not (
            each.view or each.topic.is_factorial or voice.has_one_sided_test(each.verdict.term)
        )
    ]
    is_open = not findings.has_focal and len(findings.predictors) > 2
    if len(findings.steps) > 1 and len(findings.steps[-1].added) == 1:
        idle = [each for each in idle if each is not findings.passages[0]]
    return idle if is_open and len(idle) + len(findings.others) > 1 else []


def other_topics(voice: Voice, idle: Sequence[Passage]) -> Text:
    """Say which were significant, by the table that has their tests; a few tests stand here."""
    joint = {each.topic: each.test for each in idle} | voice.findings.others
    tests = {topic: _own_test(voice, topic, test) for topic, test in joint.items()}
    if any(test.p_value is None for test in tests.values()):
        return cite("coefficients") + " gives the other predictors."
    tabled = {topic: test for topic, test in tests.items() if isinstance(test, Estimate)}
    if len(tests) - len(tabled) > _MOST_LISTED and voice.has_terms_table:
        return _verdicts(voice, joint, "terms")
    # Two groups' direction takes a sentence of its own.
    signed = [t for t, test in tabled.items() if voice.is_significant(test) and not _is_slope(t)]
    if len(signed) <= _MOST_LISTED:
        tabled = {topic: test for topic, test in tabled.items() if topic not in signed}
    if len(tabled) == 1 or has_no_coefficient_table(voice):
        tabled = {}
    spelled = [sentence(_other(voice, *each)) for each in tests.items() if each[0] not in tabled]
    return join([*spelled, _verdicts(voice, tabled, "coefficients")])


def _verdicts(voice: Voice, tests: Mapping[Topic, Estimate | JointTest], table: str) -> Text:
    """Sort the terms by what can be said of them: a direction, significance, or neither."""
    by_verdict: dict[str, list[str]] = {verdict: [] for verdict in _VERDICTS}
    for topic, test in tests.items():
        verdict = "significantly" if voice.is_significant(test) else "not significantly"
        if voice.is_significant(test) and isinstance(test, Estimate) and _is_slope(topic):
            verdict = "positively" if test.estimate > 0 else "negatively"
        name = voice.topic(topic)
        by_verdict[verdict].append(
            the(name) if len(topic.predictors) == 1 else f"the {name} interaction"
        )
    clauses = []
    for verdict, names in by_verdict.items():
        if names:
            verb = "were" if len(names) > 1 or units.is_plural(names[0]) else "was"
            subject = f"{some_of(names, 'term', _MOST_NAMED)} {verb}"
            clauses.append(f"{subject} {verdict} associated with {_target(voice)}")
    if not clauses:
        return Text()
    *first, last = clauses
    return join([*map(sentence, first), sentence(f"{last} (see " + cite(table) + ")")])


def _is_slope(topic: Topic) -> bool:
    return len(topic.predictors) == 1 and isinstance(topic.predictors[0], Quantity)


def _target(voice: Voice) -> str:
    return f"the {voice.mean('ratio')}" if voice.is_logistic else the(voice.outcome)


def _own_test(voice: Voice, topic: Topic, joint: JointTest) -> Estimate | JointTest:
    """Return a lone coefficient itself, as its test has no direction."""
    step = voice.findings.steps[-1]
    rows = dict(zip(step.columns, step.coefficients, strict=True))
    is_lone = len(topic.columns) == 1 and topic.columns[0] in rows and not topic.remainder
    is_lone = is_lone and not any(topic.terms[0].every_level)
    return rows[topic.columns[0]] if is_lone else joint


def _other(voice: Voice, topic: Topic, test: Estimate | JointTest) -> Text:
    """Give a control variable its direction, if it has one, and its statistics."""
    name, holds, statistics = voice.topic(topic), voice.is_significant(test), voice.statistics(test)
    verb = "was" if holds else "was not"
    clause = f"{the(name)} {verb} significantly associated with {_target(voice)}"
    if len(topic.predictors) > 1:
        clause = f"the {name} interaction {verb} statistically significant"
    if isinstance(test, Estimate):
        if ratio := voice.findings.steps[-1].odds_ratios.get(test.term):
            statistics = voice.odds_statistics(ratio, test)
        match topic.predictors:
            case [Groups() as groups]:
                that, this = settings_of(groups)
                centre = voice.mean("ratio" if voice.is_logistic else "outcome", adjusted=True)
                clause = f"the {centre} did not differ significantly {voice.between(this, that)}"
                if holds:
                    pair = f"{voice.where(this)} than {voice.where(that, again=True)}"
                    direction = "higher" if test.estimate > 0 else "lower"
                    clause = f"the {centre} {voice.was} {direction} {pair}"
            case [Quantity()] if holds:
                sign = "positively" if test.estimate > 0 else "negatively"
                name = voice.names.coefficient(topic.columns[0])
                clause = f"{the(name)} was {sign} associated with {_target(voice)}"
    return join([clause, statistics], ", ")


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
        subject = f"the {voice.topic(passage.topic)} interaction"
    if test.p_value is None:
        cause = "could not be tested, because it is confounded with other terms in the model"
        return [sentence(f"{subject} {cause}")]
    verb = "was" if voice.is_significant(test) else "was not"
    clause = f"{subject} is partly confounded with other terms; the rest of it {verb} significant"
    return [sentence(clause, voice.test(test))]
