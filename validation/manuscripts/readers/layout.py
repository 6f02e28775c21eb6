"""Find the tables in lines of text, from where their words stand."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from twicefit.validation.manuscripts.content import (
    CAPTION,
    MOST_COLUMNS,
    SPANNED,
    CellGrid,
    GridRow,
    Part,
    Place,
    Prose,
    one_line,
    tidy,
)
from twicefit.validation.manuscripts.headings import names_a_statistic

_FIGURE = re.compile(r"[(\[<>≤]{0,2}[-−–+]?[$€£]?\.?\d[\d.,·eE+−–-]*[%)\],;*∗†‡a-d]{0,5}")
_DECIMAL = re.compile(r"[.·]\d")
_FILLER = re.compile(r"[-−–—<>≤±*∗†‡.(\[\])]+|to|n\.?s\.?|NS|NA|[a-d]")
_RULE = re.compile(r"[\s:─━═_=+-]*")
_MOST_LINES_BETWEEN = 3
_MOST_HEADING_LINES = 12
_MOST_NOTE_LINES = 8
_LONGEST_ROW = 400


@dataclass(frozen=True)
class Word:
    text: str
    left: float
    right: float
    widest_space: float
    """A wider gap than this, after the word, ends a cell."""


@dataclass(frozen=True)
class TextLine:
    text: str
    place: Place
    words: Callable[[], list[Word]]
    """Called only near tables, since measuring is slow."""


def parts_of(lines: Sequence[TextLine]) -> list[Part]:
    parts: list[Part] = []
    done = 0
    for first, last in _bodies(lines):
        body = [(line, _phrases(line)) for line in lines[first : last + 1]]
        columns = _columns(
            [phrases for line, phrases in body if _is_row(line.text, is_expected=True)]
        )
        if not 0 < len(columns) < MOST_COLUMNS:
            continue
        head = _heading(lines[max(done, first - _MOST_HEADING_LINES) : first], columns)
        top = first - len(head)
        rows = [_row(line, phrases, columns, is_heading=True) for line, phrases in head]
        rows += [_row(line, phrases, columns, is_heading=False) for line, phrases in body]
        grid = CellGrid(
            rows=_with_whole_labels([row for row in rows if any(row.cells)]),
            caption=_caption(lines[max(done, top - 6) : top]),
            note=_note(lines[last + 1 : last + 1 + _MOST_NOTE_LINES]),
            is_from_layout=True,
        )
        parts += [*_passages(lines[done:first]), grid]
        # Prose that strayed between the rows is still read as prose.
        if any("=" in line.text for line, _ in body):
            parts += _passages([line for line, _ in body if _may_be_prose(line.text)])
        done = last + 1
    return [*parts, *_passages(lines[done:])]


def _passages(lines: Sequence[TextLine]) -> Iterator[Prose]:
    start = 0
    for end in range(len(lines) + 1):
        if end == len(lines) or not lines[end].text.strip():
            if end > start:
                text = "\n".join(line.text.strip() for line in lines[start:end])
                text = re.sub(r"(?<=[ =]\.)\n(?=\d)", "", text)  # A line may end inside ".05".
                yield Prose(tidy(text), lines[start].place)
            start = end + 1


def _is_row(text: str, *, is_expected: bool) -> bool:
    """Say whether a line ends in figures, as the rows of a table do."""
    if len(text) > _LONGEST_ROW or "=" in text[-25:] or not _DECIMAL.search(text):
        return False
    figures = []
    for word in reversed(text.split()):
        if _FIGURE.fullmatch(word):
            figures.append(word)
        elif not _FILLER.fullmatch(word):
            break
    is_prose = text.rstrip().endswith((",", ";", ").", "].")) or "CI" in text
    fewest = 1 if is_expected and len(text.split()) < 8 and not set(text) & set("=<;") else 2
    return len(figures) >= fewest and not is_prose and any(map(_DECIMAL.search, figures))


def _may_be_prose(text: str) -> bool:
    return "=" in text or not _is_row(text, is_expected=False)


def _bodies(lines: Sequence[TextLine]) -> Iterator[tuple[int, int]]:
    """Yield the first and last line of each run of rows."""
    run: tuple[int, int] | None = None
    caption = len(lines)
    for number, line in enumerate(lines):
        if run and (number - run[1] > _MOST_LINES_BETWEEN + 1 or CAPTION.match(line.text)):
            yield run
            run = None
        caption = number if CAPTION.match(line.text) else caption
        is_expected = run is not None or 0 < number - caption <= _MOST_HEADING_LINES
        if _is_row(line.text, is_expected=is_expected):
            run = run[0] if run else number, number
    if run:
        yield run


def _phrases(line: TextLine) -> list[Word]:
    """Join the words that belong to one cell."""
    phrases: list[Word] = []
    if len(line.text) > _LONGEST_ROW or _RULE.fullmatch(line.text):
        return phrases
    for word in line.words():
        if phrases and _continues(phrases[-1], word):
            last = phrases.pop()
            left, right = min(last.left, word.left), max(last.right, word.right)
            word = replace(word, text=f"{last.text} {word.text}", left=left, right=right)
        phrases.append(word)
    return phrases


def _continues(phrase: Word, word: Word) -> bool:
    gap = word.left - phrase.right
    if phrase.text in ("<", ">", "[", "(") or not word.text.strip("*∗†])"):
        return True
    if phrase.text[0] in "[(" and phrase.text[-1] in ",;":
        return True
    is_open = phrase.text.endswith(("–", ",", ";", " to")) or word.text[0] in "(["
    if gap < 0 and is_open and _FIGURE.fullmatch(word.text):
        return True  # An interval that wraps.
    are_figures = _FIGURE.fullmatch(phrase.text) and _FIGURE.fullmatch(word.text)
    if are_figures and phrase.text[-1] not in ",;" and word.text[0] not in "([":
        return False
    return -4 * phrase.widest_space < gap <= phrase.widest_space


def _columns(rows: Sequence[Sequence[Word]]) -> list[tuple[float, float]]:
    """Return the stretches that the figures cover, from left to right."""
    stretches = sorted(
        (phrase.left, phrase.right)
        for phrases in rows
        for position, phrase in enumerate(phrases)
        if _FIGURE.match(phrase.text.lstrip("<> "))
        and not re.search("[A-Za-z]{3}", phrase.text)
        and (position or _DECIMAL.search(phrase.text))
    )
    columns: list[tuple[float, float]] = []
    for left, right in stretches:
        if columns and left < columns[-1][1]:
            columns[-1] = columns[-1][0], max(right, columns[-1][1])
        else:
            columns.append((left, right))
    return columns


def _heading(
    above: Sequence[TextLine], columns: Sequence[tuple[float, float]]
) -> list[tuple[TextLine, list[Word]]]:
    head: list[tuple[TextLine, list[Word]]] = []
    for line in reversed(above):
        phrases = _phrases(line)
        is_prose = any(
            phrase.left < columns[0][0] < phrase.right and phrase.text.count(" ") > 2
            for phrase in phrases
        )
        has_headings = any(len(found) > 1 for _, found in head)
        if CAPTION.match(line.text) or (has_headings and (is_prose or not line.text.strip())):
            break
        head.insert(0, (line, phrases if is_prose else _by_column(line, phrases, columns)))
    return head


def _by_column(
    line: TextLine, phrases: Sequence[Word], columns: Sequence[tuple[float, float]]
) -> list[Word]:
    """Part the headings that stand so close that they were taken for one, as "SE t p"."""
    parted: list[Word] = []
    words = line.words() if phrases else []
    for phrase in phrases:
        groups: dict[int, Word] = {}
        for word in (w for w in words if phrase.left <= w.left and w.right <= phrase.right):
            gaps = [max(left - word.right, word.left - right) for left, right in columns]
            nearest = gaps.index(min(gaps))
            if last := groups.get(nearest):
                word = replace(word, text=f"{last.text} {word.text}", left=last.left)
            groups[nearest] = word
        are_headings = len(groups) > 1 and all(names_a_statistic(w.text) for w in groups.values())
        parted += groups.values() if are_headings else [phrase]
    return parted


def _row(
    line: TextLine,
    phrases: Sequence[Word],
    columns: Sequence[tuple[float, float]],
    *,
    is_heading: bool,
) -> GridRow:
    cells = [""] * (len(columns) + 1)
    for phrase in phrases:
        # A gap is negative where the phrase and the column overlap.
        gaps = [max(left - phrase.right, phrase.left - right) for left, right in columns]
        nearest = gaps.index(min(gaps))
        is_first = phrase is phrases[0] and phrase.left < columns[0][0] - 6 * phrase.widest_space
        if (gaps[0] > 0 and phrase.right < columns[0][0] - 3 * phrase.widest_space) or (
            is_first and (len(phrases) == 1 or gaps[0] > 0)
        ):
            covered = [0]
        elif is_heading:
            covered = [n + 1 for n, gap in enumerate(gaps) if gap < 0] or [nearest + 1]
        else:
            covered = [nearest + 1]
        cells[covered[0]] = one_line(f"{cells[covered[0]]} {phrase.text}")
        for column in covered[1:]:
            cells[column] = SPANNED
    return GridRow(tuple(cells), line.place)


def _with_whole_labels(rows: Sequence[GridRow]) -> tuple[GridRow, ...]:
    """Join the lines of a label that wraps, which shows in a line that begins in lower case."""
    joined: list[GridRow] = []
    for row in rows:
        label = row.cells[0]
        is_rest = label[:1].islower() or (not label and any(map(_DECIMAL.search, row.cells)))
        if is_rest and joined and joined[-1].cells[0] and not any(joined[-1].cells[1:]):
            label = f"{joined.pop().cells[0]} {label}".strip()[-_LONGEST_ROW:]
        joined.append(replace(row, cells=(label, *row.cells[1:])))
    return tuple(joined)


def _caption(above: Sequence[TextLine]) -> str:
    starts = [number for number, line in enumerate(above) if CAPTION.match(line.text)]
    return one_line(" ".join(line.text for line in above[starts[-1] :])) if starts else ""


def _note(below: Sequence[TextLine]) -> str:
    ends = [number for number, line in enumerate(below) if CAPTION.match(line.text)]
    return one_line(" ".join(line.text for line in below[: min(ends, default=len(below))]))
