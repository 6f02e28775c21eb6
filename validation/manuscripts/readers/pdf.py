"""PDF, through PDFium."""

import math
import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import pairwise

import pypdfium2
from pypdfium2 import raw as pdfium

from twicefit.formulas.common.errors import InputError
from twicefit.validation.manuscripts.content import Part, Place, raised

from .layout import TextLine, Word, parts_of

MOST_PAGES = 2_000
_LOCK = threading.Lock()  # PDFium is not safe in threads.
_SPACE_IN_HEIGHTS = 0.42
_FEWEST_NUMBERED_LINES = 6
_LINE_NUMBERS = (re.compile(r"\A\s?(\d{1,4})(?!\S)"), re.compile(r"(\d{1,4})\s?\Z"))
_TALLEST_CELL = 5
_OPEN_LIMITS = re.compile(r"(?:[(\[]\s{0,2}[-−]?[\d.]+[,;]|\.\d+ ?(?:–|to)) ?\Z")
_LAST_LIMIT = re.compile(r"[-−]?\d*\.\d")
_LIMITS = re.compile(r"[(\[]\s{0,2}[-−]?\d*\.\d+ ?(?:[,;–-]|to)")
_VALUE = re.compile(r"[=<>]\s?[-−]?\d{0,9}\.(\d{2,9})")


def read_pdf(raw: bytes) -> list[Part]:
    parts: list[Part] = []
    try:
        with _LOCK, closing(pypdfium2.PdfDocument(raw)) as document:
            if len(document) > MOST_PAGES:
                raise InputError(
                    f"It has more than {MOST_PAGES:,} pages. Check its chapters one by one."
                )
            for number in range(len(document)):
                with closing(document[number]) as page, closing(page.get_textpage()) as text:
                    parts += parts_of(_Page(text).lines(Place(name=f"page {number + 1}")))
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise InputError("The PDF is encrypted. Save a copy without its password.") from None
        raise InputError("The PDF is damaged, or is not a PDF. Export it again.") from None
    if not parts:
        raise InputError(
            "The PDF has no text, so it is probably a scan. Check the file that it was made from."
        )
    return parts


