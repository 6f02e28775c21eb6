"""Several reports as one document."""

import re
from collections.abc import Mapping
from dataclasses import replace

from twicefit.reporting.style import apa

from .assembly import assemble, quoted, with_distinct_keys, with_prefix
from .blocks import Block, Document, Paragraph, Section
from .text import join, styled


def combine(documents: Mapping[str, Document], *, title: str | None, about: str) -> Document:
    """Give each report a section, and all of them one list of references. One stays as it is."""
    opening = paragraphs(about)
    if len(documents) == 1:
        (only,) = documents.values()
        return replace(only, title=title or only.title, blocks=(*opening, *only.blocks))
    sections: list[Block] = []
    brief: list[str] = []
    references: dict[str, Block] = {}
    for name, document in documents.items():
        blocks: list[Block] = [
            Paragraph(join([styled(name, "bold"), document.subtitle], ": "), key="name")
        ]
        for block in document.blocks:
            if isinstance(block, Section) and block.key == "references":
                references |= {str(p.text): p for p in block.blocks if isinstance(p, Paragraph)}
            else:
                blocks.append(block)
        prefixed = tuple(with_prefix(block, f"{name}.") for block in with_distinct_keys(blocks))
        sections.append(Section(document.title, prefixed, key=name))
        own = [quoted(key) if key == "name" else key for key in document.brief or ["results"]]
        brief += [f"{name}.{key}" for key in ("name", *own)]
    if references:
        listed = tuple(references[text] for text in sorted(references))
        sections.append(Section("References", listed, key="references"))
    whole = assemble(
        title or apa.title_case(apa.counted(len(documents), "analysis", "analyses")),
        [*opening, *sections],
        brief=tuple(brief),
    )
    is_a4 = any(document.page == "a4" for document in documents.values())
    return replace(whole, page="a4" if is_a4 else "letter")


def paragraphs(text: str) -> tuple[Paragraph, ...]:
    """Split a user's text at its blank lines."""
    parts = (" ".join(part.split()) for part in re.split(r"\n\s*\n", text))
    return tuple(Paragraph(part) for part in parts if part)
