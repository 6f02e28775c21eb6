"""From the document model to files. Each format's module is imported only when it is asked for."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from twicefit.formulas.common.errors import OutputError
from twicefit.formulas.common.locations import is_large, located
from twicefit.formulas.common.progress import announce

from .figure_files import figures_beside
from .files import Draft, Writing, check_place, check_shared_figures, write_together
from .termination import cleaning_up_if_terminated

if TYPE_CHECKING:
    from twicefit.reporting.document.blocks import Block, Document

__all__ = [
    "Draft",
    "Writing",
    "check_place",
    "fragment",
    "json_bytes",
    "prepare",
    "write_reports",
    "write_together",
]

_MODULES = {"html": "html", "pdf": "pdf", "docx": "word", "md": "markdown", "tex": "latex"}


def prepare(paths: Sequence[Path], writing: Writing) -> None:
    """For the command only: refuse bad paths before any computing, and get ready to draw."""
    _check([located(path) for path in paths], writing)
    if any(_ending(path) in _MODULES for path in paths):
        from twicefit.reporting.drawing import workers

        # A small report waits on statsmodels' import, long enough for one core to start two.
        is_small_report = writing.kind == "report" and not any(map(is_large, writing.inputs))
        workers.start(leave_a_core=not is_small_report)


def write_reports(
    paths: Sequence[Path],
    writing: Writing = Writing(),  # noqa: B008
    *,
    document: Callable[[], Document],
    numbers: Callable[[Path], dict[str, Any]],
    also: Sequence[Draft] = (),
) -> None:
    """Render every report and then write them, each in the format that its ending names.

    `also` are other files, which are written in the same step.
    A format that this system cannot produce raises its error after the others are written.
    """
    paths = [located(path) for path in paths]
    _check(paths, writing)
    reports = [path for path in paths if _ending(path) in _MODULES]
    files, failures = _rendered(reports, document()) if reports else ({}, [])
    for path in paths:
        if _ending(path) == "json":
            files[path] = json_bytes(numbers(path.parent))
    write_together([*(Draft(path, content, writing) for path, content in files.items()), *also])
    if failures:
        done = [*(path for path in paths if path in files), *(draft.path for draft in also)]
        written = ", ".join(map(str, done))
        raise OutputError(f"{failures[0]}\nWritten: {written}" if written else str(failures[0]))


def json_bytes(content: dict[str, Any]) -> bytes:
    text = json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False)
    # A lone surrogate, from an undecodable file name, becomes its JSON escape.
    return f"{text}\n".encode(errors="backslashreplace")


def fragment(blocks: Sequence[Block], form: Literal["text", "html", "md", "tex"]) -> str:
    """Return blocks as a self-contained part of a notebook or of another document."""
    writer = import_module(f".{'plain' if form == 'text' else _MODULES[form]}", __name__)
    return str(writer.fragment(blocks))


@cleaning_up_if_terminated()
def _rendered(paths: list[Path], document: Document) -> tuple[dict[Path, bytes], list[OutputError]]:
    from twicefit.reporting.document.arrangement import run_together

    from .gallery import Gallery

    document = replace(document, blocks=run_together(document.blocks))
    announce("Drawing the figures")
    gallery = Gallery(document.blocks)
    # Workers draw while the writers' libraries load.
    writers = {path: import_module(f".{_MODULES[_ending(path)]}", __name__) for path in paths}
    files: dict[Path, bytes] = {}
    failures = []
    for path, writer in writers.items():
        announce(f"Writing {path.name}")
        try:
            files |= writer.files(document, gallery, path)
        except OutputError as error:
            failures.append(error)
    gallery.warn()
    return files, failures


def _ending(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")


def _check(paths: Sequence[Path], writing: Writing) -> None:
    for path in paths:
        if _ending(path) not in (*_MODULES, "json"):
            raise OutputError(
                f"Cannot tell which format {str(path)!r} should have. "
                "End its name with .html, .pdf, .docx, .md, .tex or .json."
            )
        check_place(path, writing)
        if _ending(path) in ("md", "tex"):
            for figure in figures_beside(path):
                check_place(figure, writing)
            check_shared_figures(path, writing)
