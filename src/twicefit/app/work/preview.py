"""A document for the page: the HTML writer's text at once, and its figures one by one."""

from collections.abc import Iterator, Sequence
from typing import Any

from twicefit.formulas.common.progress import announce
from twicefit.reporting.document.assembly import walk
from twicefit.reporting.document.blocks import Document, Figure
from twicefit.reporting.document.text import printable
from twicefit.reporting.drawing import Picture
from twicefit.reporting.writers import html
from twicefit.reporting.writers.gallery import Gallery, data_url

_BLANK = Picture(b"", width=6.5, height=3.5, missing=frozenset())


class _Undrawn(Gallery):
    """Leaves one empty image in the place of each figure."""

    def __init__(self) -> None:
        super().__init__(())

    def pictures(self, figure: Figure) -> list[tuple[Picture, str]]:
        return [(_BLANK, printable(figure.alt))]


def preview_events(
    document: Document, remedies: Sequence[dict[str, Any]]
) -> Iterator[dict[str, Any]]:
    figures = [block for block in walk(document.blocks) if isinstance(block, Figure)]
    page = html.page(document, _Undrawn())
    yield {
        "event": "document",
        "html": page[page.index("<body>") :],
        "figures": [figure.key for figure in figures],
        "remedies": remedies,
    }
    for done, figure in enumerate(figures):
        announce("Drawing the figures", done / len(figures))
        gallery = Gallery([figure])
        pictures = [
            {"src": data_url(each), "alt": alt, "width": each.width, "height": each.height}
            for each, alt in gallery.pictures(figure)
        ]
        gallery.warn()
        yield {"event": "figure", "key": figure.key, "pictures": pictures}
