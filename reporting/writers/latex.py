"""LaTeX: a whole document, or parts that need only array, booktabs and longtable."""

import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from twicefit.formulas.common.errors import some
from twicefit.reporting.document.blocks import (
    Block,
    Bullets,
    Code,
    Document,
    Figure,
    Page,
    Paragraph,
    Section,
    Table,
    Verdict,
)
from twicefit.reporting.document.text import Words, printable
from twicefit.reporting.drawing.fonts import FontWarning, families_for

from . import tables, wording
from .gallery import Gallery
from .latex_text import FOREIGN, GREEK, escaped, inline
from .tables import Cell, TableColumn

_PREAMBLE = r"""\usepackage[margin=1in]{geometry}
\usepackage{array, booktabs, graphicx, iftex, longtable, upgreek}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \usepackage{lmodern, mathptmx}
  \renewcommand{\textcompsubstdefault}{lmr}
\else
  \usepackage{fontspec}
  \IfFontExistsTF{texgyretermes-regular.otf}{%
    \setmainfont{texgyretermes}[Extension=.otf, UprightFont=*-regular, BoldFont=*-bold,
      ItalicFont=*-italic, BoldItalicFont=*-bolditalic]}{}
\fi
\makeatletter
\renewcommand{\section}{\@startsection{section}{1}{0pt}{3ex}{1ex}{\centering\bfseries}}
\renewcommand{\subsection}{\@startsection{subsection}{2}{0pt}{2ex}{.5ex}{\bfseries}}
\renewcommand{\subsubsection}{\@startsection{subsubsection}{3}{0pt}{2ex}{.5ex}{\bfseries\itshape}}
\makeatother
\pagestyle{myheadings}
\linespread{1.25}
\raggedright
\setlength{\parskip}{1ex}
\widowpenalty=10000
\clubpenalty=10000
"""
_WIDER_FONT = 1.12  # Latin Modern, where there is no Times.
_SECTIONS = ("section", "subsection", "subsubsection")
_ROLES = {
    "body": "%s",
    "equation": r"{\centering %s\par}",
    "aside": r"{\small %s\par}",
    "prompt": r"\begin{quote}\small %s\end{quote}",
    "reference": r"{\hangindent=0.5in\noindent %s\par}",
}
# A label wraps into the blank under it, so that it does not part an estimate from its SE.
_OVER_TWO_ROWS = (
    r"\raisebox{0pt}[\height][\dimexpr\depth-\baselineskip]{\parbox[t]{\hsize}{\raggedright %s}}"
)
_Images = Callable[[Figure], list[str]]


def files(document: Document, gallery: Gallery, path: Path) -> dict[Path, bytes]:
    links = gallery.links(path)

    def images(figure: Figure) -> list[str]:
        return [
            f"% {escaped(alt)}\n\\includegraphics[width=\\linewidth]{{{links[picture]}}}"
            for picture, alt in gallery.pictures(figure)
        ]

    head = [rf"\large\textbf{{{inline(document.title)}}}", inline(document.subtitle)]
    parts = [_ROLES["equation"] % line for line in head if line]
    fonts, body = _with_fonts(
        "\n\n".join([*parts, *_blocks(document.blocks, images, 0, document.page)]), path
    )
    # APA sets Greek letters upright.
    upright = [f"\\let\\{name}\\up{name}\n" for name in GREEK.values() if f"\\{name}" in body]
    text = (
        f"\\documentclass[12pt, {document.page}paper]{{article}}\n"
        f"{_PREAMBLE}{''.join(upright)}{fonts}\\begin{{document}}\n\n{body}\n\n\\end{{document}}\n"
    )
    return {**gallery.beside(path), path: text.encode()}


def fragment(blocks: Sequence[Block]) -> str:
    """LaTeX cannot embed a picture, so a figure's alt text stands in its place."""
    if len(blocks) == 1 and isinstance(blocks[0], Table):
        return "\n\n".join(_tables(blocks[0], "letter", is_lone=True))
    return "\n\n".join(_blocks(blocks, lambda figure: [inline(f"[{figure.alt}]")], 0, "letter"))


