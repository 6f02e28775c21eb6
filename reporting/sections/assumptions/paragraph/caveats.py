"""Qualify the main finding where it is stated, if the paragraph on the checks overturns it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from twicefit.reporting.document.arrangement import without_advice
from twicefit.reporting.document.blocks import Block, Paragraph
from twicefit.reporting.document.text import join, say
from twicefit.reporting.sections.assumptions.phrases import Context


def with_caveat(blocks: Sequence[Block], context: Context) -> list[Block]:
    """The last passage needs none, since the checks come next."""
    told, refits = list(blocks), context.refits
    if not refits:
        return told
    key = refits.voice.findings.passages[0].topic.name
    prose = [each for each in without_advice(told) if isinstance(each, Paragraph)]
    for own, following in pairwise(prose):
        if own.key == key and (change := refits.caveats().get(key)):
            caveat = say("As reported below, {change} in a sensitivity analysis.", change=change)
            told[told.index(own)] = replace(own, text=join([own.text, caveat]))
            told[told.index(following)] = replace(following, pronoun=None)
    return told
