"""The words and table for means, contrasts or slopes that the user asked for."""

from collections.abc import Sequence

from twicefit.formulas.findings import Findings
from twicefit.formulas.inference.direct import DirectAnswer
from twicefit.formulas.inference.effects import At, Effect, Mean
from twicefit.reporting.document.blocks import Block, Paragraph, Table
from twicefit.reporting.document.text import Text, cite, join, say, series
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.prose import semicolons, sentence

from .factors import listed_means
from .pairs import listed_differences
from .tables.effects import contrasts_table, slopes_table
from .tables.means import means_table
from .voice import Voice

_MOST_IN_PROSE = 6


def direct_blocks(found: DirectAnswer, findings: Findings, names: Names) -> tuple[Block, ...]:
    voice = Voice(findings, names)
    means = [each for each in found.entries if isinstance(each, Mean)]
    effects = [each for each in found.entries if isinstance(each, Effect)]
    table: Table
    if means:
        table, words = means_table(voice, "means", means), listed_means(voice, means)
    elif found.kind == "contrasts":
        table = contrasts_table(voice, "contrasts", effects, found.adjustment)
        words = listed_differences(voice, effects, found.adjustment)
    else:
        table, words = slopes_table(voice, "slopes", effects), _listed_slopes(voice, effects)
    sentences = [words] if len(found.entries) <= _MOST_IN_PROSE else []
    sentences.append(say("{table} gives the {kind}.", table=cite(table.key), kind=found.kind))
    if found.n_asked > len(found.entries):
        sentences.append(sentence(f"the data give no estimate of {_absent(voice, found)}"))
    return Paragraph(join(sentences), key=found.kind), table


def _absent(voice: Voice, found: DirectAnswer) -> str:
    given = {each.at for each in found.entries}
    absent = [at for at in found.places if at not in given]
    if 0 < len(absent) <= _MOST_IN_PROSE:
        return f"the mean {series(map(voice.everywhere, absent), 'or')}"
    count = found.n_asked - len(found.entries)
    return f"{apa.spelled(count)} of the {apa.spelled(found.n_asked)} {found.kind}"


def _listed_slopes(voice: Voice, effects: Sequence[Effect]) -> Text:
    def place(at: At) -> str:
        return voice.everywhere(at) + ", " if at else ""

    first = effects[0]
    held = voice.held([first.predictor, *(each.predictor for each in first.at)])
    parts = [place(each.at) + voice.statistics(each.row) for each in effects]
    scale = ", in log odds," if voice.is_logistic else ""
    subject = f"the slope of {voice.slope_name(first.predictor)}{scale} was"
    return sentence(held, subject + (", " if first.at else " ") + semicolons(parts))