def _with_fonts(body: str, path: Path) -> tuple[str, str]:
    """Give text in other scripts an installed font; pdfLaTeX, which has none, shows a mark."""
    numbers: dict[str, int] = {}
    characters: set[str] = set()

    def wrapped(run: re.Match[str]) -> str:
        characters.update(run[0])
        number = numbers.setdefault(families_for(run[0])[0][-1], len(numbers))
        return f"\\foreign{{{number}}}{{{run[0]}}}"

    body = FOREIGN.sub(wrapped, body)
    if not numbers:
        return "", body
    warnings.warn(
        f"Compile {path.name} with xelatex or lualatex: pdflatex shows a mark in place of "
        f"{some(map(repr, sorted(characters)), most=3)}.",
        FontWarning,
        stacklevel=2,
    )
    choices = r"\or".join(
        rf"\IfFontExistsTF{{{name}}}{{\fontspec{{{name}}}}}{{}}" for name in numbers
    )
    return (
        "\\ifPDFTeX\n  \\newcommand{\\foreign}[2]{[?]}\n\\else\n"
        f"  \\DeclareRobustCommand{{\\foreign}}[2]{{{{\\ifcase#1 {choices}\\fi#2}}}}\n\\fi\n"
    ), body


def _blocks(blocks: Sequence[Block], images: _Images, level: int, page: Page) -> Iterator[str]:
    for block in blocks:
        match block:
            case Section():
                if block.starts_page:
                    yield r"\clearpage"
                yield f"\\{_SECTIONS[min(level, 2)]}*{{{inline(block.title)}}}"
                yield from _blocks(block.blocks, images, level + 1, page)
            case Paragraph():
                yield _ROLES[block.role] % inline(block.text)
            case Verdict():
                yield inline(wording.prose(block))
            case Bullets() if block.items:
                items = "".join(f"\\item {inline(item)}\n" for item in block.items)
                yield f"\\begin{{itemize}}\n{items}\\end{{itemize}}"
            case Code():
                lines = "\\par\n".join(map(_code, block.text.split("\n")))
                yield f"{{\\footnotesize\\ttfamily\\raggedright\\parskip=0pt\n{lines}\\par}}"
            case Table():
                yield from _tables(block, page)
            case Figure():
                pictures = images(block)
                for index, picture in enumerate(pictures):
                    notes = _notes(block) if index == len(pictures) - 1 else []
                    lines = "\\par\\smallskip\n".join([*_caption(block, index), picture, *notes])
                    yield _boxed(lines)


def _boxed(markup: str) -> str:
    return (
        "\\par\\medskip\\noindent\\begin{minipage}{\\linewidth}\\raggedright\n"
        f"{markup}\n\\end{{minipage}}\\par\\medskip"
    )


def _code(line: str) -> str:
    return r"\mbox{}" + re.sub(r"^ | (?= )", "~", escaped(printable(line)))


def _caption(block: Table | Figure, index: int) -> list[str]:
    label = inline(wording.label(block, continued=index > 0))
    return [label] if index else [label, inline(wording.title(block))]


def _notes(block: Table | Figure) -> list[str]:
    return [rf"{{\linespread{{1}}\footnotesize {inline(n)}\par}}" for n in wording.notes(block)]


def _tables(table: Table, page: Page, *, is_lone: bool = False) -> Iterator[str]:
    """A lone table goes into another document, which numbers it and can refer to it."""
    size, parts = tables.on_page(table, page, allowance=_WIDER_FONT)
    for part in parts:
        first = [_across(rf"\normalsize {line}", part) for line in _caption(table, 0)]
        later = [_across(rf"\normalsize {line}", part) for line in _caption(table, 1)]
        if is_lone:
            label = re.sub("[^A-Za-z0-9]+", "-", table.key)
            first = [rf"\caption{{{inline(table.title)}}}\label{{tab:{label}}}"]
            later = [r"\caption[]{(continued)}"]
        notes = wording.notes(table) if part is parts[-1] else []
        if part is parts[0]:
            yield _table(table, part, size, (first, later), notes)
        else:  # Each longtable takes a number.
            yield r"\addtocounter{table}{-1}" + _table(table, part, size, (later, later), notes)


