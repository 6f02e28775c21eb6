"""A factor of three or more levels: its test, its means and their contrasts."""

from collections.abc import Sequence

from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.fit.answers import JointTest
from twicefit.formulas.inference.effects import Effect, Mean
from twicefit.formulas.inference.means import Comparison
from twicefit.formulas.inference.predictors import Groups
from twicefit.reporting.document.blocks import Table
from twicefit.reporting.document.text import Text, Words, cite, join, say, series
from twicefit.reporting.style import apa
from twicefit.reporting.style.prose import semicolons, sentence

from .estimate_tables import contrasts_table, means_table
from .voice import Voice

_MOST_IN_PROSE = 4
_MOST_IN_A_TABLE = 60
_MOST_PAIRS_NAMED = 3


def factor_passage(
    voice: Voice, passage: Passage, found: Comparison, opening: Words
) -> tuple[list[Text], list[Table]]:
    groups, tables = found.groups, []
    verdict = differs(voice, groups, passage.test, adjusted=not opening)
    sentences = [sentence(opening, verdict, None if voice.is_brief else _eta(voice, passage))]
    if len(found.means) < 2:
        sentences.append(say("Its adjusted means cannot be estimated from these data."))
    elif len(found.means) <= _MOST_IN_PROSE:
        sentences.append(_listed_means(voice, groups, found.means))
    else:
        sentences.append(_range_of_means(voice, groups, found.means))
        if len(found.means) <= _MOST_IN_A_TABLE:
            tables.append(means_table(voice, passage.topic, found.means))
            sentences.append(cite(tables[0].key) + " gives each level.")
    if found.contrasts:
        tables.append(contrasts_table(voice, passage.topic, found))
        sentences.append(_contrasts(voice, found, tables[-1]))
    elif found.contrasts is None:
        many = apa.spelled(len(groups.levels))
        sentences.append(say("With {many} levels, pairs were not compared.", many=many))
    return sentences, tables


def differs(voice: Voice, groups: Groups, test: JointTest, *, adjusted: bool = False) -> Text:
    """Say whether the outcome differed by a factor, with the test, as a clause."""
    if test.p_value is None:
        template = "differences in the {mean} by {x} could not be tested jointly"
    elif voice.is_significant(test):
        template = "the {mean} differed significantly by {x}"
    else:
        template = "the {mean} did not differ significantly by {x}"
    clause = say(
        template,
        mean=voice.mean("outcome", adjusted=adjusted),
        x=voice.predictor(groups),
    )
    return join([clause, voice.test(test)], ", ")


def _eta(voice: Voice, passage: Passage) -> Text:
    for test in voice.findings.terms:
        is_same = (test.term, test.df) == (passage.topic.name, passage.test.df)
        is_last = voice.findings.test_type != 1 or test is voice.findings.terms[-1]
        if (
            is_same
            and is_last
            and test.partial_eta_squared is not None
            and test.p_value is not None
        ):
            symbol = "partial η²" if voice.has_covariates else "η²"
            return apa.stat(symbol, apa.proportion(test.partial_eta_squared))
    return Text()


def _shown(voice: Voice, mean: Mean) -> str:
    return f"{voice.centre(mean.size)[0]} {voice.where(mean.at[0])}"


def _subject(voice: Voice, groups: Groups, means: Sequence[Mean]) -> Text:
    centre = voice.mean(means[0].size.scale, adjusted=True)
    return join([voice.held([groups]), f"the {centre}"], ", ")


def _listed_means(voice: Voice, groups: Groups, means: Sequence[Mean]) -> Text:
    each = [join([_shown(voice, mean), voice.centre(mean.size)[1]], ", ") for mean in means]
    return sentence(_subject(voice, groups, means) + " was " + semicolons(each))


def _range_of_means(voice: Voice, groups: Groups, means: Sequence[Mean]) -> Text:
    ordered = sorted(means, key=lambda mean: mean.size.value)
    span = f" ranged from {_shown(voice, ordered[0])} to {_shown(voice, ordered[-1])}"
    return sentence(_subject(voice, groups, means) + span)


def _contrasts(voice: Voice, found: Comparison, table: Table) -> Text:
    tested = [each for each in found.contrasts or () if each.row.p_value is not None]
    if not tested:
        return cite(table.key) + " gives the pairwise differences."
    significant = [each for each in tested if voice.is_significant(each.row)]
    total, which = apa.counted(len(tested), "pairwise difference"), Text()
    if len(tested) == 1:
        how_many = f"the {total} that could be tested {'was' if significant else 'was not'}"
    elif len(significant) == len(tested):
        how_many = f"all {total} were"
    elif significant:
        verb = "were" if len(significant) > 1 else "was"
        how_many = f"{apa.spelled(len(significant))} of the {total} {verb}"
        if len(significant) <= _MOST_PAIRS_NAMED:
            which = ": " + series(_pair(voice, each) for each in significant)
    else:
        how_many = f"none of the {total} was"
    largest = max(tested, key=lambda each: abs(each.row.estimate))
    size = f"the largest difference was {voice.change(largest.size)} ({_pair(voice, largest)})"
    # Holm's p values and Bonferroni's intervals can disagree, so only the table sets them together.
    is_tukey = found.adjustment == "tukey"
    verdict = say(
        "After {method}’s adjustment, {how_many} significant{which} (see {table}). ",
        method=found.adjustment.title(),
        how_many=how_many,
        which=which,
        table=cite(table.key),
    )
    interval = voice.interval(largest.size, kind="Tukey-adjusted ") if is_tukey else None
    return verdict + sentence(size, interval)


def _pair(voice: Voice, contrast: Effect) -> str:
    assert contrast.between
    return voice.versus(*contrast.between)
