"""From a manuscript's file to its passages and grids. A format's library loads when it is used."""

import re
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from twicefit.formulas.common.errors import InputError
from twicefit.validation.manuscripts.content import CAPTION, CellGrid, Part, Prose

_MB = 1_000_000
# The reader's module, its function, and the largest file that it takes.
_READERS = {
    ".docx": ("word", "read_word", 100 * _MB),
    ".pdf": ("pdf", "read_pdf", 100 * _MB),
    ".tex": ("latex", "read_latex", 2 * _MB),
    ".txt": ("plain", "read_plain", 5 * _MB),
    **dict.fromkeys((".md", ".markdown", ".qmd", ".rmd"), ("markdown", "read_markdown", 2 * _MB)),
    **dict.fromkeys((".html", ".htm", ".xhtml"), ("markup", "read_html", 50 * _MB)),
    **dict.fromkeys((".xml", ".nxml"), ("markup", "read_jats", 20 * _MB)),
}
ENDINGS = tuple(_READERS)
MOST_CHARACTERS = 5_000_000
_LONGEST_CAPTION = 600
_NOTE = re.compile(
    r"\s{0,9}(?:Note|NOTE|[*∗†+ᵃ]|Standard err|Robust|Signif|N ?="
    r"|.{0,200}(?:in parenthes|\* ?p ?<))"
)


def read_manuscript(path: Path) -> tuple[bytes, list[Part]]:
    *_, most_bytes = _READERS[path.suffix.lower()]
    try:
        if path.exists() and not path.is_file():
            raise InputError("It is not an ordinary file. Save the manuscript, and name that.")
        with path.open("rb") as file:
            is_large = path.stat().st_size > most_bytes
            raw = b"" if is_large else file.read(most_bytes)
    except OSError as error:
        raise InputError(f"It cannot be opened: {error.strerror}. Check the file.") from None
    if is_large:
        raise InputError(
            f"It is larger than {most_bytes // _MB} MB, the limit for {path.suffix} files. "
            "Check its chapters one by one, or save it without its pictures."
        )
    if not raw:
        raise InputError("The file is empty. Save the manuscript again.")
    return raw, parts_in(raw, path.suffix)


def parts_in(raw: bytes, ending: str) -> list[Part]:
    module, function, _ = _READERS[ending.lower()]
    try:
        parts: list[Part] = getattr(import_module(f".{module}", __name__), function)(raw)
    except RecursionError:
        raise InputError("Its markup is nested too deeply. Check a PDF of it instead.") from None
    if sum(map(_length, parts)) > MOST_CHARACTERS:
        raise InputError(
            f"It has more than {MOST_CHARACTERS:,} characters. Check its chapters one by one."
        )
    return [
        _with_neighbours(part, parts, position) if isinstance(part, CellGrid) else part
        for position, part in enumerate(parts)
    ]


def _length(part: Part) -> int:
    if isinstance(part, Prose):
        return len(part.text)
    return sum(len(cell) + 1 for row in part.rows for cell in row.cells)


def _with_neighbours(grid: CellGrid, parts: list[Part], position: int) -> CellGrid:
    """In most formats, a table's caption and notes are merely the paragraphs around it."""
    above: list[str] = []
    for part in reversed(parts[max(position - 2, 0) : position]):
        if isinstance(part, CellGrid) or len(part.text) > _LONGEST_CAPTION:
            break
        above.insert(0, part.text.strip())
        if CAPTION.match(part.text):
            break
    below = []
    for part in parts[position + 1 : position + 4]:
        if isinstance(part, CellGrid) or not _NOTE.match(part.text):
            break
        below.append(part.text)
    return replace(grid, caption=grid.caption or " ".join(above), note=grid.note or " ".join(below))
