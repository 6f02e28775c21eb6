"""The names of the picture files beside a Markdown or LaTeX report."""

import re
import zlib
from pathlib import Path

_NAME = re.compile(r"figure-[A-Z]?\d+(-\d+)?\.png")


def figure_link(report: Path, number: object, page: int) -> str:
    """
    >>> figure_link(Path("out/paper.tex"), 2, page=1)
    'paper_figures/figure-2.png'
    """
    name = f"figure-{number}-{page}.png" if page > 1 else f"figure-{number}.png"
    return f"{_folder(report)}/{name}"


def figures_beside(report: Path) -> list[Path]:
    """List the files that are there already under names that the report's figures may take."""
    folder = report.parent / _folder(report)
    return sorted(path for path in folder.glob("figure-*") if _NAME.fullmatch(path.name))


def shows_own_figures(report: Path) -> bool:
    return f"{_folder(report)}/figure-".encode() in report.read_bytes()


def _folder(report: Path) -> str:
    """Choose a name that LaTeX can spell."""
    stem = re.sub(r"[^A-Za-z0-9_-]", "-", report.stem)
    if stem != report.stem:
        stem += f"-{zlib.crc32(ascii(report.stem).encode()):08x}"
    return f"{stem}_figures"
