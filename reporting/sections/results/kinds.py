"""What is said of a model as a whole differs by its kind. The findings' own words do not."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from twicefit.formulas.fit.derivations import Size
from twicefit.formulas.inference.effect_sizes import Step
from twicefit.reporting.document.blocks import Table
from twicefit.reporting.document.text import Text, Words

from . import logistic, model
from .tables.linear import linear_tables
from .tables.logistic import logistic_tables
from .voice import Voice


@dataclass(frozen=True, kw_only=True)
class ModelWords:
    fit_clause: Callable[[Voice, Words], Text]
    fit_statistics: Callable[[Voice], Text]
    model_sentences: Callable[[Voice], list[Text]]
    mean_sentences: Callable[[Voice, Size], list[Text]]
    first_step: Callable[[Voice, Step], Text]
    step_sentence: Callable[[Voice, Step, int], Text]
    tables: Callable[[Voice], Iterable[Table]]


_LINEAR = ModelWords(
    fit_clause=model.fit_clause,
    fit_statistics=model.fit_statistics,
    model_sentences=model.model_sentences,
    mean_sentences=model.mean_sentences,
    first_step=model.first_step,
    step_sentence=model.step_sentence,
    tables=linear_tables,
)
_LOGISTIC = ModelWords(
    fit_clause=logistic.fit_clause,
    fit_statistics=logistic.fit_statistics,
    model_sentences=logistic.model_sentences,
    mean_sentences=logistic.mean_sentences,
    first_step=logistic.first_step,
    step_sentence=logistic.step_sentence,
    tables=logistic_tables,
)


def words_for(voice: Voice) -> ModelWords:
    return _LOGISTIC if voice.is_logistic else _LINEAR
