"""A group's name with the words that join it to a sentence, alone or in a list."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from twicefit.reporting.document.text import series


@dataclass(frozen=True)
class GroupFrame:
    """A group as "{preposition} {before} {word} {after}"."""

    preposition: str
    word: str
    before: str = ""
    after: str = ""
    shared: tuple[str, str] | None = None
    """What `before` and `after` become around several groups, if those can share them."""
    alone: str = ""
    """What says where a result holds, if that needs no preposition."""

    @property
    def noun(self) -> str:
        return " ".join(filter(None, (self.before, self.word, self.after)))

    @property
    def where(self) -> str:
        return self.alone or f"{self.preposition} {self.noun}"


def together(frames: Sequence[GroupFrame]) -> str:
    """List groups, saying once the frame that they share: "the beef and soy diets"."""
    first = frames[0]
    # A later group may keep only the last word of the first one's frame.
    is_shared = all(
        replace(each, word=first.word, after=first.after, shared=first.shared) == first
        and each.shared
        and first.after.split()[-1:] == each.after.split()[-1:]
        for each in frames
    )
    if len(frames) > 1 and first.shared and is_shared:
        words = str(series(each.word for each in frames))
        return GroupFrame(first.preposition, words, *first.shared).noun
    return str(series(each.noun for each in frames))


def wherever(frames: Sequence[GroupFrame]) -> str:
    """Say that something holds in several groups."""
    if len({each.preposition for each in frames}) > 1 or any(each.alone for each in frames):
        return str(series(each.where for each in frames))
    return f"{frames[0].preposition} {together(frames)}"
