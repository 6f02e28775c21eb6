"""Letters that sum up many pairwise comparisons beside the means, as APA's tables do."""

from collections.abc import Hashable, Iterable, Sequence
from string import ascii_lowercase
from typing import TypeVar

_Group = TypeVar("_Group", bound=Hashable)
_MOST_LETTERS = 10


def shared_letters(
    groups: Sequence[_Group], differing: Iterable[tuple[_Group, _Group]]
) -> dict[_Group, str]:
    """Give two groups a letter in common unless they differ; none if that takes too many.

    Each difference splits the sets that hold both groups, and a set within another is dropped.

    >>> shared_letters([1, 2, 3], [(1, 3)])
    {1: 'a', 2: 'ab', 3: 'b'}
    """
    sets = {frozenset(groups)}
    for one, other in differing:
        split = {each for each in sets if one in each and other in each}
        sets = (sets - split) | {each - {group} for each in split for group in (one, other)}
        sets = {each for each in sets if not any(each < rival for rival in sets)}
    if len(sets) > _MOST_LETTERS:
        return {}
    ordered = sorted(sets, key=lambda each: sorted(map(groups.index, each)))
    named = list(zip(ascii_lowercase, ordered, strict=False))
    return {group: "".join(letter for letter, each in named if group in each) for group in groups}
