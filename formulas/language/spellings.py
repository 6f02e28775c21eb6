"""Finding a column whose name was typed in another case, or with another kind of space."""

from collections.abc import Collection, Iterator


def column_meant(name: str, columns: Collection[str]) -> str | None:
    """Return the column of this name, or else the only one that differs just in case or spaces.

    >>> column_meant("Hours slept", ["hours\\xa0slept"]), column_meant("ab", ["Ab", "AB"])
    ('hours\\xa0slept', None)
    """
    if name in columns:
        return name
    wanted = _folded(name).split()
    found = [column for column in columns if _folded(column).split() == wanted]
    return found[0] if len(found) == 1 else None


def respellings(text: str, columns: Collection[str]) -> Iterator[str]:
    """Yield the stretches of `text` that spell a name of several words in such another way."""
    folded = _folded(text)
    for column in columns:
        if len(column.split()) > 1:
            wanted, start = _folded(column), -1
            while (start := folded.find(wanted, start + 1)) >= 0:
                if (typed := text[start : start + len(wanted)]) not in columns:
                    yield typed


def _folded(text: str) -> str:
    """Fold character by character, so that positions stay as they were."""
    return "".join(" " if each.isspace() else each.lower()[0] for each in text)
