"""Paths as users type them."""

import os
from pathlib import Path
from typing import Any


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