def _across(text: str, part: list[TableColumn]) -> str:
    return rf"\multicolumn{{{len(part)}}}{{@{{}}p{{\linewidth}}@{{}}}}{{\raggedright {text}}}"


def _table(
    table: Table,
    part: list[TableColumn],
    size: int,
    captions: tuple[list[str], list[str]],
    notes: list[Words],
) -> str:
    """`captions` are for its first page and for later ones. As rows, they stay with the table."""
    total = sum(column.width for column in part)
    gap = f"{tables.GAP * size / 2:.1f}pt"

    def box(share: float, align: str) -> str:
        return rf">{{\{align}\arraybackslash}}p{{\dimexpr{share:.4f}\linewidth-2\tabcolsep}}"

    head, rules, first = [], "", 1
    for spanner, group in tables.spanners(part):
        width = box(sum(column.width for column in group) / total, "centering")
        head.append(
            rf"\multicolumn{{{len(group)}}}{{{width}}}{{{inline(spanner)}}}" if spanner else ""
        )
        rules += rf"\cmidrule(lr){{{first}-{first + len(group) - 1}}}" if spanner else ""
        first += len(group)
    headings = " & ".join(rf"\centering\arraybackslash {inline(c.heading.text)}" for c in part)
    spanned = [" & ".join(head) + rf" \\* {rules}"] if rules else []
    heads = [r"\toprule", *spanned, headings + r" \\*", r"\midrule"]
    specs = (box(c.width / total - 1e-4, "raggedright" if c.is_left else "centering") for c in part)
    lines = [
        rf"\begingroup\linespread{{1}}\fontsize{{{size}}}{{{size + 2}}}\selectfont",
        rf"\setlength{{\tabcolsep}}{{{gap}}}\renewcommand{{\arraystretch}}{{1.2}}",
        "\\begin{longtable}{" + "\n  ".join(specs) + "}",
        *(line + r" \\*[3pt]" for line in captions[0]),
        *heads,
        r"\endfirsthead",
        *(line + r" \\[3pt]" for line in captions[1]),
        *heads,
        r"\endhead",
    ]
    for number, row in enumerate(table.rows):
        stub, *rest = (_cell(column, column.cells[number]) for column in part)
        if stub and tables.is_continued(table.rows, number):
            stub = _OVER_TWO_ROWS % stub
        cells = " & ".join([stub, *rest])
        indent = (
            rf"\hspace*{{{row.indent:d}em}}\hangindent={row.indent:d}em " if row.indent > 0 else ""
        )
        if row.has_rule:
            lines.append(r"\midrule")
        lines.append(
            rf"{indent}{cells} \\" + ("*" if tables.keeps_with_next(table.rows, number) else "")
        )
    lines.append(r"\bottomrule")
    if notes:
        text = r"\par ".join(map(inline, notes))
        lines += [r"\noalign{\nobreak}", _across(rf"\footnotesize {text}", part)]
    markup = "\n".join([*lines, r"\end{longtable}\endgroup"])
    # A box keeps the note from going to the next page alone, under empty headings.
    return _boxed(markup) if tables.fits_a_page(part) else markup


def _cell(column: TableColumn, cell: Cell) -> str:
    if cell.whole is None:
        inset = rf"\leftskip={column.inset:.2f}em " if column.inset > 0.1 else ""
        return inset + inline(cell.text)
    after = column.fraction - cell.fraction
    padding = rf"\hspace{{{after:.2f}em}}" if after > 0.001 else ""
    return rf"\makebox[{column.whole + column.fraction:.2f}em][r]{{{inline(cell.text)}{padding}}}"
