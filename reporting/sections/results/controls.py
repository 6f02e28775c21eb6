"""What is said of the terms that have no passage in the paper."""

from collections.abc import Mapping, Sequence

from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.formulas.inference.effects import Effect
from twicefit.formulas.inference.predictors import Groups, Quantity, settings_of
from twicefit.formulas.inference.topics import Topic
from twicefit.reporting.document.text import Text, Words, cite, join
from twicefit.reporting.style import units
from twicefit.reporting.style.prose import semicolons, sentence, some_of, the

from .designs import has_no_coefficient_table
from .voice import Voice

_MOST_LISTED = 3


_MOST_NAMED = 8
_VERDICTS = ("positively", "negatively", "significantly", "not significantly")


def idle_passages(voice: Voice) -> list[Passage]:
    """Return the coefficients that the paper tells as controls, and the supplement in full.

    They are those of earlier steps, and those that are not significant, if there are several.
    """
    findings = voice.findings
    if findings.has_focal or len(findings.predictors) <= 2:
        return []
    added = set(findings.steps[-1].added)
    idle = []
    for each in findings.passages:
        is_earlier = not added & set(each.topic.terms)
        is_null = voice.is_significant(each.verdict) is False and len(added) > 1
        is_plain = isinstance(each.detail, Effect) and not (each.view or each.reversal)
        if is_plain and (is_earlier or is_null) and not voice.has_one_sided_test(each.verdict.term):
            idle.append(each)
    return idle if len(idle) + len(findings.others) > 1 else []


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
    spelled, subject = [], ""
    for topic, test in tests.items():
        if topic not in tabled:
            is_groups = (
                isinstance(test, Estimate) and len(topic.predictors) == 1 and not _is_slope(topic)
            )
            spelled.append(sentence(_other(voice, topic, test, subject or _centre(voice))))
            subject = ("they" if voice.was == "were" else "it") if is_groups else ""
    return join([*spelled, _verdicts(voice, tabled, "coefficients")])


def _verdicts(voice: Voice, tests: Mapping[Topic, Estimate | JointTest], table: str) -> Text:
    """Sort the terms by what can be said of them: a direction, significance, or neither."""
    by_verdict: dict[str, list[str]] = {verdict: [] for verdict in _VERDICTS}
    for topic, test in tests.items():
        verdict = "significantly" if voice.is_significant(test) else "not significantly"
        if voice.is_significant(test) and isinstance(test, Estimate) and _is_slope(topic):
            verdict = "positively" if test.estimate > 0 else "negatively"
        by_verdict[verdict].append(voice.term(topic))
    clauses: list[Words] = []
    for verdict, names in by_verdict.items():
        if names:
            # A name with a phrase of its own goes last, lest the phrase swallow the next name.
            names.sort(key=lambda name: " of " in name or " with " in name)
            verb = "were" if len(names) > 1 else units.was(names[0])
            pronoun = "those odds" if voice.is_logistic else "them" if voice.was == "were" else "it"
            target = pronoun if clauses else _target(voice)
            subject = f"{some_of(names, 'term', _MOST_NAMED)} {verb}"
            clauses.append(f"{subject} {verdict} associated with {target}")
    if not clauses:
        return Text()
    listed = join(clauses, ", and ") if len(clauses) == 2 else semicolons(clauses)
    return sentence("in the adjusted model", listed + " (see " + cite(table) + ")")


def _centre(voice: Voice) -> str:
    return "the " + voice.mean("ratio" if voice.is_logistic else "outcome", adjusted=True)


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


def _other(voice: Voice, topic: Topic, test: Estimate | JointTest, centre: str) -> Text:
    """Give a control variable its direction, if it has one, and its statistics."""
    name, holds, statistics = voice.term(topic), voice.is_significant(test), voice.statistics(test)
    negation = "" if holds else " not"
    clause = f"{name} {units.was(name)}{negation} significantly associated with {_target(voice)}"
    if len(topic.predictors) > 1:
        clause = f"{voice.term(topic)} was{negation} statistically significant"
    if isinstance(test, Estimate):
        if ratio := voice.findings.steps[-1].odds_ratios.get(test.term):
            statistics = voice.odds_statistics(ratio, test)
        match topic.predictors:
            case [Groups() as groups]:
                that, this = settings_of(groups)
                clause = f"{centre} did not differ significantly {voice.between(this, that)}"
                if holds:
                    pair = f"{voice.where(this)} than {voice.where(that, again=True)}"
                    direction = "higher" if test.estimate > 0 else "lower"
                    clause = f"{centre} {voice.was} {direction} {pair}"
            case [Quantity()] if holds:
                sign = "positively" if test.estimate > 0 else "negatively"
                name = voice.names.coefficient(topic.columns[0])
                clause = f"{the(name)} {units.was(name)} {sign} associated with {_target(voice)}"
    return join([voice.common_slope(topic), clause, statistics], ", ")
