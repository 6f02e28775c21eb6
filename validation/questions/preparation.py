"""Questions about what the scales and defined columns are made from."""

from twicefit.formulas.common.questions import Question
from twicefit.formulas.data.settings import ReadSettings
from twicefit.formulas.data.table import NumericColumn
from twicefit.formulas.language.syntax import Condition
from twicefit.formulas.language.trees import layers, sources
from twicefit.formulas.sample.doubts.codes import far_codes_question
from twicefit.formulas.sample.preparation import Items
from twicefit.formulas.sample.records import Sample


def preparation_questions(sample: Sample, settings: ReadSettings) -> list[Question]:
    """A code such as -99 no longer stands out once it is averaged with other answers."""
    used = sample.preparation.behind([*sample.columns, *(scale.name for scale in sample.scales)])
    # A definition that compares a column, as ifelse(x == 99, 0, x) does, has seen to its codes.
    compared = {
        name
        for definition in sample.derived.values()
        if not isinstance(definition, Items)
        for layer in layers(definition)
        for part in layer
        if isinstance(part, Condition)
        for name in sources(part)
    }
    items = {item for scale in sample.scales for item in scale.scoring.items.is_reversed}
    asked = [*sample.questions]
    for name, column in sample.inputs.items():
        if not isinstance(column, NumericColumn) or name not in used - (compared - items):
            continue
        kept, own = settings.for_column(name).keep, sample.columns.get(name)
        is_asked_as_variable = isinstance(own, NumericColumn) and far_codes_question(own, kept)
        if not is_asked_as_variable and (question := far_codes_question(column, kept)):
            asked.append(question)
    return asked
