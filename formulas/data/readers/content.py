"""The bytes of a data file: from disk or standard input, unpacked, and hashed meanwhile."""

import bz2
import gzip
import hashlib
import io
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, BinaryIO

from twicefit.formulas.common.errors import DataError, nearest
from twicefit.formulas.data.table import STANDARD_INPUT

# Not smaller, because a thread may wait for the interpreter's lock after every block.
BLOCK_BYTES = 2**21
_PACKED: dict[bytes, Callable[[BinaryIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh[1-9]1AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


class Content:
    """Bytes that can be read many times. A file on disk is never held in memory as a whole."""

    def __init__(self, name: str, path: Path | None, held: bytes | None = None) -> None:
        self.name, self.path, self.held = name, path, held
        pool = ThreadPoolExecutor(1)
        self._checksum: Future[str] | str = pool.submit(_sha256, self.open())
        pool.shutdown(wait=False)
        head = self.head(8)
        for signature, unpack in _PACKED.items():
            if re.match(signature, head):
                try:
                    with self.open() as packed, unpack(packed) as stream:
                        self.held = self._unpacked(_blocks(stream))
                except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
                    raise DataError(
                        f"{name} cannot be unpacked ({error}). Copy it again."
                    ) from error
                break

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_checksum": self.checksum}  # A Future cannot be copied.

    @property
    def checksum(self) -> str:
        return self._checksum if isinstance(self._checksum, str) else self._checksum.result()

    @property
    def size(self) -> int:
        with self.open() as stream:
            return stream.seek(0, io.SEEK_END)

    def open(self) -> BinaryIO:
        if self.path and self.held is None:
            return self.path.open("rb")
        return io.BytesIO(self.held or b"")

    def head(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def blocks(self) -> Iterator[bytes]:
        return _blocks(self.open())

    def accented_block(self) -> bytes:
        """Return the first block that is not plain ASCII, up to its last whole character."""
        block = next((block for block in self.blocks() if not block.isascii()), b"")
        if len(block) < BLOCK_BYTES:
            return block
        return block[: next((at for at in range(len(block), 0, -2) if block[at - 1] < 0x80), 0)]

    def check_unpacked_size(self, size: int) -> None:
        if size > min(max(100 * 2**20, 200 * self.size), 4 * 2**30):
            raise DataError(
                f"{self.name} unpacks to more than 4 GB or 200 times its size. If it is real "
                "data, unpack it or export it as CSV first."
            )

    def _unpacked(self, blocks: Iterator[bytes]) -> bytes:
        unpacked = io.BytesIO()
        for block in blocks:
            unpacked.write(block)
            self.check_unpacked_size(unpacked.tell())
        return unpacked.getvalue()


def standard_input() -> Content:
    if sys.stdin is None or sys.stdin.isatty():
        raise DataError("Nothing was piped to standard input. Pipe the data in, or name a file.")
    return Content(STANDARD_INPUT, None, sys.stdin.buffer.read())


def file_content(name: str, path: Path) -> Content:
    try:
        if path.is_dir():
            raise DataError(f"{name} is a folder. Name a data file inside it.")
        if not path.exists():
            raise DataError(f"There is no file {name}. {_remedy(name, path)}")
        if path.is_fifo():  # A pipe, such as the shell's <(...), can be read only once.
            return Content(name, None, path.read_bytes())
        if not path.is_file():
            raise DataError(f"{name} is a device. Name a data file.")
        return Content(name, path.absolute())
    except OSError as error:
        raise DataError(f"{name} cannot be opened: {error.strerror}. Check the file.") from error


def _remedy(name: str, path: Path) -> str:
    if "://" in name:
        return "twicefit loads nothing from the network, so download the file first."
    if not path.parent.is_dir():
        return f"The folder {path.parent} does not exist."
    return nearest(path.name, sorted(p.name for p in path.parent.iterdir()), kind="files there")


def _blocks(stream: BinaryIO) -> Iterator[bytes]:
    with stream:
        while block := stream.read(BLOCK_BYTES):
            yield block


def _sha256(stream: BinaryIO) -> str:
    digest = hashlib.sha256()
    for block in _blocks(stream):
        digest.update(block)
    return digest.hexdigest()
