"""The files that the page was given, in a private folder that goes when the server does."""

import re
import secrets
import shutil
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypedDict

from twicefit.formulas.common.errors import InputError
from twicefit.formulas.common.locations import located

MOST_MEGABYTES = 500
PENGUINS_FILE = Path(__file__).with_name("penguins.csv")
"""The Palmer penguins, by Horst, Hill and Gorman (CC0)."""

# It outlives a server that is killed or loses its terminal, which closes this pipe.
_SWEEPER = """\
import shutil, sys, time
sys.stdin.read()
for _ in range(20):
    shutil.rmtree(sys.argv[1], ignore_errors=True)
    time.sleep(0.1)
"""
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"|?*\ud800-\udfff]|^[~.]|^-$|[. ]$')
_MOST_NAME_BYTES = 200


class Upload(TypedDict):
    id: str
    name: str


class TooLargeError(InputError):
    """A request is past its limit."""


class Uploads:
    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="twicefit-"))
        self._paths: dict[str, Path] = {}
        self._sweeper = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _SWEEPER, self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        if not self.folder.exists():
            with self._sweeper:
                self._sweeper.kill()

    def path(self, key: Any) -> Path:
        """Requests name files by these keys alone."""
        if not isinstance(key, str) or key not in self._paths:
            raise InputError("twicefit no longer has this file. Open it again.")
        return self._paths[key]

    async def receive(self, name: str, chunks: AsyncIterable[bytes]) -> Upload:
        path = self._place(name)
        try:
            with path.open("wb") as file:
                async for chunk in chunks:
                    check_size(file.tell() + len(chunk))
                    file.write(chunk)
        except BaseException as error:
            shutil.rmtree(path.parent, ignore_errors=True)
            if isinstance(error, OSError):
                raise InputError(
                    f"The file could not be taken in: {error.strerror}. Check the disk's space."
                ) from error
            raise
        return self._kept(path)

    def copy(self, source: Path) -> Upload:
        path = self._place(source.name)
        try:
            shutil.copyfile(source, path)
        except OSError as error:
            cause = error.strerror or "it is no ordinary file"
            raise InputError(f"{source} cannot be opened: {cause}. Check the name.") from error
        return self._kept(path)

    def copies_for(self, file: Path) -> list[Upload]:
        """Take the file named on the command line, and before an analysis file its data."""
        named = self.copy(file)
        if file.suffix.lower() == ".toml":
            from twicefit.analysis_files.plan import read_plan

            for entry in read_plan(file, {}).entries.values():
                with suppress(InputError):  # The page then asks for the data.
                    if isinstance(entry.data, str):
                        return [self.copy(located(entry.data, file.parent)), named]
        return [named]

    def _place(self, name: str) -> Path:
        folder = self.folder / secrets.token_hex(12)
        folder.mkdir()
        return folder / plain_name(name)

    def _kept(self, path: Path) -> Upload:
        self._paths[path.parent.name] = path
        return Upload(id=path.parent.name, name=path.name)


def check_size(size: int) -> None:
    if size > MOST_MEGABYTES * 10**6:
        raise TooLargeError(
            f"The page takes files of up to {MOST_MEGABYTES} MB. Save fewer columns, or name the "
            "file when you start the page: twicefit app FILE"
        )


def plain_name(name: str) -> str:
    r"""Return a file's own name, with nothing in it that a system or twicefit takes for a place.

    >>> [plain_name(name) for name in ("../../a.csv", r"C:\data\b.sav", "~root", "..", "")]
    ['a.csv', 'b.sav', '_root', '__', 'data']
    """
    own = re.split(r"[/\\]", name)[-1].encode(errors="replace")[-_MOST_NAME_BYTES:]
    return _UNSAFE.sub("_", own.decode(errors="ignore")) or "data"
