"""What is said of the terms that have no passage in the paper."""

from collections.abc import Collection, Mapping, Sequence

from twicefit.formulas.findings.emphasis import is_blocking
from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.formulas.inference.effects import Effect
from twicefit.formulas.inference.predictors import Groups, Quantity, Setting, settings_of
from twicefit.formulas.inference.topics import Topic
from twicefit.formulas.sample.variables import FactorVariable
from twicefit.reporting.document.text import Text, Words, cite, join, series
from twicefit.reporting.style import apa, units
from twicefit.reporting.style.prose import sentence, some_of, the

from .curves import outline
from .designs import has_no_coefficient_table
from .patterns import ranking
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
    if len(idle) == len(findings.passages):  # The earlier steps then hold the only findings.
        clear = [each for each in idle if voice.is_significant(each.verdict)]
        idle = [each for each in idle if len(clear) > _MOST_LISTED or each not in clear]
    return idle if len(idle) + len(findings.others) > 1 else []


def control_patterns(voice: Voice, idle: Sequence[Passage]) -> dict[Topic, str]:
    """Return what is concluded of each control that has a verdict, in words free of numbers."""
    joint = _controls(voice, idle)
    tests = {topic: _own_test(voice, topic, test) for topic, test in joint.items()}
    return {
        topic: f"{voice.term(topic)}: {_other(voice, topic, test, _centre(voice))}"
        + _extremes(voice, topic, test)
        for topic, test in tests.items()
        if test.p_value is not None
    }


def _controls(voice: Voice, idle: Sequence[Passage]) -> dict[Topic, JointTest]:
    return {each.topic: each.test for each in idle} | voice.findings.others


def other_topics(voice: Voice, idle: Sequence[Passage], but: Collection[Topic] = ()) -> Text:
    """Say which were significant. A lone test stands here, as do those that no cited table has."""
    joint = {topic: test for topic, test in _controls(voice, idle).items() if topic not in but}
    if not joint:
        return Text()
    tests = {topic: _own_test(voice, topic, test) for topic, test in joint.items()}
    if any(test.p_value is None for test in tests.values()):
        return cite("coefficients") + " gives the other predictors."
    tabled = {topic: test for topic, test in tests.items() if isinstance(test, Estimate)}
    if len(tests) - len(tabled) > _MOST_LISTED and voice.has_terms_table:
        return _verdicts(voice, joint, " (see " + cite("terms") + ")")
    if len(tabled) == 1 or has_no_coefficient_table(voice):
        tabled = {}
    is_all = len(tabled) == len(voice.findings.passages) + len(voice.findings.others)
    if is_all and not any(map(voice.is_significant, tabled.values())):
        clause = f"no single predictor was significantly associated with {_target(voice)}"
        return sentence(_opening(voice), clause)
    # Two groups' direction takes a sentence of its own.
    signed = [t for t, test in tabled.items() if voice.is_significant(test) and _is_factor(t)]
    listed = {
        t: test for t, test in tabled.items() if t not in signed or len(signed) > _MOST_LISTED
    }
    pairs = {topic: test for topic, test in tabled.items() if topic not in listed}
    sentences = [_verdicts(voice, listed), _directions(voice, pairs)]
    ends_in_pairs = bool(pairs)
    if listed and not any(map(voice.is_significant, listed.values())):  # Findings go first.
        sentences, ends_in_pairs = sentences[::-1], False
    subject = voice.pronoun if ends_in_pairs else _centre(voice)
    last_opening = ""
    for topic, test in tests.items():
        if topic not in tabled:
            is_first = not any(sentences) and not _is_factor(topic)
            opening = voice.common_slope(topic) or (_opening(voice) if is_first else "")
            is_repeated, last_opening = bool(opening) and opening == last_opening, opening
            opening = "on the same assumption" if is_repeated else opening
            sentences.append(
                sentence(
                    opening, _other(voice, topic, test, subject), _statistics(voice, topic, test)
                )
            )
            if curve := voice.findings.other_curves.get(topic):
                sentences.append(outline(voice, curve))
            subject = voice.pronoun if _is_factor(topic) else _centre(voice)
    return join([*sentences, _turned(voice, tests)])


