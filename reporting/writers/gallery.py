"""A document's figures, drawn once for all its formats."""

from base64 import b64encode
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from twicefit.reporting.document.assembly import walk
from twicefit.reporting.document.blocks import Block, Figure
from twicefit.reporting.document.plots import Plot
from twicefit.reporting.document.text import printable
from twicefit.reporting.drawing import Picture, workers
from twicefit.reporting.drawing.fonts import warn_of_missing

from .figure_files import figure_link


class Gallery:
    def __init__(self, blocks: Iterable[Block]) -> None:
        self.figures = [block for block in walk(blocks) if isinstance(block, Figure)]
        self._plots = list(dict.fromkeys(figure.plot for figure in self.figures))
        self._finish = workers.draw_all(self._plots)
        self.missing: set[str] = set()
        """The characters that no installed font has; a writer adds those of its own text."""

    @cached_property
    def _drawn(self) -> dict[Plot, list[Picture]]:
        drawn = dict(zip(self._plots, self._finish(), strict=True))
        self.missing.update(*(pictures[0].missing for pictures in drawn.values()))
        return drawn

    def pictures(self, figure: Figure) -> list[tuple[Picture, str]]:
        """Return a picture for each page that the figure needs, with its alt text."""
        if figure.plot not in self._drawn:  # It was resized for its page.
            (self._drawn[figure.plot],) = workers.draw_all([figure.plot])()
        first, *rest = self._drawn[figure.plot]
        more = f"{figure.label}, continued."
        return [(first, printable(figure.alt)), *((picture, more) for picture in rest)]

    def links(self, report: Path) -> dict[Picture, str]:
        """Name a file for each picture, in a folder beside the report."""
        return {
            picture: figure_link(report, figure.number, page)
            for figure in self.figures
            for page, picture in enumerate(self._drawn[figure.plot], 1)
        }

    def beside(self, report: Path) -> dict[Path, bytes]:
        return {report.parent / link: picture.png for picture, link in self.links(report).items()}

    def warn(self) -> None:
        warn_of_missing(self.missing)


def data_url(picture: Picture) -> str:
    return f"data:image/png;base64,{b64encode(picture.png).decode()}"
