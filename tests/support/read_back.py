"""A report as its reader gets it: plain sentences and table cells, and the printed numbers."""

import re
from dataclasses import dataclass

from twicefit.reporting.document.assembly import walk
from twicefit.reporting.document.blocks import Bullets, Figure, Paragraph, Table, Verdict

NUMBER = r"−?(?:\d{1,3}(?:,\d{3})+|\d+|(?=\.\d))(?:\.\d+)?(?: × 10⁻?[⁰¹²³⁴-⁹]+)?"
SHOWN = rf"(?:[<>] )?{NUMBER}"
_PLAIN = str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", ",*")


@dataclass
class Report:
    numbers: dict
    prose: list[tuple[str, str]]
    """The key and the words of each paragraph, summary line and note, in reading order."""
    tables: dict[str, list[dict[str, str]]]
    """Each row's cells by heading. Of headings that repeat, the later have "'" added."""

    @property
    def alpha(self):
        return round(1 - self.numbers["level"], 10)

    def sentences(self):
        for _, text in self.prose:
            yield from re.split(r"(?<!vs\.)(?<=\.) (?=[A-Z])", text)


def read(result):
    prose, tables = [], {}
    *sections, appendix = result.document.blocks
    for section in (*sections, *appendix.blocks):
        for block in walk([section] if section.key not in ("reproduction", "references") else []):
            if isinstance(block, Bullets):
                prose += [("summary", str(item)) for item in block.items]
            elif isinstance(block, Paragraph | Verdict):
                prose.append((block.key or "paragraph", str(block.text)))
            elif isinstance(block, Table | Figure):
                prose.append(("note", str(block.note)))
            if isinstance(block, Table):
                tables[block.key] = _rows(block)
    return Report(result.to_dict(), prose, tables)


def _rows(table):
    names = []
    for heading in table.headings:
        name = str(heading.text)
        while name in names:
            name += "'"
        names.append(name)
    return [
        {name: str(cell) for name, cell in zip(names, row.cells, strict=False) if str(cell)}
        for row in table.rows
    ]


def bounds(printed):
    """Return the least and the greatest value that would be printed so."""
    mantissa, _, power = printed.lstrip("<>= ").translate(_PLAIN).partition(" × 10")
    scale = 10.0 ** int(power or 0)
    value, half = float(mantissa) * scale, 0.500001 * scale / 10 ** len(mantissa.partition(".")[2])
    if printed.startswith("<"):
        return 0, value
    return (value, 1) if printed.startswith(">") else (value - half, value + half)


def value(printed):
    return sum(bounds(printed)) / 2


def rounds_to(number, printed):
    low, high = bounds(printed)
    return isinstance(number, int | float) and low <= number <= high


def holds(number, printed):
    return number is None if "∞" in printed or printed == "—" else rounds_to(number, printed)


def records(numbers):
    """Yield every JSON object, at any depth."""
    if isinstance(numbers, dict):
        yield numbers
    for item in numbers.values() if isinstance(numbers, dict) else numbers:
        if isinstance(item, dict | list):
            yield from records(item)
