"""Survey answers in cells: numbered ones such as "1 - Never", and lists of ticked boxes."""

import re

import numpy as np
import pyarrow as pa

from twicefit.formulas.data.arrow import matches

from .dates import MONTH
from .numerals import are_bare
from .untyped import Cells, Request

_MOST_ANSWERS = 101
_NUMBERED = re.compile(
    r"(?P<number>[-+]?\d\d?)(?:(?:\s*[=:]\s*|\s*[-–—.)]\s+|\s+[-–—]|[-–](?=[A-Z])|\s*\n\s*)"
    r"(?P<words>[^\W\d].*)|\s*\((?P<enclosed>[^\W\d].*)\))?",
    re.DOTALL,
)


def numbered_answers(texts: pa.Array) -> list[tuple[float, str | None]] | None:
    """Split each text into its number and its words, if some have words and all have a number."""
    if len(texts) > _MOST_ANSWERS:
        return None
    if matches(texts, rf"\d+[-. ]+({MONTH})\b.*").any():  # A spreadsheet makes 2-Jan of 1-2.
        return None
    found = [_NUMBERED.fullmatch(text) for text in texts.to_pylist()]
    answers = [(float(m["number"]), m["words"] or m["enclosed"]) for m in found if m]
    worded = {answer for answer in answers if answer[1]}
    numbers, words = {number for number, _ in worded}, {text for _, text in worded}
    is_one_to_one = len(numbers) == len(words) == len(worded)
    return answers if worded and len(answers) == len(found) and is_one_to_one else None


def may_be_ticked_boxes(texts: pa.Array, request: Request) -> bool:
    if request.settings.decimal or "numbers" in request.settings.read_as:
        return False
    return len(texts) <= 5000 and bool(matches(texts, r"[1-9]\d?(, ?[1-9]\d?)*").all())


def are_ticked_boxes(cells: Cells) -> bool:
    """Say whether "1,2" lists the boxes that were ticked, asking if it could also be 1.2."""
    request = cells.request
    if not may_be_ticked_boxes(cells.texts, request):
        return False
    ticks = [[int(box) for box in text.split(",")] for text in cells.texts.to_pylist()]
    lists = [boxes for boxes in ticks if len(boxes) > 1]
    if not lists or any(len(set(boxes)) < len(boxes) for boxes in lists):
        return False
    if not are_bare(cells.texts, "comma").all():
        return True
    alone = {boxes[0] for boxes in ticks if len(boxes) == 1}
    are_in_order = all(boxes == sorted(boxes) and alone.issuperset(boxes) for boxes in lists)
    if not (request.has_points or (are_in_order and len(lists) >= 3)):
        return False
    if request.is_group:
        return True
    request.ask_how(
        f"has {cells.first(np.array([len(boxes) > 1 for boxes in ticks]))}. Is that a list of "
        "answers or a number?",
        {"categories": "each list of answers is a category", "numbers": "the comma is decimal"},
    )
    return True
