"""The zip archive around a workbook: what it is, and the cells that the library would misread."""

import io
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import BinaryIO
from xml.etree import ElementTree
from zipfile import ZipFile, ZipInfo

from twicefit.formulas.common.errors import DataError

from .content import Content
from .extent import check_extent, column_number, ods_cells, xlsx_cells

_EXPORTS = {
    "JASP": ({"analyses.json", "internal.sqlite"}, "the main menu, Export Data"),
    "jamovi": ({"xdata.json"}, "the main menu, Export"),
}
_UNCALCULATED = re.compile(
    rb'<c r="([A-Z]+)(\d+)"(?![^>]*t="str")[^>]*>'
    rb"<f(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>"
)
_ODS_ERROR = re.compile(
    rb'<table:table-cell\s([^>]*office:value-type="float"[^>]*)>\s*'
    rb"(?=<text:p>#(?:N/A|[A-Z/0]+[!?])</text:p>)"
)


@dataclass(frozen=True, kw_only=True)
class Workbook:
    stream: BinaryIO
    has_merges: bool = True
    """The format records merged cells in a way that the library can load."""
    uncalculated: dict[str, dict[int, list[int]]] = field(default_factory=dict)
    """By sheet and position of the column, the rows whose formula has no stored result."""


@contextmanager
def open_workbook(content: Content) -> Iterator[Workbook]:
    with content.open() as stream:
        # The old .xls format is no archive, and ends at 65,536 rows of 256 columns.
        workbook = (
            _inspected(content, stream) if content.head(2) == b"PK" else Workbook(stream=stream)
        )
        workbook.stream.seek(0)
        yield workbook


def _inspected(content: Content, stream: BinaryIO) -> Workbook:
    with ZipFile(stream) as archive:
        content.check_unpacked_size(sum(entry.file_size for entry in archive.infolist()))
        parts = {entry.filename.replace("\\", "/").lower(): entry for entry in archive.infolist()}
        if "content.xml" in parts:
            xml = archive.read(parts["content.xml"])
            check_extent(content, ods_cells(xml))
            return Workbook(stream=_with_errors_as_text(archive, xml) or stream, has_merges=False)
        if not any(re.search(r"(^|/)workbook[^/]*\.(xml|bin)$", name) for name in parts):
            raise _no_workbook(content, set(parts))
        uncalculated = {}
        for name, entry in parts.items():
            if re.search(r"(worksheets/|sheet)[^/]*\.xml$", name):
                xml = archive.read(entry)
                check_extent(content, xlsx_cells(xml))
                if b"</f>" in xml and (cells := _uncalculated(xml)):
                    uncalculated[posixpath.basename(name)] = cells
        sheets = _sheet_names(archive, parts) if uncalculated else {}
    named = {sheets[name]: cells for name, cells in uncalculated.items() if name in sheets}
    return Workbook(stream=stream, uncalculated=named)


def _no_workbook(content: Content, names: set[str]) -> DataError:
    for program, (parts, menu) in _EXPORTS.items():
        if parts & names:
            return DataError(
                f"{content.name} is a {program} file, which is not read. In {program}, open "
                f"{menu}, and save the data as CSV."
            )
    return DataError(f"{content.name} is a zip archive, not a workbook. Unpack it first.")


def _uncalculated(xml: bytes) -> dict[int, list[int]]:
    rows = defaultdict(list)
    for letters, row in _UNCALCULATED.findall(xml):
        rows[column_number(letters) - 1].append(int(row))
    return dict(rows)


def _sheet_names(archive: ZipFile, parts: dict[str, ZipInfo]) -> dict[str, str]:
    """Map the file of each sheet to the name on its tab."""

    def elements(ending: str) -> Iterator[dict[str, str]]:
        for name, entry in parts.items():
            if name.endswith(ending):
                for element in ElementTree.fromstring(archive.read(entry)).iter():
                    yield {key.rpartition("}")[2]: text for key, text in element.items()}

    tabs = {each.get("id"): each["name"] for each in elements("workbook.xml") if "sheetId" in each}
    return {
        posixpath.basename(link["Target"].replace("\\", "/").lower()): tabs[link["Id"]]
        for link in elements("workbook.xml.rels")
        if link.get("Id", "") in tabs
    }


def _with_errors_as_text(archive: ZipFile, xml: bytes) -> BinaryIO | None:
    """Rewrite an ODS file whose error cells carry a number, which would be taken as their value."""

    def as_text(cell: re.Match[bytes]) -> bytes:
        others = re.sub(rb'office:value(-type)?="[^"]*"', b"", cell[1])
        return b'<table:table-cell office:value-type="string" %b>' % others

    mended, count = _ODS_ERROR.subn(as_text, xml) if b"<text:p>#" in xml else (xml, 0)
    if not count:
        return None
    stream = io.BytesIO()
    with ZipFile(stream, "w") as copy:
        for name in archive.namelist():
            copy.writestr(name, mended if name == "content.xml" else archive.read(name))
    return stream
