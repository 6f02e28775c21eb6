"""One category that was typed in several ways: North, north and North."""

import re
from collections import defaultdict
from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from twicefit.formulas.common.arrays import Flags
from twicefit.formulas.data.arrow import among, flags, select, to_numpy

from .untyped import Cells

_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_WORD = re.compile(r"(?i)(?!(.)\1\1)[^\W\d_]{3}|^(no|ja|s[ií])\W*$")
_LAST_MARKS = ".,;。"


def other_spellings(cells: Cells) -> dict[str, str]:
    """Map each rarer spelling of a category to its most frequent one."""
    texts = cells.texts
    if not flags(pc.string_is_ascii(texts)).all():
        texts = pc.utf8_normalize(texts, "NFKC")
    # A coarse key leaves few texts to look at one by one, even among a million identifiers.
    coarse = pc.utf8_rtrim(pc.replace_substring(pc.utf8_lower(texts), " ", ""), _LAST_MARKS)
    has_twin = _repeated(coarse)
    counts: dict[str, int] = defaultdict(int)
    if has_twin.any():
        twins = select(cells.texts, has_twin).to_pylist()
        for text, count in zip(twins, cells.counts()[has_twin].tolist(), strict=True):
            counts[text] += count
    # Where AaBb stands beside AABB, case carries meaning throughout the column.
    folds_case = all(map(_has_ordinary_case, counts))
    groups = defaultdict(list)
    for text in sorted(counts, key=lambda text: (-counts[text], len(text), text.isupper(), text)):
        if text not in cells.request.settings.keep:
            groups[_key(text, folds_case=folds_case)].append(text)
    return {other: usual for usual, *others in groups.values() for other in others}


def spelt_otherwise(cells: Cells, codes: Collection[str]) -> list[str]:
    """Return the texts that are one category with any of these codes."""
    if not among(cells.texts, codes).any():  # Spares a search of every text.
        return list(codes)
    spellings = other_spellings(cells)
    usual = {spellings.get(code, code) for code in codes}
    return [*usual, *(other for other in spellings if spellings[other] in usual)]


def _repeated(keys: pa.Array) -> Flags:
    codes = to_numpy(pc.dictionary_encode(keys).indices, np.int32, null=0)
    is_repeated: Flags = np.bincount(codes)[codes] > 1
    return is_repeated


def _key(text: str, *, folds_case: bool) -> str:
    key = " ".join(text.translate(_FULL_WIDTH).split())
    if not _WORD.search(key):
        return key
    key = key.rstrip(_LAST_MARKS + " ")
    return key.lower() if folds_case else key


def _has_ordinary_case(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", text)
    return all(word in (word.lower(), word.upper(), word.capitalize()) for word in words)
