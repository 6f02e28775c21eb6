"""What a JSON report records of its own making, so that `check` can run it again."""

import os
import platform
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from . import __version__
from .formulas.data.table import R_DATA, Source

_LIBRARIES = ("statsmodels", "patsy", "numpy", "scipy", "pandas")


@cache
def versions() -> dict[str, str]:
    own = {"twicefit": __version__, "Python": platform.python_version()}
    return own | {library: version(library) for library in _LIBRARIES}


def run_record(source: Source | None, options: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """The data's path is relative to `folder`, so that the two can move together."""
    record = {"options": options, "versions": versions()}
    if source is None:
        return record
    is_packaged = source.path is None and source.name.startswith(R_DATA)
    path = relative(source.path, folder) if source.path else source.name if is_packaged else None
    return {"data": {"path": path, "checksum": source.checksum}, **record}


def relative(path: Path, folder: Path) -> str:
    path, folder = path.resolve(), folder.resolve()
    # No relative path leads to another Windows drive.
    return (
        Path(os.path.relpath(path, folder)) if path.anchor == folder.anchor else path
    ).as_posix()
