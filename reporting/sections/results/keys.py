"""What a reader needs to know of a column: the ends of its scale, and its question."""

from collections.abc import Iterable, Sequence

import numpy as np

from twicefit.formulas.inference.effects import value_labels
from twicefit.formulas.inference.predictors import (
    two_values,
)
from twicefit.formulas.language import syntax as s
from twicefit.formulas.language.evaluation import numbers
from twicefit.formulas.sample.variables import NumericVariable, Variable
from twicefit.reporting.document.text import Text, join
from twicefit.reporting.style import apa

from .voice import Voice


def scale_key(voice: Voice, variables: Iterable[Variable]) -> Text:
    """Say what the ends of labelled scales mean, since "higher" may be worse."""
    keys = []
    for variable in (each for each in variables if isinstance(each, NumericVariable)):
        labels = value_labels(voice.names.columns.get(variable.sources[0]))
        if len(labels) < 2 or not _keeps_codes(variable.expression):
            continue
        is_outcome = variable is voice.findings.model.outcome
        if two_values(variable.values[:, 0]) and (not is_outcome or voice.is_event):
            continue
        # Labels may also mark codes that lie off the scale, for which no case is left.
        seen = np.unique(numbers(voice.names.columns[variable.sources[0]])).tolist()
        if len(ends := _scale_ends(sorted(labels), seen[0], seen[-1])) == 2:
            low, high = (f"{apa.plain(end)} = “{labels[end]}”" for end in ends)
            name = voice.names.column(variable.sources[0])
            keys.append(f"The scale of {name} runs from {low} to {high}.")
    return join(keys)


def wordings(voice: Voice, variables: Iterable[Variable]) -> Text:
    """Quote the questions that the text calls by their columns' names."""
    columns = dict.fromkeys(name for each in variables for name in each.sources)
    asked = {name: voice.names.wording(name) for name in columns}
    return join(
        f"{name} is the item “{text}”" + ("" if text.endswith((".", "?", "!")) else ".")
        for name, text in asked.items()
        if text
    )


def outcome_key(voice: Voice) -> Text:
    outcome = [voice.findings.model.outcome]
    return join([wordings(voice, outcome), scale_key(voice, outcome)])


def _keeps_codes(expression: s.Expression) -> bool:
    """Say whether higher values of an expression are higher codes of one column."""
    match expression:
        case s.Name() | s.Scale(s.Name()) | s.Arithmetic("+", s.Name(), s.Number()):
            return True
    return False


def _scale_ends(codes: Sequence[float], least: float, most: float) -> list[float]:
    """Return the labelled codes that enclose the data, with any unused steps next to them."""
    below, above = [c for c in codes if c <= least], [c for c in codes if c >= most]
    if not below or not above:
        return []
    low, high = below[-1], above[0]
    while low - 1 in codes:
        low -= 1
    while high + 1 in codes:
        high += 1
    return [low, high]
