"""What every result has in common: its numbers as JSON, and its words, tables and figures."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import fields, is_dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from twicefit.formulas.common.errors import InputError, nearest
from twicefit.reporting import writers
from twicefit.reporting.document.assembly import walk
from twicefit.reporting.document.blocks import (
    Block,
    Bullets,
    Document,
    Figure,
    Paragraph,
    Section,
    Table,
    Verdict,
)
from twicefit.reporting.writers.spelling import console_encoding, spelled

if TYPE_CHECKING:
    import matplotlib.figure

JSON_FORMAT = 2
SEVERAL = "analyses"
"""The key under which a JSON report holds the reports of several analyses."""

_Kind = TypeVar("_Kind", bound=Block)


class Excerpt(str):
    """Part of a report. It is its own plain text, and shows with formatting in a notebook."""

    blocks: tuple[Block, ...]

    def __new__(cls, blocks: tuple[Block, ...]) -> Excerpt:
        excerpt = super().__new__(cls, writers.fragment(blocks, "text"))
        excerpt.blocks = blocks
        return excerpt

    def __getnewargs__(self) -> tuple[Any, ...]:
        return (self.blocks,)

    def __str__(self) -> str:
        """Return what `print` shows, with the symbols spelled out that the console lacks."""
        encoding = console_encoding()
        if spelled(self[:], encoding) == self:
            return self[:]
        return str(spelled(writers.fragment(spelled(self.blocks, encoding), "text"), encoding))

    def html(self) -> str:
        return writers.fragment(self.blocks, "html")

    def markdown(self) -> str:
        return writers.fragment(self.blocks, "md")

    def latex(self) -> str:
        return writers.fragment(self.blocks, "tex")

    _repr_html_ = html
    _repr_markdown_ = markdown


class Output(ABC):
    """A result that can be quoted in parts or written as a report."""

    _kind = "report"
    """Its files take the place of earlier ones of the same kind only."""

    @abstractmethod
    def _numbers(self) -> Mapping[str, Any]:
        """Return what the JSON holds; records and arrays are converted."""

    @abstractmethod
    def _compose(self) -> Document:
        """Return the report. Its section with the key "results" is what `apa()` quotes."""

    def _inputs(self) -> tuple[Path, ...]:
        """Return the files that were read, which no report may overwrite."""
        return ()

    def _columns_used(self) -> Collection[str] | None:
        """Return the columns of the data that were used, or None if all were."""
        return None

    def _json(self, folder: Path) -> dict[str, Any]:
        """Return the JSON as it is to be stored in `folder`."""
        return {"format": JSON_FORMAT, **jsonable(self._numbers())}

    @cached_property
    def document(self) -> Document:
        return self._compose()

    def to_dict(self) -> dict[str, Any]:
        """Return every number, unrounded, as the JSON report holds them."""
        return self._json(Path())

    def apa(self, key: str = "results") -> Excerpt:
        """Return the Results in APA style, or the one passage or section that `key` names."""
        found = self._find(key, Paragraph, Verdict, Section)
        prose = [
            block
            for block in walk([found])
            if isinstance(block, Verdict | Bullets)
            or (
                isinstance(block, Paragraph)
                and (block is found or block.role in ("body", "equation"))
            )
        ]
        return Excerpt(tuple(prose))

    def table(self, key: str) -> Excerpt:
        """Return one APA table."""
        return Excerpt((self._find(key, Table),))

    def figure(self, key: str) -> matplotlib.figure.Figure:
        """Return one figure, as a matplotlib figure that is yours to change."""
        from twicefit.reporting.drawing import draw

        return draw(self._find(key, Figure).plot)

    def contents(self) -> dict[str, list[str]]:
        """List the keys that `apa`, `table` and `figure` accept."""
        return {
            "apa": list(self._keyed(Paragraph, Verdict, Section)),
            "table": list(self._keyed(Table)),
            "figure": list(self._keyed(Figure)),
        }

    def report(self, *paths: str | PathLike[str], replace: bool = False) -> None:
        """Write the report to each path; the ending picks html, pdf, docx, md, tex or json.

        Only an empty file or an unedited report is written over, unless `replace` is true.
        """
        writers.write_reports(
            [Path(path) for path in paths],
            writers.Writing(self._kind, replace, self._inputs()),
            document=lambda: self.document,
            numbers=self._json,
        )

    def _repr_html_(self) -> str:
        return writers.fragment(self.document.blocks, "html")

    def __repr__(self) -> str:
        return str(self.apa())

    def __str__(self) -> str:
        return str(spelled(repr(self), console_encoding()))

    def __getstate__(self) -> dict[str, Any]:
        """Finish the report first, so that a copy never needs the data file."""
        return {"document": self.document, **vars(self)}

    def _keyed(self, *kinds: type[_Kind]) -> dict[str, _Kind]:
        return _by_key(self.document, kinds)

    def _with_appendix(self) -> Document:
        """Return the document with all that its style may leave out."""
        return self.document

    def _find(self, key: str, *kinds: type[_Kind]) -> _Kind:
        keyed = self._keyed(*kinds)
        if key not in keyed:
            keyed = _by_key(self._with_appendix(), kinds)
        if key not in keyed:
            raise InputError(f"This report has no {key!r}. {nearest(key, keyed, kind='keys')}")
        return keyed[key]


def _by_key(document: Document, kinds: tuple[type[_Kind], ...]) -> dict[str, _Kind]:
    blocks = walk(document.blocks)
    return {key: b for b in blocks if isinstance(b, kinds) and (key := getattr(b, "key", None))}


def jsonable(value: Any) -> Any:
    """Turn records and arrays into JSON's types, with null for what is not a finite number."""
    if is_dataclass(value):
        return {field.name: jsonable(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {key: jsonable(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return jsonable(value.tolist())
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value
