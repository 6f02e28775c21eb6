"""Cells as categories: their levels, and the order of those levels."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.common.errors import some
from twicefit.formulas.data.arrow import (
    among,
    flags,
    from_numpy,
    select,
    strings,
    to_numpy,
)
from twicefit.formulas.data.table import FactorColumn

from .missing import (
    drop_codes,
    missing_remarks,
)
from .spellings import other_spellings
from .untyped import Cells, Request, from_objects, phrase


def ordered_factor(codes: Integers, levels: Sequence[object], request: Request) -> FactorColumn:
    """Keep the source's own levels in its own order."""
    cells = from_objects(levels, request)
    cells = replace(cells, codes=np.append(cells.codes, np.int32(-1))[codes])
    cells, tally = drop_codes(cells, ["", *request.settings.missing])
    if levels and all(isinstance(level, bool) for level in levels):
        return logical_column(np.append(among(cells.texts, ["TRUE"]), -1)[cells.codes], request, [])
    factor = _factor(cells, np.arange(len(cells.texts)), tally)
    has_numbers = len(factor.levels) == len(cells.stored) and not np.isnan(cells.stored).any()
    return replace(factor, numbers=tuple(cells.stored.tolist())) if has_numbers else factor


def logical_column(codes: Integers, request: Request, remarks: list[str]) -> FactorColumn:
    return FactorColumn(
        name=request.name,
        codes=codes,
        levels=("FALSE", "TRUE"),
        numbers=(0.0, 1.0),
        is_logical=True,
        reading=phrase("true or false", *remarks),
    )


def text_factor(cells: Cells, tally: Counter[str], numbers: Floats | None = None) -> FactorColumn:
    if not flags(pc.string_is_ascii(cells.texts)).all():
        composed = (unicodedata.normalize("NFC", text) for text in cells.texts.to_pylist())
        cells = replace(cells, texts=strings(composed))
    spellings = {} if cells.request.settings.as_is else other_spellings(cells)
    if spellings:
        usual = (spellings.get(text, text) for text in cells.texts.to_pylist())
        cells = replace(cells, texts=strings(usual))
    keys = {} if numbers is None else {"number": from_numpy(numbers)}
    keys |= {"folded": pc.utf8_lower(cells.texts), "exact": cells.texts}
    order = pc.sort_indices(pa.table(keys), [(key, "ascending") for key in keys])
    factor = _factor(cells, to_numpy(order, np.int64, null=0), tally)
    merges = [f"“{other}” read as “{usual}”" for other, usual in spellings.items()]
    reading = phrase(factor.reading, some(merges)) if merges else factor.reading
    return replace(factor, reading=reading, spellings=spellings)


def _factor(cells: Cells, order: Integers, tally: Counter[str]) -> FactorColumn:
    """Make a level of each text, in the given order. Trimming may have made some of them equal."""
    encoded = pc.dictionary_encode(cells.texts.take(from_numpy(order)))
    levels, positions = encoded.dictionary, np.full(len(order) + 1, -1, dtype=np.int32)
    positions[order] = to_numpy(encoded.indices, np.int32, null=-1)
    remarks = ["padding trimmed"] if cells.was_padded else []
    remarks += missing_remarks(tally)
    folded = to_numpy(pc.dictionary_encode(pc.utf8_lower(levels)).indices, np.int32, null=-1)
    if len(twins := np.flatnonzero(np.bincount(folded) > 1)):
        one, another = select(levels, folded == twins[0]).to_pylist()[:2]
        remarks.append(f"“{one}” and “{another}” differ only in case")
    return FactorColumn(
        name=cells.request.name,
        codes=positions[cells.codes],
        levels=tuple(levels.to_pylist()),
        reading=phrase("categories", *remarks),
    )
