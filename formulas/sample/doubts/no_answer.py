"""Codes that the file itself labels as no answer. As numbers they mean nothing."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from twicefit.formulas.data.cells.missing import missing_remarks
from twicefit.formulas.data.rows import code_numbers
from twicefit.formulas.data.table import Column, FactorColumn, NumericColumn
from twicefit.formulas.language.trees import number_text

from .column_names import words_of

# "Not sure", "Undecided" and "No opinion" are left out: they are often a scale's midpoint.
_PHRASE = (
    r"(do not|dont|does not|doesnt) (know|remember|recall)|dk|"
    r"(cant|cannot|can not) (choose|say|remember)|refusal|ref|rf|"
    r"(refused?|declined?|(prefers?|would rather|rather) not)( to)?"
    r"( (say|answer|respond|state|disclose))?|did not (answer|respond)|unanswered|non ?response|"
    r"no (answer|response|reply|data)|"
    r"(item )?not (answered|asked|applicable|available|ascertained|stated)|"
    r"inap(plicable)?|iap|nap|na|n a|does not apply|missing( data| value)?|system missing|"
    r"(legitimate |valid )?skip(ped)?|unknown|niu|not in universe|"
    r"wei(ss|ß) nicht|keine angabe|verweigert|ne sait pas|nsp|refus|sans réponse|"
    r"no sabe|no contesta|ns|nc|weet niet|geen antwoord"
)
_UNSURE = "not sure|unsure|no opinion"
_OR_UNSURE = rf"({_PHRASE}|{_UNSURE})"
_NO_ANSWER = re.compile(rf"(\d+ )?(i )?(not sure (or )?)?({_PHRASE})( (or )?{_OR_UNSURE})*( vol)?")
_ASIDE = re.compile(r"(?<=\w)\.?\s*\([^()]*\)\s*$")


def says_no_answer(label: str) -> bool:
    """
    >>> [says_no_answer(label) for label in ("Don’t know", "-9. Refused", "DK/NA", "Never refused")]
    [True, True, True, False]
    """
    plain = re.sub(r"['’`´]", "", _ASIDE.sub("", label))
    return bool(_NO_ANSWER.fullmatch(words_of(plain)))


def says_unsure(label: str) -> bool:
    return bool(re.fullmatch(_UNSURE, words_of(label)))


def labels_by_code(column: Column) -> Mapping[float, str]:
    if isinstance(column, NumericColumn):
        return column.value_labels
    return dict(zip(column.numbers, column.levels, strict=True)) if column.numbers else {}


def is_among(code: float, label: str | None, typed: Collection[str]) -> bool:
    """Say whether the user named this code, by its number or its label."""
    return label in typed or any(
        re.fullmatch(r"-?\d+(\.\d+)?", text) and float(text) == code for text in typed
    )


def without_no_answers(column: Column, kept: Collection[str]) -> Column:
    """Blank the codes whose labels say that there was no answer, and say so in the reading."""
    labels = labels_by_code(column)
    codes = [
        code
        for code, label in labels.items()
        if says_no_answer(label) and not is_among(code, label, kept)
    ]
    # A code between real answers, such as 3 = "Don't know" of 1 to 5, was given a place on purpose.
    offered = column.value_labels or labels
    answers = [code for code, label in offered.items() if not says_no_answer(label)]
    codes = [code for code in codes if not (code - 1 in answers and code + 1 in answers)]
    if not codes:
        return column
    values = code_numbers(column)
    tally = Counter(
        {f"{number_text(code)} = {labels[code]}": int((values == code).sum()) for code in codes}
    )
    if not tally.total():
        return column
    reading = "; ".join([column.reading, *missing_remarks(tally)])
    is_blank = np.isin(values, codes)
    if isinstance(column, FactorColumn):
        stay = [place for place, code in enumerate(labels) if code not in codes]
        return replace(
            column,
            codes=np.where(is_blank | (column.codes < 0), -1, np.searchsorted(stay, column.codes)),
            levels=tuple(column.levels[place] for place in stay),
            numbers=tuple(code for code in labels if code not in codes),
            reading=reading,
        )
    return replace(
        column,
        values=np.where(is_blank, np.nan, values),
        value_labels={code: label for code, label in labels.items() if code not in codes},
        reading=reading,
    )