class _Page:
    def __init__(self, page: pypdfium2.PdfTextPage) -> None:
        self._page, self._rectangle = page, pdfium.FS_RECTF()
        count = page.count_chars()
        # Positions in the text must be PDFium's, which its quick way does not always keep.
        self._text: str = page.get_text_range()
        if len(self._text) != count:
            codes = map(partial(pdfium.FPDFText_GetUnicode, page.raw), range(count))
            self._text = "".join([chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes])
        self._raise_note_marks()

    def lines(self, place: Place) -> list[TextLine]:
        spans = [found.span() for found in re.finditer(r"[^\r\n]+", self._text)]
        spans = [
            (start, end)
            for position, (start, end) in enumerate(self._without_line_numbers(spans))
            if self._text[start:end].strip()
            and not (position in (0, len(spans) - 1) and self._text[start:end].strip().isdigit())
        ]
        joined: list[tuple[int, int]] = []
        for start, end in spans:
            is_same_line = joined and self._runs_on(joined[-1][1], start)
            joined.append((joined.pop()[0] if is_same_line else start, end))
        return [TextLine(self._read(*span), place, partial(self._words, *span)) for span in joined]

    def _runs_on(self, end: int, start: int) -> bool:
        """PDFium may break a line between two cells, inside one that wraps, or at a superscript."""
        if self._text[end:start].strip():
            return False
        if _OPEN_LIMITS.search(self._text, max(end - 20, 0), end) and _LAST_LIMIT.match(
            self._text, start
        ):
            return True
        last = end - 2 if self._text[end - 1] == " " else end - 1
        _, bottom, right, top = self._box(last)
        left, _, _, next_top = self._box(start)
        # After a cell that wraps, the next one begins some lines higher up.
        height = top - bottom
        if self._text[end - 2 : end].strip().isdigit() and _LIMITS.match(self._text, start):
            return left > right - _TALLEST_CELL * height  # An interval under its estimate.
        return left > right - 1 and bottom + height / 4 < next_top < top + _TALLEST_CELL * height

    def _read(self, start: int, end: int) -> str:
        # PDFium gives surrogates singly, and marks a hyphen at the end of a line.
        text = self._text[start:end].replace("\r\n", " ")
        if text.isprintable():
            return text
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return re.sub(r"(?<=[a-z])[\x02\ufffe]", "", text).replace("\ufffe", "-")

    def _box(self, index: int) -> tuple[float, float, float, float]:
        box = self._rectangle
        pdfium.FPDFText_GetLooseCharBox(self._page.raw, index, box)
        return box.left, box.bottom, box.right, box.top

    def _raise_note_marks(self) -> None:
        characters = list(self._text)
        for found in _VALUE.finditer(self._text):
            _, bottom, _, top = self._box(found.start(1))
            for index in reversed(range(found.start(1) + 1, found.end(1))):
                _, own_bottom, _, own_top = self._box(index)
                height = top - bottom
                if own_bottom < bottom + height / 5 or own_top - own_bottom > 0.85 * height:
                    break
                characters[index] = raised(characters[index])
        self._text = "".join(characters)

    def _without_line_numbers(self, spans: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
        """Cut off the whole numbers that stand in one margin and count upwards."""
        cuts: dict[int, tuple[int, int]] = {}
        for pattern in _LINE_NUMBERS:
            found = {s: f for s, e in spans if (f := pattern.search(self._text[s:e]))}
            if len(found) < _FEWEST_NUMBERED_LINES:
                continue
            edges = {s: round(self._box(s + f.end(1) - 1)[2] / 3) for s, f in found.items()}
            margin, count = Counter(edges.values()).most_common(1)[0]
            inside = [self._box(s)[0] / 3 for s, e in spans if s not in found or found[s].start()]
            numbered = [start for start in found if edges[start] == margin]
            values = [int(found[start][1][-1]) for start in numbered]
            steps = sum((b - a) % 10 == 1 for a, b in pairwise(values))
            is_outside = sum(edge < margin for edge in inside) <= 2
            if count >= _FEWEST_NUMBERED_LINES and steps >= 0.7 * count and is_outside:
                cuts |= {start: self._digits_in_margin(start, found[start]) for start in numbered}
        for start, end in spans:
            first, last = cuts.get(start, (end, end))
            yield (last, end) if first <= start + 1 and start in cuts else (start, first)

    def _digits_in_margin(self, start: int, found: re.Match[str]) -> tuple[int, int]:
        """A line's number may be stuck to the digits that end the line."""
        first, last = start + found.start(1), start + found.end(1)
        edge = self._box(last - 1)[2]
        while first < last - 1 and self._box(first)[0] > edge:
            first += 1
        return first, last

    def _pieces(self, first: int, last: int, turns: int) -> list[tuple[int, int]]:
        """PDFium puts no space between two columns that are headed by one letter each."""
        if last - first != 2:
            return [(first, last)]
        (_, right, height), (left, _, _) = (
            _along_line(self._box(n), turns) for n in (first, first + 1)
        )
        return [(first, first + 1), (first + 1, last)] if left - right > height else [(first, last)]

    def _words(self, start: int, end: int) -> list[Word]:
        spans = [found.span() for found in re.compile(r"\S+").finditer(self._text, start, end)]
        turns = round(pdfium.FPDFText_GetCharAngle(self._page.raw, spans[0][0]) / (math.pi / 2)) % 4
        words = []
        for first, last in (piece for span in spans for piece in self._pieces(*span, turns)):
            left, _, height = _along_line(self._box(first), turns)
            _, right, _ = _along_line(self._box(last - 1), turns)
            words.append(Word(self._read(first, last), left, right, _SPACE_IN_HEIGHTS * height))
        return [word for word in words if word.text]


def _along_line(box: tuple[float, float, float, float], turns: int) -> tuple[float, float, float]:
    """Return where a character begins and ends, and its height, in a line that may be turned."""
    left, bottom, right, top = box
    return [
        (left, right, top - bottom),
        (-top, -bottom, right - left),
        (-right, -left, top - bottom),
        (bottom, top, right - left),
    ][turns]
