"""Where an analysis file may write its `outputs`."""

import os
from pathlib import Path

from twicefit.formulas.common.errors import OutputError


def confined(name: str, folder: Path) -> Path:
    """A file may come from a stranger, so it writes only plain files in its own folder."""
    relative = Path(name)
    is_plain = (
        name.isprintable()
        and not relative.anchor
        and not any(part.startswith((".", "~")) for part in relative.parts)
    )
    path = folder / relative
    if not is_plain or any(_is_redirected(each, folder) for each in _places(path)):
        raise OutputError(
            f"The output {name!r} lies outside the file's folder, is hidden, or goes through a "
            "link. Name a plain file in that folder, or choose the place yourself with -o."
        )
    return path


def _places(report: Path) -> list[Path]:
    """Markdown and LaTeX reports keep their pictures in a folder beside them."""
    return [report, *report.parent.glob("*_figures"), *report.parent.glob("*_figures/*")]


def _is_redirected(path: Path, folder: Path) -> bool:
    return Path(os.path.realpath(path)) != folder.resolve() / path.relative_to(folder)
