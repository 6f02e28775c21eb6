"""Write files whole or not at all, and never over an input or over somebody's work."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from twicefit.formulas.common.errors import OutputError
from twicefit.formulas.common.locations import located

from .figure_files import figures_beside, shows_own_figures
from .seals import seal_of, sealed
from .termination import cleaning_up_if_terminated


@dataclass(frozen=True)
class Writing:
    """What is being written, and so which files it may take the place of."""

    kind: str = "report"
    """The command that makes such output: "report", "check", "power" and so on."""
    replace: bool = False
    """Whether any file but an input may be replaced."""
    inputs: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Draft:
    """A file that is complete, but not yet written."""

    path: Path
    content: bytes
    writing: Writing = Writing()


def check_place(path: Path, writing: Writing) -> None:
    """Refuse a path that cannot be written, is an input by any name, or holds other work."""
    with _explained(path):
        target = _target(path)
        if not target.parent.is_dir():
            fault = f"there is no folder {str(path.parent)!r}. Create it, or choose another"
        elif target.exists() and any(f.exists() and target.samefile(f) for f in writing.inputs):
            fault = "it is one of the input files. Choose another name"
        elif target.exists() and not target.is_file():
            fault = "a folder or a device has that name. Choose another"
        elif target.exists() and not os.access(target, os.W_OK):
            fault = "the file is read-only. Choose another name"
        elif not os.access(target.parent, os.W_OK | os.X_OK):
            fault = "you may not write in that folder. Choose another"
        elif target.exists() and not writing.replace and (loss := _loss(path, writing.kind)):
            fault = (
                f"{loss}. Choose another name, or write over it with --replace "
                "(replace=True in Python)"
            )
        else:
            return
    raise OutputError(f"Cannot write {str(path)!r}: {fault}.")


def check_shared_figures(report: Path, writing: Writing) -> None:
    """paper.md and paper.tex have one folder of figures, which an edited one may still show."""
    twin = report.with_suffix(".tex" if report.suffix.lower() == ".md" else ".md")
    with _explained(report):
        if writing.replace or not twin.is_file() or not figures_beside(report):
            return
        if shows_own_figures(twin) and (loss := _loss(twin, writing.kind)):
            raise OutputError(
                f"Cannot write {str(report)!r}: that would replace the figures of {twin.name!r}, "
                f"and {loss}. Choose another name, or add --replace (replace=True in Python)."
            )


def _loss(path: Path, kind: str) -> str | None:
    """Say why a file is worth keeping, if it is."""
    if not located(path).stat().st_size:
        return None
    if not (seal := seal_of(located(path))):
        return "a file of that name exists, and twicefit cannot tell that it is its own work"
    if not seal.is_intact:
        return "it has been edited since twicefit wrote it"
    return None if seal.kind == kind else f"it holds another kind of output ({seal.kind})"


@cleaning_up_if_terminated()
def write_together(drafts: Sequence[Draft]) -> None:
    """Seal and write every file under a temporary name, and rename them once all are complete."""
    temporary: list[Path] = []
    new_folders: list[Path] = []
    try:
        for draft in drafts:
            with _explained(draft.path):
                target = _target(draft.path)
                if not target.parent.exists():
                    new_folders.append(target.parent)
                    target.parent.mkdir()
                check_place(draft.path, draft.writing)
                temporary.append(target.with_name(f".twicefit-{os.urandom(6).hex()}.tmp"))
                with temporary[-1].open("xb") as file:
                    if target.exists():
                        with suppress(OSError):  # Some shared drives keep no permissions.
                            shutil.copymode(target, temporary[-1])
                    file.write(sealed(draft.path, draft.content, draft.writing.kind))
        for draft, finished in zip(drafts, temporary, strict=True):
            with _explained(draft.path):
                finished.replace(_target(draft.path))
    except BaseException:
        for remove in [*(t.unlink for t in temporary), *(f.rmdir for f in new_folders)]:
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
