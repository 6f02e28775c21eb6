"""Run passages together into paragraphs. Each still stands alone for a caller who asks for it."""

from collections.abc import Sequence
from dataclasses import replace

from twicefit.formulas.inference.effects import Effect
from twicefit.reporting.document.blocks import Paragraph
from twicefit.reporting.style.marks import unmarked

from .voice import Voice

_LONG_PARAGRAPH, _LONG_SERIES = 750, 1100  # Characters.


def flowing(voice: Voice, passages: Sequence[Paragraph]) -> list[Paragraph]:
    """Let short passages share a paragraph until it is long, and let no sentence stand alone."""
    arranged, current = [], ""
    runs = _series(voice, passages)
    for place, (first, *rest) in enumerate(runs):
        text, remaining = _text(runs[place]), _text([p for run in runs[place:] for p in run])
        leaves_stub = _is_stub(current) or _is_stub(remaining)
        has_room = len(current + text) < _LONG_PARAGRAPH and not _is_main_effect(voice, first)
        runs_on = bool(current) and (leaves_stub or has_room)
        arranged += [replace(first, runs_on=runs_on), *rest]
        current = f"{current} {text}" if runs_on else text
    return arranged


def _series(voice: Voice, passages: Sequence[Paragraph]) -> list[list[Paragraph]]:
    """Keep findings of one sentence together, each with the passage that follows it.

    The main effects of a factorial design stay together too, and so do coefficients.
    """
    runs: list[list[Paragraph]] = []
    for each in passages:
        last = _text(runs[-1][-1:]) if runs else ""
        are_alike = runs and any(
            is_kind(voice, runs[-1][-1]) and is_kind(voice, each)
            for is_kind in (_is_main_effect, _is_coefficient)
        )
        if runs and (_is_stub(last) or are_alike) and len(_text([*runs[-1], each])) < _LONG_SERIES:
            runs[-1].append(replace(each, runs_on=True, pronoun=_pronoun(voice, last, each)))
        else:
            runs.append([each])
    return runs


def _is_main_effect(voice: Voice, passage: Paragraph) -> bool:
    topics = (each.topic for top in voice.findings.passages for each in top.lower)
    return any(t.name == passage.key and t.is_factorial and len(t.parts) == 1 for t in topics)


def _is_coefficient(voice: Voice, passage: Paragraph) -> bool:
    plain = (p for p in voice.findings.passages if isinstance(p.detail, Effect) and not p.means)
    return any(each.topic.name == passage.key for each in plain)


def _pronoun(voice: Voice, last: str, passage: Paragraph) -> tuple[str, str] | None:
    """Name the outcome once where two sentences running have its mean for their subject."""
    scale, last = voice.findings.outcome.centre_scale, last.rpartition(". ")[2]
    subject = f"The {voice.mean(scale, adjusted=True)}"
    # "It did not differ by sex" would seem to be said of the slope or difference before it.
    is_alike = _text([passage]).startswith(f"{subject} {voice.was} ")
    if is_alike and f"{voice.mean(scale)} {voice.was} " in last:
        return subject, voice.pronoun.capitalize()
    return None


def _text(passages: Sequence[Paragraph]) -> str:
    return " ".join(unmarked(str(each.text)) for each in passages)


def _is_stub(text: str) -> bool:
    return ". " not in text.strip()
