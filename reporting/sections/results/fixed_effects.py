"""What is said and drawn only where fixed effects are absorbed."""

import numpy as np

from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.inference.differences_in_differences import DifferenceInDifferences
from twicefit.formulas.inference.effects import Effect
from twicefit.formulas.sample.variables import Variable
from twicefit.reporting.document.blocks import Figure, Table
from twicefit.reporting.document.plots import Axis, Intervals, Line, Panel, Plot, Points, Rule
from twicefit.reporting.document.text import Text, Words, cite, join, say
from twicefit.reporting.style import apa, units
from twicefit.reporting.style.names import axis_label
from twicefit.reporting.style.prose import sentence, some_of

from .figures.framing import framed
from .tables.cells import unadjusted_note
from .tables.effects import effects_table
from .voice import Voice

_MOST_UPRIGHT = 12


def differences_passage(
    voice: Voice, passage: Passage, found: DifferenceInDifferences, opening: Words
) -> tuple[list[Text], list[Table]]:
    """The effects absorb the groups' own difference, so only its change can be told."""
    if len(found.periods.levels) == 2:
        return [_one_difference(voice, found, found.effects[0], opening)], []
    holds = voice.is_significant(passage.test)
    verbs = {True: "varied significantly by", False: "did not vary significantly by"}
    verb = "could not be tested across the levels of" if holds is None else verbs[holds]
    clause = f"{_subject(voice, found)} {verb} {voice.predictor(found.periods)}"
    table = _table(voice, f"slopes: {passage.topic.name}", found)
    pointer = say(
        "{table} gives each difference in differences, relative to {reference}.",
        table=cite("coefficients" if _are_coefficients(passage, found) else table.key),
        reference=_reference(voice, found),
    )
    verdict = sentence(opening, clause, voice.test(passage.test))
    return [verdict, _which_differ(voice, found) if holds else Text(), pointer], [table]


def _are_coefficients(passage: Passage, found: DifferenceInDifferences) -> bool:
    """A second table of the same numbers belongs in the supplement."""
    is_coded_so = not any(any(term.every_level) for term in passage.topic.terms)
    return is_coded_so and all(each.size.value == each.row.estimate for each in found.effects)


def _subject(voice: Voice, found: DifferenceInDifferences) -> str:
    first = found.effects[0]
    return f"the difference in the {voice.mean(first.size.scale)} {voice.contrast(first)}"


def _reference(voice: Voice, found: DifferenceInDifferences) -> str:
    return voice.group(found.reference)[1]


def _one_difference(
    voice: Voice, found: DifferenceInDifferences, effect: Effect, opening: Words
) -> Text:
    size, holds = effect.size, voice.is_significant(effect.row)
    this, that = voice.group(effect.at[0]), voice.group(found.reference, again=True)
    verdict = f"did not differ significantly between {this[1]} and {that[1]}"
    if holds:
        direction = "higher" if size.value > 0 else "lower"
        verdict = f"was significantly {direction} {' '.join(this)} than {' '.join(that)}"
    elif holds is None:
        verdict = "could not be tested"
    # Its size and interval are the finding, so the Summary has them too.
    interval = Voice(voice.findings, voice.names).interval(size)
    return sentence(
        opening,
        f"{_subject(voice, found)} {verdict}",
        f"difference in differences = {voice.change(size)}",
        interval,
        voice.test(effect.row),
    )


def _which_differ(voice: Voice, found: DifferenceInDifferences) -> Text:
    tested = [each for each in found.effects if each.row.p_value is not None]
    if not tested:
        return Text()
    places = [voice.cell(each.at[0]) for each in tested if voice.is_significant(each.row)]
    where = f"at none of the {apa.counted(len(tested), 'other level')}"
    if places:
        are_years = voice.where(found.reference) == f"in {voice.cell(found.reference)}"
        only = "only " if len(places) < len(tested) else ""
        where = f"{only}{'in' if are_years else 'at'} {some_of(places, 'level', 8)}"
    return sentence(f"it differed significantly from that {voice.where(found.reference)} {where}")


