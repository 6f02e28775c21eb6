"""A checksum inside each file that twicefit writes, by which it knows its own unedited output.

A seal names the kind of output, and holds the SHA-256 of everything else in the file. It stands
where the format lets a reader ignore it.
"""

import hashlib
import io
import re
import struct
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

JSON_KEY = "seal"

_SEAL = re.compile(rb"twicefit ([a-z]+) sha256:([0-9a-f]{64})")
_WORD_PROPERTIES = "docProps/core.xml"
_LARGEST_PACKAGE = 2**30


@dataclass(frozen=True)
class _Place:
    wrap: Callable[[bytes], bytes]
    before: bytes = b""
    """The seal goes before the last of these, or else at the end."""

    def insert(self, seal: bytes, content: bytes) -> bytes:
        at = content.rfind(self.before)
        return content if at < 0 else content[:at] + self.wrap(seal) + content[at:]


def _png_comment(seal: bytes) -> bytes:
    chunk = b"tEXtComment\0" + seal
    return struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))


def _word_identifier(seal: bytes) -> bytes:
    return b"<dc:identifier>%s</dc:identifier>" % seal


_COMMENT = _Place(lambda seal: b"\n<!-- %s -->\n" % seal)
_PLACES = {
    ".html": _COMMENT,
    ".md": _COMMENT,
    ".xml": _COMMENT,
    ".tex": _Place(lambda seal: b"%% %s\n" % seal),
    ".json": _Place(lambda seal: b',\n  "%s": "%s"' % (JSON_KEY.encode(), seal), b"\n}"),
    ".pdf": _Place(lambda seal: b"%% %s\n" % seal, b"startxref"),
    ".png": _Place(_png_comment, b"\0\0\0\0IEND"),
    ".docx": _Place(_word_identifier, b"</cp:coreProperties>"),
}


def sealed(path: Path, content: bytes, kind: str) -> bytes:
    """Return the content of a file of this name, with its seal."""
    ending = path.suffix.lower()
    is_word = ending == ".docx"
    digest = _digest(_unpacked(io.BytesIO(content)) if is_word else content)
    seal = b"twicefit %s sha256:%s" % (kind.encode(), digest)
    if not is_word:
        return _PLACES[ending].insert(seal, content)
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(packed, "w") as new:
        for entry in old.infolist():
            part = old.read(entry)
            if entry.filename == _WORD_PROPERTIES:
                part = _PLACES[ending].insert(seal, part)
            new.writestr(entry, part)
    return packed.getvalue()


@dataclass(frozen=True)
class Seal:
    kind: str
    is_intact: bool


def seal_of(path: Path) -> Seal | None:
    """Read a file's seal, if it has one."""
    ending = path.suffix.lower()
    try:
        content = _unpacked(path) if ending == ".docx" else path.read_bytes()
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError):
        return None
    if not (found := list(_SEAL.finditer(content))):
        return None
    last = found[-1]
    rest = _with_plain_lines(content).replace(_with_plain_lines(_PLACES[ending].wrap(last[0])), b"")
    return Seal(last[1].decode(), is_intact=hashlib.sha256(rest).hexdigest().encode() == last[2])


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(_with_plain_lines(content)).hexdigest().encode()


def _with_plain_lines(content: bytes) -> bytes:
    """Git changes line endings on Windows, which is no edit."""
    return content.replace(b"\r\n", b"\n")


def _unpacked(package: Path | io.BytesIO) -> bytes:
    with zipfile.ZipFile(package) as parts:
        if sum(entry.file_size for entry in parts.infolist()) > _LARGEST_PACKAGE:
            raise ValueError("Too large for a report.")
        return b"".join(name.encode() + parts.read(name) for name in parts.namelist())
