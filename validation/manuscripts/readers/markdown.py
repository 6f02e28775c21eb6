"""Markdown, through markdown-it, with Pandoc's mathematics, superscripts and subscripts."""

import re

from markdown_it import MarkdownIt

from twicefit.validation.manuscripts.content import Part

from .markup import parts_of_html, with_tex_read
from .plain import decoded

_SCRIPTS = {"sup": re.compile(r"\^([^\s^]{1,12})\^"), "sub": re.compile(r"~([^\s~]{1,12})~(?!~)")}


def read_markdown(raw: bytes) -> list[Part]:
    text = "\n".join(map(with_tex_read, decoded(raw).split("\n")))
    for tag, pattern in _SCRIPTS.items():
        text = pattern.sub(rf"<{tag}>\1</{tag}>", text)
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    tokens = parser.parse(text)
    for token in tokens:
        if token.map and token.type in ("fence", "code_block", "html_block"):
            line = token.map[0] + (2 if token.type == "fence" else 1)
            shown = parser.renderer.render([token], parser.options, {})
            token.type, token.content = "html_block", f'<hr data-line="{line}">{shown}'
        elif token.map and token.nesting == 1:
            token.attrSet("data-line", token.map[0] + 1)
    return parts_of_html(parser.renderer.render(tokens, parser.options, {}))
