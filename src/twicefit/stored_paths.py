"""Paths in a JSON report, which lead to the data without naming the folders above them."""

import hashlib
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePath

_TAG = re.compile(r"\{[0-9a-f]{4}\}")


def stored_path(path: Path, folder: Path, *, shown: str) -> str:
    """Lead from `folder` to the file, so that the two can move together.

    A folder is named only if it is the file's own, or in `shown`, the name that reports print.
    Any other is a tag: enough to pick it from its neighbours, and too short to spell it.
    """
    path, folder = path.resolve(), folder.resolve()
    # No relative path leads to another Windows drive.
    route = Path(os.path.relpath(path, folder)) if path.anchor == folder.anchor else path
    plain = {"..", route.anchor, *PurePath(shown).parts}
    is_at_home = path.parent == Path(os.path.expanduser("~")).resolve()
    parts, own = list(route.parts), 1 if is_at_home else 2
    tagged = [name if name in plain else _tag(name, path.name) for name in parts[:-own]]
    return PurePath(*tagged, *parts[-own:]).as_posix()


def found_path(stored: str, folder: Path) -> str:
    """Follow a stored path's tags. One that has none, or leads to no single file, is kept."""
    parts = PurePath(stored).parts
    if not any(map(_TAG.fullmatch, parts)):
        return stored
    found = _followed(folder.absolute(), parts)
    return str(found[0]) if len(found) == 1 else stored


def _followed(start: Path, parts: Sequence[str]) -> list[Path]:
    if not parts:
        return [start] if os.path.isfile(start) else []
    names = {parts[0]}
    if _TAG.fullmatch(parts[0]):
        # On a shared computer, the folder of everyone's homes may be closed to a listing.
        names = {*PurePath(os.path.expanduser("~")).parts, *Path.cwd().parts}
        with suppress(OSError):
            names.update(os.listdir(start))
        names = {name for name in names if _tag(name, parts[-1]) == parts[0]}
    return [path for name in names for path in _followed(start / name, parts[1:])]


def _tag(folder_name: str, file_name: str) -> str:
    digest = hashlib.sha256(os.fsencode(f"{folder_name}/{file_name}")).hexdigest()
    return f"{{{digest[:4]}}}"
