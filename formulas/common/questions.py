"""Questions that only the analyst can answer. Every interface shows these same records."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from .errors import DataError
from .keywords import as_flags


@dataclass(frozen=True)
class Choice:
    """One answer: what it means, and the keywords of `fit` to add for it."""

    meaning: str
    """Completes "if ...", and names no option: "it means that there was no answer"."""
    options: Mapping[str, Any]

    @property
    def flags(self) -> str:
        return " ".join(as_flags(self.options))


@dataclass(frozen=True)
class Question:
    text: str
    """The evidence, then the question. It names no option, since a page shows buttons instead."""
    choices: tuple[Choice, ...]

    def __str__(self) -> str:
        lines = (f"  {choice.flags}   if {choice.meaning}" for choice in self.choices)
        return "\n".join([self.text, *lines])


class OpenQuestionsError(DataError):
    """The result depends on the answers, so there is none yet."""

    def __init__(self, message: str, questions: tuple[Question, ...] = ()) -> None:
        super().__init__(message)
        self.questions = questions


def ask(questions: Iterable[Question]) -> None:
    """Stop with all the questions in one message, if there are any.

    >>> ask([Question("Is -99 an age?", (Choice("it is not", {"missing": ["age=-99"]}),))])
    Traceback (most recent call last):
    twicefit.formulas.common.questions.OpenQuestionsError: Is -99 an age?
      --missing age=-99   if it is not
    Add the answer and run again. In Python or an analysis file, it is a keyword of the same name.
    """
    if not (asked := tuple(questions)):
        return
    remedy = "Add the answer" if len(asked) == 1 else "Add an answer to each"
    closing = (
        f"{remedy} and run again. In Python or an analysis file, it is a keyword of the same name."
    )
    raise OpenQuestionsError("\n".join([*map(str, asked), closing]), asked)
