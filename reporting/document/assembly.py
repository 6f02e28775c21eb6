"""Put blocks together as a document, and find them in it again."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, is_dataclass, replace
from typing import Any, cast

from .blocks import Block, Document, Figure, Paragraph, Section, Table
from .plots import Plot
from .text import Procedure, Span, Words, as_text

APPENDIX = "appendix"
"""The key of the section whose tables and figures are numbered apart."""


def assemble(
    title: Words,
    blocks: Iterable[Block],
    *,
    subtitle: Words = "",
    brief: tuple[str, ...] | None = None,
) -> Document:
    """Number the tables and figures in order, and turn each citation into "Table 2"."""
    document = Document(
        title=title, subtitle=subtitle, blocks=with_distinct_keys(blocks), brief=brief
    )
    in_all: Counter[str] = Counter()
    in_series: Counter[str] = Counter()
    numbers: dict[str, int] = {}
    labels: dict[str, str] = {}
    for part in document.blocks:
        letter = "A" if isinstance(part, Section) and part.key == APPENDIX else ""
        for block in walk([part]):
            if isinstance(block, Table | Figure):
                if block.key in numbers:
                    raise ValueError(f"two tables or figures have the key {block.key!r}")
                kind = type(block).__name__
                in_all[kind] += 1
                in_series[kind + letter] += 1
                numbers[block.key] = in_all[kind]
                labels[block.key] = f"{kind} {letter}{in_series[kind + letter]}"

    def numbered(part: Any) -> Any:
        if isinstance(part, Span) and part.cites:
            return replace(part, text=labels[part.cites])
        if isinstance(part, Table | Figure):
            return replace(part, number=numbers[part.key], label=labels[part.key])
        return part

    return cast(Document, _rewritten(document, numbered))


def with_distinct_keys(blocks: Iterable[Block]) -> tuple[Block, ...]:
    """Quote the key of a passage on a column that is called, say, "model" or "results"."""
    whole = tuple(blocks)
    keys = Counter(getattr(block, "key", None) for block in walk(whole))

    def distinct(block: Block) -> Block:
        match block:
            case Section():
                return replace(block, blocks=tuple(map(distinct, block.blocks)))
            case Paragraph(key=str(key), is_named_by_user=True) if keys[key] > 1:
                return replace(block, key=quoted(key))
        return block

    return tuple(map(distinct, whole))


def quoted(key: str) -> str:
    """Put a name in backticks, as in a formula."""
    return f"`{key}`"


def with_prefix(block: Block, prefix: str) -> Block:
    """Prefix every key and citation, so that several reports can share one document."""

    def prefixed(part: Any) -> Any:
        if isinstance(part, Span) and part.cites:
            return replace(part, cites=prefix + part.cites)
        return replace(part, key=prefix + part.key) if getattr(part, "key", None) else part

    return cast(Block, _rewritten(block, prefixed))


def with_citation_moved(block: Block, old: str, new: str) -> Block:
    def moved(part: Any) -> Any:
        return replace(part, cites=new) if isinstance(part, Span) and part.cites == old else part

    return cast(Block, _rewritten(block, moved))


def walk(blocks: Iterable[Block]) -> Iterator[Block]:
    """Yield every block in reading order, a section before its contents."""
    for block in blocks:
        yield block
        if isinstance(block, Section):
            yield from walk(block.blocks)


def wording_of(blocks: Iterable[Block]) -> str:
    """Return the paragraphs, titles and notes as plain text."""
    return "\n".join(map(str, _passages(blocks)))


def procedures_in(blocks: Iterable[Block]) -> list[Procedure]:
    """List the procedures that the blocks are marked as using, in order of first use."""
    whole = tuple(blocks)
    headings = [block.title for block in walk(whole) if isinstance(block, Section)]
    spans = (span for words in (*headings, *_passages(whole)) for span in as_text(words).spans)
    return list(dict.fromkeys(each for span in spans for each in span.uses))


def _passages(blocks: Iterable[Block]) -> Iterator[Words]:
    for block in walk(blocks):
        if isinstance(block, Paragraph):
            yield block.text
        elif isinstance(block, Table | Figure):
            yield from (block.title, block.note)


def in_brief(document: Document) -> list[Block]:
    """Return the blocks that stand for the document where there is little room."""
    if document.brief is None:
        return list(document.blocks)
    blocks = list(walk(document.blocks))
    return [b for key in document.brief for b in blocks if getattr(b, "key", None) == key]


def _rewritten(part: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(part, tuple):
        return tuple(_rewritten(item, change) for item in part)
    if isinstance(part, Span):
        return change(part)
    if not is_dataclass(part) or isinstance(part, type) or isinstance(part, Plot):  # noqa: SIM101
        return part
    inner = {field.name: _rewritten(getattr(part, field.name), change) for field in fields(part)}
    return change(replace(part, **inner))
