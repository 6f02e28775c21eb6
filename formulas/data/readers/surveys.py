"""Exports whose header takes several rows: Qualtrics and SurveyMonkey."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

PREVIEWS = ("Survey Preview", "Survey Test", "Offline Survey Preview", "1", "2", "17")
"""The values of Qualtrics' Status, in words or as codes, for a run by the survey's author."""

# Status is worded in the account's language, but the channel never is.
_PREVIEW_MARKS = {"Status": PREVIEWS, "DistributionChannel": ("preview", "test")}

_QUALTRICS = {
    ("StartDate", "Start Date"),
    ("ResponseId", "Response ID"),
    ("RecordedDate", "Recorded Date"),
    ("V1", "ResponseID"),
}
_ANSWER_HEADINGS = ("Response", "Open-Ended Response")


@dataclass(frozen=True, kw_only=True)
class Survey:
    program: str
    n_rows: int
    """How many rows the header takes."""
    names: list[str]
    questions: Sequence[str] = ()
    preview_marks: Sequence[tuple[int, Sequence[str]]] = ()
    """The position of each column that marks previews, and the values that do."""


def find_survey(rows: Sequence[list[str]]) -> Survey | None:
    """Recognise an export by its first rows."""
    return (_qualtrics(rows) or _survey_monkey(rows)) if len(rows) > 2 else None


def _qualtrics(rows: Sequence[list[str]]) -> Survey | None:
    names, questions, third = rows[:3]
    has_ids = any(re.match(r"""\{["']ImportId["']""", cell) for cell in third)
    if not (has_ids or _QUALTRICS.intersection(zip(names, questions, strict=False))):
        return None
    return Survey(
        program="Qualtrics",
        n_rows=3 if has_ids else 2,  # A workbook has no row of identifiers.
        names=names,
        questions=[" ".join(question.split()) for question in questions],
        preview_marks=[
            (names.index(name), marks) for name, marks in _PREVIEW_MARKS.items() if name in names
        ],
    )


def _survey_monkey(rows: Sequence[list[str]]) -> Survey | None:
    questions, items, *body = rows
    headings = [at for at, item in enumerate(items) if item in _ANSWER_HEADINGS]
    # "Response" can also be a patient's outcome, but then others have it too.
    is_headed = bool(headings) and not any(
        row[at] in _ANSWER_HEADINGS for row in body for at in headings if at < len(row)
    )
    has_id = bool(re.fullmatch(r"(?i)respondent[ _]?id", questions[0]))
    has_grid = any(item and not name for name, item in zip(questions, items, strict=False))
    if items[0] or not (is_headed or (has_id and has_grid)) or not (has_id or len(headings) > 1):
        return None
    names, question = [], ""
    for name, item in zip_longest(questions, items, fillvalue=""):
        question = name or question
        names.append(f"{question} - {item}" if item and item not in _ANSWER_HEADINGS else name)
    return Survey(program="SurveyMonkey", n_rows=2, names=names)
