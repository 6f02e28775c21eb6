"""The Summary's lines on the model and its findings: sizes, without the tests."""

from twicefit.formulas.findings import Findings
from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.inference.curves import Curve
from twicefit.formulas.inference.effects import Effect
from twicefit.formulas.inference.interactions import Interaction
from twicefit.formulas.inference.means import Comparison
from twicefit.reporting.document.text import Text, join, say
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.prose import sentence
from twicefit.reporting.style.standard_errors import short_name

from . import model
from .curves import turns
from .interactions import beside_interaction
from .section import adjusting, worded
from .sensitivity import changes
from .single import effect_gist
from .voice import Voice


def summary_opening(findings: Findings, names: Names) -> Text:
    voice, sample = Voice(findings, names), findings.model.sample
    size = apa.stat("*N*", apa.count(sample.n)) + f" {names.cases}"
    if dropped := sample.n_read - sample.n:
        size += f"; {apa.spelled(dropped)} excluded"
    if not findings.errors.is_classical:
        size += f"; {short_name(findings.errors)} errors"
    kind = "weighted linear model" if sample.weights else "linear model"
    if not findings.predictors:
        return sentence(
            say("a {kind} with no predictors was fitted ({size})", kind=kind, size=size)
        )
    count = apa.counted(len(voice.listed(findings.predictors)), "predictor")
    subject = say("a {kind} with {count} ({size})", kind=kind, count=count, size=size)
    return sentence(model.fit_clause(voice, subject))


def summary_lines(findings: Findings, names: Names) -> tuple[Text, ...]:
    """Return the main findings, the most important first."""
    voice = Voice(findings, names, is_brief=True)
    if findings.mean:
        return (model.mean_sentences(Voice(findings, names), findings.mean)[0],)
    lines = [_gist(voice, each, is_first=not i) for i, each in enumerate(findings.main_passages)]
    last = findings.steps[-1]
    if len(findings.steps) > 1 and len(last.added) > 1:
        lines.insert(0, model.step_sentence(voice, last, len(findings.steps)))
    return tuple(lines)


def fragile_findings(findings: Findings, names: Names) -> Text:
    """Name any conclusion that does not survive."""
    checks = findings.sensitivity
    return join(changes(Voice(findings, names, is_brief=True), checks) if checks else [])


def _gist(voice: Voice, passage: Passage, *, is_first: bool) -> Text:
    """Return a passage's first sentence; a joint test says nothing of size, so it may get more."""
    detail, opening = passage.detail, adjusting(voice, passage) if is_first else ""
    if isinstance(detail, Effect):
        return effect_gist(Voice(voice.findings, voice.names), detail, opening)
    (verdict, *rest), _ = worded(voice, passage, opening)
    if isinstance(detail, Interaction) and not voice.is_significant(passage.test):
        # The news is then a slope that holds everywhere, or the other variable.
        if not detail.effects or not all(voice.is_significant(e.row) for e in detail.effects):
            return join([verdict, beside_interaction(voice, passage, detail)])
    elif not voice.is_significant(passage.test):
        return verdict
    if isinstance(detail, Curve):
        return join([verdict, turns(voice, detail)])
    has_sizes = is_first and isinstance(detail, Comparison | Interaction)
    stands_alone = has_sizes and not any(span.cites for span in rest[0].spans)
    return join([verdict, rest[0]]) if stands_alone else verdict
