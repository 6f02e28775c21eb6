"""The errors that users see. Each message names the cause, then the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches


class TwicefitError(Exception):
    """Anything that twicefit raises on purpose."""


class InputError(TwicefitError, ValueError):
    """The input cannot be used as given; the command exits with status 2."""


class DataError(InputError):
    """The data cannot be read, or cannot be read in only one way."""


class FormulaError(InputError):
    """A formula or hypothesis is malformed, or does not fit the data's columns."""


class ModelError(InputError):
    """The model cannot be estimated, or cannot answer what was asked of it."""


class OutputError(InputError):
    """A report cannot be written where or how it was asked for."""


class CrossCheckError(TwicefitError):
    """The two engines disagree by more than rounding explains; the command exits with status 1."""


class WrongFitWarning(UserWarning):
    """A statsmodels fit that was handed in for checking has wrong numbers."""


def nearest(name: str, choices: Iterable[str], *, kind: str = "choices") -> str:
    """Return the remedy for a mistyped name: the closest choice, or else a list of the choices.

    >>> nearest("Dosage", ["dose", "age"])
    "Did you mean 'dose'?"
    >>> nearest("zzz", ["dose", "age"], kind="columns")
    "The columns are 'dose' and 'age'."
    """
    known = list(choices)
    folded = {choice.casefold(): choice for choice in known}
    close = get_close_matches(name.casefold(), folded, n=1, cutoff=0.6)
    if close:
        return f"Did you mean {folded[close[0]]!r}?"
    if not known:
        return f"There are no {kind}."
    return f"The {kind} are {some(map(repr, known), most=12)}."


def some(items: Iterable[object], *, most: int = 5) -> str:
    """List a few items for a message.

    >>> some(range(1, 9), most=3)
    '1, 2, 3 and 5 more'
    """
    listed = list(items)
    words = [str(item) for item in listed[:most]]
    if len(listed) > most:
        words.append(f"{len(listed) - most:,} more")
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} and {words[-1]}"
