"""The Summary's lines on the model and its findings: sizes, without the tests."""

from twicefit.formulas.findings import Findings
from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.inference.curves import Curve
from twicefit.formulas.inference.effects import Effect
from twicefit.formulas.inference.interactions import Interaction
from twicefit.formulas.inference.means import Comparison
from twicefit.reporting.document.text import Text, Words, join, say
from twicefit.reporting.sections.hypothesis_tests import test_sentence
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.prose import sentence, share, some_of
from twicefit.reporting.style.standard_errors import short_name

from .context import beside
from .curves import turns
from .factors import means_gist
from .interactions import interaction_gist
from .keys import outcome_key, scale_key
from .kinds import words_for
from .passages import adjusting, averaged, worded
from .probabilities import probabilities_gist
from .sensitivity import changes
from .single import effect_gist
from .voice import Voice

_MOST_TESTS = 2


def summary_opening(findings: Findings, names: Names, reason: Words = "") -> Text:
    """`reason` says why errors were chosen that the author did not name."""
    voice, sample = Voice(findings, names), findings.model.sample
    size = apa.stat("*N*", apa.count(sample.n)) + f" {names.cases}"
    if dropped := sample.n_read - sample.n:
        size += f"; {apa.spelled(dropped)} excluded"
    errors = Text()
    if reason:
        name = "CR2" if findings.errors.kind == "cr2" else short_name(findings.errors)
        errors = sentence(f"{name} standard errors were used", reason)
    elif not findings.errors.is_classical:
        size += f"; {short_name(findings.errors)} errors"
    kind = "weighted linear model" if sample.weights else "linear model"
    if voice.is_logistic:
        kind = "logistic model"
    if not findings.predictors:
        clause = say("a {kind} with no predictors was fitted ({size})", kind=kind, size=size)
        return join([sentence(clause), errors])
    count = apa.counted(len(voice.listed(findings.predictors)), "predictor")
    subject = say("a {kind} with {count} ({size})", kind=kind, count=count, size=size)
    return join([sentence(words_for(voice).fit_clause(voice, subject)), errors])


def summary_lines(findings: Findings, names: Names, room: int = 3) -> tuple[Text, ...]:
    """Return what the author asked, then the main findings, in at most `room` lines."""
    voice = Voice(findings, names, is_brief=True)
    lines = [_own_tests(voice)] if findings.tests else []
    if findings.mean:
        return (*lines, words_for(voice).mean_sentences(Voice(findings, names), findings.mean)[0])
    last = findings.steps[-1]
    if len(findings.steps) > 1 and len(last.added) > 1 and not findings.has_focal:
        lines.append(words_for(voice).step_sentence(voice, last, len(findings.steps)))
    ranked = [each for each in findings.headlines if not _is_superseded(voice, each)]
    told = ranked[: max(room - len(lines), 0)]
    gists = [_gist(voice, each, is_first=each is told[0]) for each in told]
    if gists:
        gists[0] = join([gists[0], outcome_key(voice)])
    lines += gists
    last_place = max(min(len(lines), room) - 1, 0)
    closing = join([*lines[last_place:], _left_out(voice, ranked[len(told) :])])
    return tuple(filter(None, [*lines[:last_place], closing]))


def fragile_findings(findings: Findings, names: Names) -> Text:
    """Name any conclusion that does not survive."""
    checks = findings.sensitivity
    return join(changes(Voice(findings, names, is_brief=True), checks) if checks else [])


def _own_tests(voice: Voice) -> Text:
    found = voice.findings
    sentences = [test_sentence(test, found, voice.names) for test in found.tests[:_MOST_TESTS]]
    if more := len(found.tests[_MOST_TESTS:]):
        sentences.append(sentence(f"the Results give {apa.counted(more, 'further test')}"))
    return join(sentences)


def _is_superseded(voice: Voice, passage: Passage) -> bool:
    """The author's one-sided test is the one that counts."""
    row = passage.detail.row if isinstance(passage.detail, Effect) else None
    return bool(row and voice.has_one_sided_test(row.term) and not voice.is_significant(row))


def _left_out(voice: Voice, passages: list[Passage]) -> Text:
    topics = [each.topic for each in passages if voice.is_significant(each.verdict)]
    topics += [topic for topic, test in voice.findings.others.items() if voice.is_significant(test)]
    if not topics:
        return Text()
    count = apa.counted(len(topics), "further significant term")
    return sentence(f"the Results give {count}: " + some_of(list(map(voice.topic, topics)), "term"))


def _gist(voice: Voice, passage: Passage, *, is_first: bool) -> Text:
    """Return a passage's verdict; a joint test says nothing of size, so it may get more."""
    detail, holds = passage.detail, voice.is_significant(passage.verdict)
    is_lower = passage not in voice.findings.passages
    opening = adjusting(voice, passage) if is_first and not is_lower else ""
    if _needs_newey_west(voice, passage):
        opening = ", ".join(filter(None, ["if the Newey–West errors hold", opening]))
    variables = [v for part in passage.topic.parts for v in part.variables]
    rest = join([beside(voice, passage), scale_key(voice, variables) if holds else None])
    if isinstance(detail, Effect) and holds == voice.is_significant(detail.row):
        full = Voice(voice.findings, voice.names)
        gist = effect_gist(full, detail, averaged(voice, passage) or opening)
        return join([gist, probabilities_gist(full, passage) if is_first else None, rest])
    (verdict, *_), _ = worded(voice, passage, opening)
    size = None
    if isinstance(detail, Curve) and holds:
        size = turns(voice, detail)
    elif isinstance(detail, Comparison) and (holds or voice.findings.has_focal):
        size = means_gist(voice, detail)
    elif isinstance(detail, Interaction) and holds:
        size = join([interaction_gist(voice, detail), _largest_beneath(voice, passage)])
    return join([verdict, size, rest])


def _needs_newey_west(voice: Voice, passage: Passage) -> bool:
    """Say whether a finding is lost with errors that allow for longer dependence."""
    checks = voice.findings.sensitivity
    return any(
        (each.topic.name, each.analysis, each.change) == (passage.topic.name, "stretches", "lost")
        for each in (checks.retests if checks else ())
    )


def _largest_beneath(voice: Voice, passage: Passage) -> Text:
    """Name a lower term that dwarfs the interaction which qualifies it."""
    shares = voice.findings.shares
    lower = [p for p in passage.lower if voice.is_significant(p.test) and p.topic in shares]
    largest = max(lower, key=lambda each: each.test.explained, default=None)
    if not largest or largest.test.explained <= passage.test.explained:
        return Text()
    part = share(shares[largest.topic].sr_squared)
    return sentence(
        "overall", f"{voice.topic(largest.topic)} uniquely accounted for {part} of the variance"
    )
