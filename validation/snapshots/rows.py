"""Find the fresh row that stands for each row of a stored list."""

from typing import Any, NamedTuple

from twicefit.validation.json_paths import row_names

from .closeness import is_number

_VERDICTS = ("change",)
"""Texts that judge a row's numbers, and so do not say what it is about."""


class Pair(NamedTuple):
    name: str
    stored: Any
    fresh: Any


def paired_by_name(old: list[Any], new: list[Any]) -> list[Pair]:
    """Pair two lists of one length, by position where their names are not the same."""
    names = row_names(old)
    # Rounding can reorder rows that are ranked by equal values.
    by_name = dict(zip(row_names(new), new, strict=True))
    partners = [by_name[name] for name in names] if by_name.keys() == set(names) else new
    return list(map(Pair, names, old, partners))


def have_subjects(rows: list[Any]) -> bool:
    return all(map(_subject, rows))


def paired_by_subject(old: list[Any], new: list[Any]) -> list[Pair]:
    """Pair each stored row with the fresh one that is about the same thing, or else with None."""
    fresh_names, pairs = row_names(new), []
    left = {at: _subject(row) for at, row in enumerate(new)}
    for name, row in zip(row_names(old), old, strict=True):
        wanted = _subject(row).items()
        position = next((at for at, each in left.items() if wanted <= each.items()), None)
        if position is None:
            pairs.append(Pair(name, row, None))
        else:
            del left[position]
            pairs.append(Pair(fresh_names[position], row, new[position]))
    return pairs


def _subject(row: Any) -> dict[str, str]:
    """Return what a row is about: its texts, and the increment for which a change is quoted."""
    if not isinstance(row, dict):
        return {}
    subject = {key: v for key, v in row.items() if isinstance(v, str) and key not in _VERDICTS}
    if is_number(row.get("increment")):
        subject["increment"] = f"{row['increment']:.3g}"
    return subject
