"""Qualify the main finding where it is stated, if the paragraph on the checks overturns it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from twicefit.reporting.document.blocks import Block, Paragraph
from twicefit.reporting.document.text import join, say
from twicefit.reporting.sections.assumptions.phrases import Context


def with_caveat(blocks: Sequence[Block], context: Context) -> list[Block]:
    """The last passage needs none, since the checks come next."""
    told, refits = list(blocks), context.refits
    if not refits:
        return told
    key = refits.voice.findings.passages[0].topic.name
    prose = [(place, each) for place, each in enumerate(told) if isinstance(each, Paragraph)]
    for (place, own), (after, following) in pairwise(prose):
        if own.key == key and (change := refits.caveats().get(key)):
            caveat = say("As reported below, {change} in a sensitivity analysis.", change=change)
            told[place] = replace(own, text=join([own.text, caveat]))
            told[after] = replace(following, pronoun=None)
    return told