def _table(voice: Voice, key: str, found: DifferenceInDifferences) -> Table:
    meaning = (
        f"Each estimate is {_subject(voice, found)}, less that {voice.where(found.reference)}."
    )
    return effects_table(
        voice,
        key=key,
        title=_title(voice, found),
        headings=[voice.heading(found.periods)],
        stubs=[(voice.stub(each.at[0]),) for each in found.effects],
        effects=found.effects,
        p_heading=say("*p*"),
        note=join([meaning, unadjusted_note()]),
    )


def _title(voice: Voice, found: DifferenceInDifferences) -> str:
    return f"differences in differences in {voice.outcome} by {voice.predictor(found.periods)}"


def panel_figure(voice: Voice, passage: Passage, key: str) -> tuple[Figure, Text] | None:
    """Return the figure of a finding that has no means to draw, and the sentence that cites it."""
    found = passage.detail
    if isinstance(found, DifferenceInDifferences) and len(found.effects) > 1:
        return _event_figure(voice, found, key), cite(key) + " plots them."
    if passage.net_cases:
        shown = cite(key) + " shows the association net of the fixed effects."
        return _net_figure(voice, passage, key), shown
    return None


def _event_figure(voice: Voice, found: DifferenceInDifferences, key: str) -> Figure:
    levels = found.levels
    sizes = [each.size for each in found.effects]
    estimates = np.array([each.value for each in sizes])
    low, high = (
        np.array(
            [each.value if end is None else end for each, end in zip(sizes, ends, strict=True)]
        )
        for ends in ([each.low for each in sizes], [each.high for each in sizes])
    )
    horizontal = len(levels) > _MOST_UPRIGHT
    positions = np.array([levels.index(each.at[0]) for each in found.effects], dtype=np.float64)
    unit = voice.change_unit(sizes[0])
    change = Axis(label=axis_label("difference in differences", None if unit == "units" else unit))
    periods = Axis(
        label=apa.title_case(voice.predictor(found.periods)),
        categories=tuple(apa.capitalized(voice.cell(each)) for each in levels),
    )
    reference = float(levels.index(found.reference))
    panel = Panel(
        x=change if horizontal else periods,
        y=periods if horizontal else change,
        layers=(
            Rule(axis="x" if horizontal else "y", at=0.0),
            Rule(axis="y" if horizontal else "x", at=reference, kind="dashed"),
            Intervals(
                positions=positions, estimates=estimates, low=low, high=high, horizontal=horizontal
            ),
        ),
    )
    marks = (
        f"Points are {_subject(voice, found)}, less that {voice.where(found.reference)}, which the "
        f"dashed line marks. Bars are their {voice.ci}s."
    )
    title = _title(voice, found)
    return Figure(
        key=key,
        title=apa.title_case(title),
        plot=Plot(panels=(panel,)),
        alt=f"A plot of the {title}. {marks}",
        note=join([marks, voice.errors_note]),
    )


def _residual_axis(voice: Voice, variable: Variable) -> Axis:
    unit = voice.names.unit_of(variable)
    name = f"residual {voice.names.variable(variable)}"
    return Axis(label=axis_label(name, unit and units.of_a_difference(unit)))


def _net_figure(voice: Voice, passage: Passage, key: str) -> Figure:
    assert passage.net_cases
    assert passage.estimate
    (x, y), (variable,) = passage.net_cases, passage.topic.columns[0].term.variables
    ends = np.array([x.min(), x.max()])
    name = voice.names.variable(variable)
    panel = Panel(
        x=_residual_axis(voice, variable),
        y=_residual_axis(voice, voice.findings.model.outcome),
        layers=(Points(x=x, y=y), Line(x=ends, y=passage.estimate.estimate * ends)),
    )
    panel, cut = framed(panel)
    topics = [*(each.topic for each in voice.findings.passages), *voice.findings.others]
    others = [voice.term(each) for each in topics if each != passage.topic]
    removed = " and ".join(
        [f"the {voice.effects}", *(["the other predictors"] if others[1:] else others)]
    )
    marks = (
        f"Both variables are residuals from a regression on {removed}. The line’s slope is the "
        "coefficient."
    )
    return Figure(
        key=key,
        title=apa.title_case(f"{voice.outcome} by {name}, net of the fixed effects"),
        plot=Plot(panels=(panel,)),
        alt=f"A scatterplot of {voice.outcome} by {name}. {marks}",
        note=join([marks, cut]),
    )