def _turned(voice: Voice, told: Collection[Topic]) -> Text:
    """A reader who compares the coefficients with the correlations would suspect a slip."""
    if not (names := [voice.term(each) for each in voice.findings.turned if each in told]):
        return Text()
    subject = f"the association{'s' if names[1:] else ''} with "
    listed = some_of(names, "term", _MOST_NAMED)
    return sentence("without adjustment", subject + listed + " ran in the opposite direction")


def _directions(voice: Voice, pairs: Mapping[Topic, Estimate]) -> Text:
    """Say which of two groups lay higher, for each pair that differed."""
    parts = [_direction(voice, topic.parts[0], row) for topic, row in pairs.items()]
    subject = f"{_centre(voice)} {voice.was} significantly "
    return sentence(subject + series(parts)) if parts else Text()


def _direction(voice: Voice, groups: Groups | Quantity, row: Estimate) -> str:
    that, this = settings_of(groups)
    direction = "higher" if row.estimate > 0 else "lower"
    return f"{direction} {voice.where(this)} than {voice.where(that, again=True)}"


def _opening(voice: Voice) -> str:
    """A control's association is adjusted too, and so need not be that of its correlation."""
    if voice.findings.is_balanced:
        return ""
    return "in the final model" if len(voice.findings.steps) > 1 else "in the adjusted model"


def _verdicts(
    voice: Voice, tests: Mapping[Topic, Estimate | JointTest], pointer: Words = ""
) -> Text:
    """Sort the terms by what can be said of them: a direction, significance, or neither."""
    by_verdict: dict[str, list[str]] = {verdict: [] for verdict in _VERDICTS}
    for topic, test in tests.items():
        verdict = "significantly" if voice.is_significant(test) else "not significantly"
        if voice.is_significant(test) and isinstance(test, Estimate) and _is_slope(topic):
            verdict = "positively" if test.estimate > 0 else "negatively"
        by_verdict[verdict].append(voice.term(topic) + _if_straight(voice, topic, test))
    clauses: list[Words] = []
    for verdict, names in by_verdict.items():
        if names:
            # A name with a phrase of its own goes last, lest the phrase swallow the next name.
            names.sort(key=lambda name: " of " in name or " with " in name)
            conjunction = "or" if verdict.startswith("not") else "and"
            listed = some_of(names, "term", _MOST_NAMED, conjunction)
            clauses.append(f"{verdict} associated with " + listed)
    if not clauses:
        return Text()
    # A list within a clause would run into the next one.
    *earlier, _ = filter(None, by_verdict.values())
    has_lists = any(len(names) > 1 for names in earlier)
    listed = series(clauses)
    if has_lists and len(clauses) > 2:
        listed = join(clauses[:-1], "; ") + "; and " + clauses[-1]
    elif len(clauses) == 2 and by_verdict["not significantly"]:
        listed = join(clauses, " but ")
    listed = f"{_target(voice)} {_was(voice)} " + listed
    shared = next(filter(None, map(voice.common_slope, tests)), None)
    return sentence(shared or _opening(voice), listed + pointer)


def _if_straight(voice: Voice, topic: Topic, test: Estimate | JointTest) -> str:
    """A null slope says nothing of the curve that the checks go on to report."""
    is_null_slope = isinstance(test, Estimate) and not voice.is_significant(test)
    is_curved = _is_slope(topic) and topic.predictors[0].name in voice.findings.curved
    return " (as a linear term)" if is_null_slope and is_curved else ""


def _centre(voice: Voice) -> str:
    return "the " + voice.mean(voice.findings.outcome.centre_scale, adjusted=True)


def _is_slope(topic: Topic) -> bool:
    return len(topic.predictors) == 1 and isinstance(topic.predictors[0], Quantity)


def _is_factor(topic: Topic) -> bool:
    return len(topic.predictors) == 1 and isinstance(topic.predictors[0], Groups)


def _target(voice: Voice) -> str:
    return f"the {voice.mean('ratio')}" if voice.is_logistic else the(voice.outcome)


def _was(voice: Voice) -> str:
    return "were" if voice.is_logistic else units.was(voice.outcome)


