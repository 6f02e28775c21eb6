"""Write files whole or not at all, and never over an input."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from twicefit.formulas.common.errors import OutputError
from twicefit.formulas.common.locations import located


def check_place(path: Path, *, inputs: Iterable[Path] = ()) -> None:
    """Refuse a path that cannot be written, or that is an input by any name."""
    with _explained(path):
        target = _target(path)
        if not target.parent.is_dir():
            fault = f"there is no folder {str(path.parent)!r}. Create it, or choose another"
        elif target.exists() and any(file.exists() and target.samefile(file) for file in inputs):
            fault = "it is one of the input files. Choose another name"
        elif target.exists() and not target.is_file():
            fault = "a folder or a device has that name. Choose another"
        elif target.exists() and not os.access(target, os.W_OK):
            fault = "the file is read-only. Choose another name"
        elif not os.access(target.parent, os.W_OK | os.X_OK):
            fault = "you may not write in that folder. Choose another"
        else:
            return
    raise OutputError(f"Cannot write {str(path)!r}: {fault}.")


def write_together(files: Mapping[Path, bytes], *, inputs: tuple[Path, ...] = ()) -> None:
    """Write every file under a temporary name, and rename them only once all are complete."""
    drafts: dict[Path, Path] = {}
    new_folders: list[Path] = []
    try:
        for path, data in files.items():
            with _explained(path):
                target = _target(path)
                if not target.parent.exists():
                    new_folders.append(target.parent)
                    target.parent.mkdir()
                check_place(path, inputs=inputs)
                drafts[path] = target.with_name(f".twicefit-{os.urandom(6).hex()}.tmp")
                with drafts[path].open("xb") as draft:
                    if target.exists():
                        with suppress(OSError):  # Some shared drives keep no permissions.
                            shutil.copymode(target, drafts[path])
                    draft.write(data)
        for path, finished in drafts.items():
            with _explained(path):
                finished.replace(_target(path))
    except BaseException:
        for remove in [*(d.unlink for d in drafts.values()), *(f.rmdir for f in new_folders)]:
            with suppress(OSError):
                remove()
        raise


def _target(path: Path) -> Path:
    """Follow links, so that writing to one updates its file and leaves it a link."""
    return Path(os.path.realpath(located(path)))


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        is_locked = isinstance(error, PermissionError)
        remedy = (
            "Close any program that has it open" if is_locked else "Check the disk and the name"
        )
        raise OutputError(
            f"Cannot write {str(path)!r}: {error.strerror}. {remedy}, or choose another place."
        ) from error
