"""What the command prints: a report's main parts, and progress while it works."""

from __future__ import annotations

import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from twicefit.formulas.common.errors import OutputError
from twicefit.formulas.common.progress import listening
from twicefit.reporting.document.text import printable, styled
from twicefit.reporting.drawing.fonts import FontWarning

from .spelling import spelled

if TYPE_CHECKING:
    from twicefit.reporting.document.blocks import Block, Document

_PATIENCE = 2.0  # Seconds of work before progress shows.
_WIDEST = 100


def show(document: Document, *, written: Sequence[Path] = ()) -> None:
    from rich.console import Console

    from twicefit.reporting.document.assembly import in_brief
    from twicefit.reporting.document.blocks import Paragraph

    from . import plain

    console = Console()
    # Piped prose stays on one line, where grep can find a whole sentence.
    width = min(console.width, _WIDEST) if console.is_terminal else plain.UNLIMITED
    blocks = [Paragraph(styled(document.title, "bold")), *_without_figures(in_brief(document))]
    if written:
        blocks.append(Paragraph(styled(f"Wrote {', '.join(map(str, written))}", "bold")))
    shown = list(plain.lines(spelled(tuple(blocks), console.encoding), width))
    for line in shown:  # Rules and superscript letters come from the layout itself.
        line.plain = spelled(line.plain, console.encoding)
    try:
        # Rich exits when a pipe closes, but the reader has only seen enough.
        with suppress(SystemExit):
            console.print(*shown, sep="\n", soft_wrap=True)
    except OSError as error:
        _abandon(sys.stdout)
        raise OutputError(
            f"Cannot print the results: {error.strerror}. Send the output to another place."
        ) from error


def tell(message: str) -> None:
    """Print an error or a warning. The names that it quotes cannot steer the terminal."""
    lines = map(printable, f"twicefit: {message}".split("\n"))
    try:
        print(*lines, sep="\n", file=sys.stderr)
    except OSError:
        _abandon(sys.stderr)


def _abandon(stream: TextIO) -> None:
    """Close a stream that has failed, or Python would fail on it again as it exits."""
    with suppress(OSError):
        stream.close()


@contextmanager
def progress() -> Iterator[None]:
    """Show on a terminal what slow work is doing, and afterwards any warning about fonts."""
    notices: list[str] = []
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings())
        usual = warnings.showwarning

        def keep_ours(message: Any, *details: Any, **named: Any) -> None:
            if isinstance(message, FontWarning):
                notices.append(str(message))
            else:
                usual(message, *details, **named)

        warnings.showwarning = keep_ours
        if sys.stderr and sys.stderr.isatty():
            stack.enter_context(_activity())
        yield
    for notice in dict.fromkeys(notices):
        tell(notice)


@contextmanager
def _activity() -> Iterator[None]:
    latest: tuple[str, float | None] = ("Working", None)
    finished = threading.Event()

    def hear(activity: str, share_done: float | None) -> None:
        nonlocal latest
        latest = activity, share_done

    def display() -> None:
        if finished.wait(_PATIENCE):
            return
        from rich.console import Console
        from rich.live import Live
        from rich.progress_bar import ProgressBar
        from rich.spinner import Spinner
        from rich.table import Table
        from rich.text import Text

        console = Console(stderr=True)
        spinner = Spinner("line")

        def line() -> Table:
            activity, share = latest
            cells: list[Any] = [spinner, Text(spelled(printable(activity), console.encoding))]
            if share is not None:
                cells += [ProgressBar(1, share, width=24), f"{share:.0%}"]
            grid = Table.grid(padding=(0, 1))
            grid.add_row(*cells)
            return grid

        with Live(console=console, get_renderable=line, transient=True, redirect_stdout=False):
            finished.wait()

    thread = threading.Thread(target=display, daemon=True)
    thread.start()
    try:
        with listening(hear):
            yield
    finally:
        finished.set()
        thread.join()


def _without_figures(blocks: Sequence[Block]) -> list[Block]:
    from twicefit.reporting.document.blocks import Figure, Section

    kept = [
        replace(b, blocks=tuple(_without_figures(b.blocks))) if isinstance(b, Section) else b
        for b in blocks
        if not isinstance(b, Figure)
    ]
    return [block for block in kept if not isinstance(block, Section) or block.blocks]