def _own_test(voice: Voice, topic: Topic, joint: JointTest) -> Estimate | JointTest:
    """Return a lone coefficient itself, as its test has no direction."""
    step = voice.findings.steps[-1]
    rows = dict(zip(step.columns, step.coefficients, strict=True))
    is_lone = len(topic.columns) == 1 and topic.columns[0] in rows and not topic.remainder
    is_lone = is_lone and not any(topic.terms[0].every_level)
    return rows[topic.columns[0]] if is_lone else joint


def _other(voice: Voice, topic: Topic, test: Estimate | JointTest, subject: str) -> Words:
    """Give a control variable its verdict, and its direction if it has one, as a clause."""
    name, holds = voice.term(topic) + _if_straight(voice, topic, test), voice.is_significant(test)
    negation, outcome = "" if holds else " not", f"{_target(voice)} {_was(voice)}"
    first = topic.predictors[0]
    if isinstance(first, Quantity) and not first.has_one_slope:
        name += ", entered as a curve"
    clause = f"{outcome}{negation} significantly associated with {name}"
    if len(topic.predictors) > 1:
        clause = f"{voice.term(topic)} was{negation} statistically significant"
    elif isinstance(first, Groups):
        verb = "differed" if holds else "did not differ"
        clause = f"{subject} {verb} significantly {voice.by(first)}"
    if isinstance(test, Estimate):
        match topic.predictors:
            case [Groups() as groups]:
                that, this = settings_of(groups)
                verdict = f"did not differ significantly {voice.between(this, that)}"
                if holds:
                    verdict = f"{voice.was} {_direction(voice, groups, test)}"
                clause = f"{subject} {verdict}"
            case [Quantity()] if holds:
                sign = "positively" if test.estimate > 0 else "negatively"
                name = voice.names.coefficient(topic.columns[0])
                clause = f"{outcome} {sign} associated with {the(name)}"
    return clause


def _extremes(voice: Voice, topic: Topic, test: Estimate | JointTest) -> str:
    """Give a significant factor of several levels its direction, by its coefficients."""
    groups, step = topic.predictors[0], voice.findings.steps[-1]
    if not (_is_factor(topic) and isinstance(test, JointTest) and voice.is_significant(test)):
        return ""
    assert isinstance(groups, Groups)
    rows, factor = dict(zip(step.columns, step.coefficients, strict=True)), groups.variable
    is_whole = not topic.remainder and len(topic.columns) >= len(groups.levels) - 1
    if not (is_whole and isinstance(factor, FactorVariable)) or is_blocking(topic):
        return ""
    heights = {factor.levels[column.parts[0]]: rows[column].estimate for column in topic.columns}
    reference = -sum(heights.values()) if step.model.coding == "sum" else 0.0
    heights.setdefault(groups.reference, reference)
    low, *_, high = (Setting(groups, each) for each in sorted(heights, key=heights.__getitem__))
    is_tested = any(voice.is_significant(rows[column]) for column in topic.columns)
    return f"; {voice.pronoun} {voice.was} {ranking(voice, high, low, is_tested=is_tested)}"


def _statistics(voice: Voice, topic: Topic, test: Estimate | JointTest) -> Text:
    ratio = voice.findings.steps[-1].odds_ratios.get(test.term)
    scaled = voice.findings.steps[-1].scaled_ratios.get(test.term)
    ratio = scaled.size if scaled else ratio
    if ratio and isinstance(test, Estimate):
        per = ""
        if scaled:
            per = f" {voice.contrast(scaled)}"
        elif _is_slope(topic):
            variable = topic.predictors[0].variables[0]
            unit = units.per(voice.names.unit_of(variable), voice.names.variable(variable))
            per = f" per {'unit' if unit.startswith('unit of') else unit}"
        size = apa.stat("*OR*", voice.change(ratio)) + per
        return join([size, voice.interval(ratio), voice.test(test)], ", ")
    if isinstance(test, Estimate) and _is_factor(topic) and has_no_coefficient_table(voice):
        if voice.findings.outcome.kind == "log":
            return voice.statistics(test, "log-scale difference")
        return voice.difference(test)
    is_in_logs = voice.findings.outcome.kind == "log" and isinstance(test, Estimate)
    symbol = "log-scale *b*" if is_in_logs and _is_factor(topic) else "*b*"
    return voice.statistics(test, symbol) + _extremes(voice, topic, test)
