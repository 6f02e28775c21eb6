"""LaTeX, through pylatexenc. Nothing is run, and no other file is read."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any, TypeAlias

from pylatexenc import latex2text, latexwalker
from pylatexenc.macrospec import EnvironmentSpec, MacroSpec

from twicefit.validation.manuscripts.content import (
    MOST_COLUMNS,
    CellGrid,
    GridRow,
    Part,
    Place,
    Prose,
    one_line,
    raised,
    spanning,
    tidy,
)

from .plain import decoded

Node: TypeAlias = Any

# The arguments of macros, of which only the last is printed, or none.
_LAST_PRINTED = {
    **dict.fromkeys(["mbox", "text", "textsubscript", "textsuperscript", "hat", "num"], "{"),
    **dict.fromkeys(["widehat", "bar", "sym", "tnote", "ensuremath"], "{"),
    **dict.fromkeys(["caption", "footnote", "makecell", "shortstack"], "*[{"),
    "textcolor": "[{{",
    "makebox": "[[{",
    "parbox": "[{{",
    "raisebox": "{[[{",
    "multicolumn": "{{{",
    "multirow": "[{[{[{",
}
_NONE_PRINTED = {
    **dict.fromkeys(["label", "cline", "noalign", "phantom", "hphantom", "ref", "sout"], "{"),
    **dict.fromkeys(["hspace", "vspace", "includegraphics", "rowcolor", "cellcolor"], "*[{"),
    **dict.fromkeys(["cite", "citep", "citet", "parencite", "textcite", "autocite"], "*[[{"),
    **dict.fromkeys(["addlinespace", "toprule", "midrule", "bottomrule"], "["),
    **dict.fromkeys(["setlength", "rule"], "{{"),
    **dict.fromkeys(["newcommand", "renewcommand"], "*{[[{"),
}
_TABLES = {"tabular": "[{", "longtable": "[{", "tabular*": "{[{", "tabularx": "{[{", "tabu": "{"}
_FLOATS = ("table", "table*", "sidewaystable", "threeparttable", "ThreePartTable")
_SIGNS = {
    **dict.fromkeys([",", ";", ":", " ", "\n", "\\", "quad", "newline", "item"], " "),
    **dict.fromkeys(["textless", "lt"], "<"),
    **dict.fromkeys(["textgreater", "gt"], ">"),
    **dict.fromkeys(["le", "leq", "leqslant"], "≤"),
    **dict.fromkeys(["ge", "geq", "geqslant"], "≥"),
    **dict.fromkeys(["ast", "textasteriskcentered"], "*"),
    **{sign: sign for sign in "%&#$"},
    "_": " ",
    "textminus": "−",
    "par": "\v",
    "!": "",
}
_PRIVATE_USE = 0xF0000
# What a regular expression must step over, or else a run of text that means nothing to LaTeX.
_RUN = re.compile(
    r"\\(?:(?:begin|end) ?\{[^{}]{0,40}\}|verb\*?([^\sa-z]).{0,200}?\1|[A-Za-z]+|.)|%.*|-+"
    r"|(?P<run>[^\\{}$%&~\[\]*\s](?:[^\\{}$%&~\[\]-]|-(?!-)){15,})"
)
_ROW_ENDS = ("\\", "tabularnewline")
_OPEN, _CLOSE = "\x01", "\x02"
_SCRIPT = re.compile(f"([_^]) ?(?:{_OPEN}([^{_CLOSE}]{{0,40}}){_CLOSE}|(.))")
# pylatexenc has no way to describe the arguments of these.
_UNDESCRIBED = re.compile(r"\\cmidrule(?:\[\w*\])?(?:\([^()]{0,30}\))?\{[\d -]*\}|\\hangindent=\w+")


def read_latex(raw: bytes) -> list[Part]:
    source = decoded(raw)
    preamble, begins, body = source.partition("\\begin{document}")
    if begins:
        # APA classes have the abstract in the preamble. The rest of it only has lines to count.
        before, abstract, after = preamble.partition("\\abstract{")
        body = body.partition("\\end{document}")[0]
        source = "\n" * before.count("\n") + abstract + after + body
    return _Source(_UNDESCRIBED.sub("", source)).parts()


def _abridged(source: str) -> tuple[str, dict[int, str]]:
    """Let one character stand for each run of plain text, which pylatexenc reads letter by letter.

    >>> short, runs = _abridged(r"The effect was large, \\emph{t} = 4")
    >>> len(short), list(runs.values())
    (13, ['The effect was large, '])
    """
    runs: dict[int, str] = {}

    def shortened(found: re.Match[str]) -> str:
        if not found["run"]:
            return found[0]
        runs[code := _PRIVATE_USE + len(runs)] = found["run"]
        return chr(code)

    return _RUN.sub(shortened, re.sub("[\x01-\x03\U000f0000-\U0010ffff]", "", source)), runs


@lru_cache(maxsize=1024)
def text_of_math(source: str) -> str:
    math = _Source(f"${source}$")
    return math.text(math.nodes)


@cache
def _context() -> Any:
    context = latexwalker.get_default_latex_context_db()
    context.add_context_category(
        "manuscripts",
        prepend=True,
        macros=[MacroSpec(*each) for each in (_LAST_PRINTED | _NONE_PRINTED).items()],
        environments=[EnvironmentSpec(*each) for each in (_TABLES | {"minipage": "[{"}).items()],
    )
    return context


@cache
def _symbols() -> Any:
    return latex2text.get_default_latex_context_db()


class _Source:
    def __init__(self, source: str) -> None:
        source, self._runs = _abridged(source)
        walker = latexwalker.LatexWalker(source, latex_context=_context(), tolerant_parsing=True)
        self.nodes: list[Node] = walker.get_latex_nodes()[0]
        self._line_starts = [0] + [
            found.end()
            for found in re.finditer("[\n\U000f0000-\U0010ffff]", source)
            for _ in range(found[0].translate(self._runs).count("\n"))
        ]
        self._parts: list[Part] = []
        self._pending: list[str] = []
        self._first_line = self._line = 1
        self._caption = ""

    def parts(self) -> list[Part]:
        self._walk(self.nodes)
        self._end_passage()
        return self._parts

    def text(self, nodes: Iterable[Node]) -> str:
        return "".join(self._text(node, in_math=False) for node in nodes)

    def _line_of(self, node: Node) -> int:
        return bisect_right(self._line_starts, node.pos)

    def _walk(self, nodes: Iterable[Node]) -> None:
        for node in filter(None, nodes):
            name = getattr(node, "environmentname", None)
            if name in _TABLES:
                self._end_passage()
                self._parts.append(self._grid(node))
            elif name in _FLOATS:
                self._float(node)
            elif name is not None and name != "comment" and not _is_math(node):
                self._end_passage()
                self._walk(node.nodelist)
                self._end_passage()
            elif isinstance(node, latexwalker.LatexGroupNode):
                self._walk(node.nodelist)
            elif name != "comment":
                self._add(self._text(node, in_math=False), self._line_of(node))

    def _float(self, node: Node) -> None:
        self._end_passage()
        first = len(self._parts)
        self._walk(node.nodelist)
        self._end_passage()
        inside = self._parts[first:]
        words = one_line(" ".join(part.text for part in inside if isinstance(part, Prose)))
        self._parts[first:] = [
            replace(part, caption=part.caption or self._caption, note=words)
            if isinstance(part, CellGrid)
            else part
            for part in inside
        ]

    def _add(self, text: str, line: int) -> None:
        """Keep a line break for each of the source's, so that a result's line can be counted."""
        for number, piece in enumerate(re.split(r"(\n[ \t]*\n|\v)", text)):
            if number % 2:
                self._end_passage()
            elif self._pending:
                self._pending.append("\n" * (line - self._line) + piece)
            elif piece.strip():
                self._first_line, self._pending = line, [piece]
            line += piece.count("\n")
            self._line = line

    def _end_passage(self) -> None:
        if self._pending:
            text = tidy("".join(self._pending))
            self._parts.append(Prose(text, Place(line=self._first_line)))
        self._pending = []

    def _grid(self, table: Node) -> CellGrid:
        rows: list[GridRow] = []
        cells: list[str] = []
        text, span, line, caption = "", None, 0, ""
        first_head: int | None = None
        for node in [*filter(None, table.nodelist), None]:
            macro = getattr(node, "macroname", None)
            ends_row = node is None or macro in _ROW_ENDS
            if ends_row or getattr(node, "specials_chars", None) == "&":
                cells += spanning(text, span)
                text, span = "", None
                if ends_row:
                    rows.append(GridRow(tuple(cells[:MOST_COLUMNS]), Place(line=line)))
                    cells = []
                else:
                    line = self._line_of(node)
            elif macro == "endfirsthead":
                first_head = len(rows)
            elif macro == "endhead" and first_head is not None:
                del rows[first_head:]
            elif macro == "caption":
                caption = caption or self.text([node])
            else:
                if macro == "multicolumn":
                    span, line = self.text(_arguments(node)[:1]), self._line_of(node)
                text += self.text([node])
        return CellGrid(
            rows=tuple(row for row in rows if any(row.cells)), caption=one_line(caption)
        )

    def _text(self, node: Node, *, in_math: bool) -> str:
        if isinstance(node, latexwalker.LatexCharsNode):
            return str(node.chars).translate(self._runs)
        if isinstance(node, latexwalker.LatexSpecialsNode):
            signs = {"~": " ", "--": "–", "---": "—", "&": " "}
            return signs.get(node.specials_chars, str(node.specials_chars))
        if isinstance(node, latexwalker.LatexMacroNode):
            return self._macro(node, in_math=in_math)
        inner = getattr(node, "nodelist", None) or []
        if _is_math(node):
            text = "".join(self._text(each, in_math=True) for each in inner)
            text = _SCRIPT.sub(_script, text)
            return text.replace(_OPEN, "").replace(_CLOSE, "")
        text = "".join(self._text(each, in_math=in_math) for each in inner)
        return _grouped(text) if in_math else text

    def _macro(self, node: Node, *, in_math: bool) -> str:
        name, arguments = node.macroname, _arguments(node)
        if name in _SIGNS:
            return _SIGNS[name]
        if name in _NONE_PRINTED:
            return ""
        if arguments:
            text = self._text(arguments[-1], in_math=in_math)
            if name == "ensuremath":
                return text_of_math(arguments[-1].latex_verbatim().translate(self._runs))
            if name == "caption":
                self._caption = one_line(text)
            if name in ("footnote", "caption") or name.endswith(("section", "paragraph")):
                return f" ¶ {text} ¶ "
            return raised(text) if name in ("textsuperscript", "tnote") else text
        sign = getattr(_symbols().get_macro_spec(name), "simplify_repl", "")
        return sign if isinstance(sign, str) and len(sign) == 1 else ""


def _is_math(node: Node) -> bool:
    name = getattr(node, "environmentname", "")
    return isinstance(node, latexwalker.LatexMathNode) or name.startswith(("equation", "align"))


def _arguments(node: Node) -> list[Node]:
    return [each for each in getattr(node.nodeargd, "argnlist", None) or [] if each is not None]


def _grouped(text: str) -> str:
    return _OPEN + _SCRIPT.sub(_script, text).replace(_OPEN, "").replace(_CLOSE, "") + _CLOSE


def _script(found: re.Match[str]) -> str:
    text = found[3] or found[2]
    return raised(text) if found[1] == "^" else text
