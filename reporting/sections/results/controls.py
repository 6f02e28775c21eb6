"""What is said of the terms that have no passage in the paper."""

from collections.abc import Mapping, Sequence

from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.formulas.inference.effects import Effect
from twicefit.formulas.inference.predictors import Groups, Quantity, settings_of
from twicefit.formulas.inference.topics import Topic
from twicefit.reporting.document.text import Text, cite, join
from twicefit.reporting.style import units
from twicefit.reporting.style.prose import sentence, some_of, the

from .designs import has_no_coefficient_table
from .voice import Voice

_MOST_LISTED = 3


_MOST_NAMED = 8
_VERDICTS = ("positively", "negatively", "significantly", "not significantly")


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
