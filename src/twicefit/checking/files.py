"""The files that `check` was given, by name or in a folder."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from twicefit.formulas.common.errors import InputError
from twicefit.validation.manuscripts.readers import ENDINGS

# In a folder our files are known by their look, so that a damaged one is refused and not skipped.
_LOOKS = {
    ".toml": re.compile(rb"^[^\w#\n]*(format *= *\d|claims? *\])", re.MULTILINE),
    ".json": re.compile(rb'\A[^"]*"format"\s*:\s*\d|"versions"\s*:\s*\{[^}]*"twicefit"'),
}


def files_to_check(paths: Sequence[Path]) -> dict[Path, bool]:
    """Return each file once, and whether it was named rather than found in a folder."""
    found: dict[str, tuple[Path, bool]] = {}
    for path in paths:
        if os.path.isdir(path):
            for file in _found_in(path):
                found.setdefault(os.path.realpath(file), (file, False))
        elif path.suffix.lower() in (*_LOOKS, *ENDINGS) or not os.path.exists(path):
            found[os.path.realpath(path)] = path, True
        else:
            raise InputError(
                f"{path} cannot be checked. Give a manuscript (.docx, .pdf, .md, .tex, .html, .xml "
                "or .txt), a .toml or .json file, or a folder."
            )
    return dict(found.values())


def _found_in(folder: Path) -> Iterator[Path]:
    from twicefit.analysis_files.loading import blaming, read_bytes

    def refuse(error: OSError) -> None:
        raise InputError(
            f"{error.filename} cannot be searched: {error.strerror}. Check the folder."
        )

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in sorted(Path(parent, name) for name in names if not name.startswith(".")):
            look = _LOOKS.get(path.suffix.lower())
            with blaming(path):
                # Without its zero bytes, UTF-16 looks like ASCII.
                if look and look.search(read_bytes(path).replace(b"\0", b"")):
                    yield path
