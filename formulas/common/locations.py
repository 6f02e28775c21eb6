"""Paths as users type them."""

import os
from pathlib import Path, PurePath
from typing import Any

_LARGE_FILE = 20_000_000


def located(name: str | os.PathLike[str], folder: Path = Path()) -> Path:
    """Return where a name leads from `folder`. A leading ~ is the home folder, as in a shell.

    `Path.expanduser` would raise for a name that merely begins with that sign:

    >>> located("~$draft.docx").name
    '~$draft.docx'
    """
    return folder / os.path.expanduser(name)


def is_file_name(item: Any, folder: Path) -> bool:
    """Tell a file of new cases from one case typed as COL=VALUE."""
    return isinstance(item, str | os.PathLike) and (
        "=" not in str(item) or os.path.exists(located(item, folder))
    )


def printable_name(name: str) -> str:
    """Keep a path that leads down from the working folder, or to a folder beside it.

    >>> [printable_name(name) for name in ("/home/kim/a.csv", "../../kim/x/a.csv", "../x/a.csv")]
    ['a.csv', 'a.csv', '../x/a.csv']
    """
    path = PurePath(name)
    folders = [part for part in path.parent.parts if part != ".."]
    is_outside = path.anchor or name.startswith("~") or (".." in path.parts and len(folders) > 1)
    return path.name if is_outside else name


def is_large(path: Path) -> bool:
    """Say whether a file takes long enough to read that other work should run beside it."""
    return os.path.isfile(path) and os.path.getsize(path) > _LARGE_FILE
