"""How running text names the event of a yes/no outcome."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from . import units
from .meanings import ADJECTIVE, DEGREE, PERSON, PRESENT, has_kinds, is_number
from .nouns import PREPOSITIONS, indefinite, is_a, is_clause, is_plural, the

_DECISION = (
    "granted|approved|accepted|denied|refused|rejected|declined|present|absent|(posi|nega)tive"
)
_NOUN = (
    r"(an?|the|\w{2,}ing)( .*)?"
    r"|.*(\w{2}([st]ion|ment|[ae]n[cs]e|ity|[st]is|ia|ness|ease|[eu]ry|val)"
    r"|death|birth|failure|success|relapse|default|dropout)"
)
_NEGATION = r"(.* )?(no|not|never|without|non.*|.*n['’]t)( .*)?"
# A name that holds one of these need not mean what its other words do: "survival without relapse".
_TURNS_MEANING = {"no", "not", "non", "without", "free", "from", "of", "or", "vs", "vs.", "versus"}


@dataclass(frozen=True)
class Event:
    name: str
    """The event as a noun; or, with a `state`, the outcome."""
    state: str | None = None

    @property
    def noun(self) -> str:
        """Follow "the rate of": "death", "being employed", "the outcome “did not vote”"."""
        name, state = self.name, self.state
        if state is None:
            is_no_noun = is_clause(name) or name.startswith("whether ")
            return f"the outcome “{name.removeprefix('whether ')}”" if is_no_noun else the(name)
        if self._is_attribute:
            return f"being {state}"
        if is_a("yes|true", state) and not self._is_predicate:
            return f"the outcome “{name}”"
        return (
            f"{the(name)} being {self._value}" if self._is_predicate else f"the outcome “{state}”"
        )

    @property
    def complement(self) -> str:
        """Follow "the odds": "of death", "that leave was granted"."""
        is_said = self._is_predicate or (self.state is None and self.name.startswith("whether "))
        return f"that {self.occurred}" if is_said else f"of {self.noun}"

    @property
    def occurred(self) -> str:
        """Say that it happened: "death was observed", "leave was granted"."""
        if self._is_predicate:
            return f"{the(self.name)} {units.was(self.name)} {self._value}"
        if self.state is None and self.name.startswith("whether "):
            return self.name.removeprefix("whether ")
        if self.state is None and re.search("[=≠<>≤≥]", self.name):
            return f"the event ({self.name}) occurred"
        subject = f"the outcome “{self.state}”" if self._is_attribute else self.noun
        verb = "was" if re.match(r"\w+ing ", subject) else units.was(subject)  # "Switching wells".
        return f"{subject} {verb} observed"

    @property
    def _is_attribute(self) -> bool:
        return is_a(f"{ADJECTIVE}|(not )?(in|on|at) .+", self.state or "")

    @property
    def _is_predicate(self) -> bool:
        """Say whether the state is sure to follow "was", or means nothing without the outcome."""
        state = self.state or ""
        is_an_answer = self.name.startswith("“") and is_a("yes|true", state)
        is_mute = is_number(state) or is_a("no|false|other|.", state)
        return is_an_answer or is_mute or is_a(f"{_DECISION}|{DEGREE}", state)

    @property
    def _value(self) -> str:
        state = self.state or ""
        return state if is_number(state) or is_a(f"{_DECISION}|{DEGREE}", state) else f"“{state}”"


def labelled_event(name: str, label: str, *, is_named: bool, is_yes: bool) -> Event:
    """Choose between an outcome's name and its event's label. `is_yes` is of the event's code.

    >>> labelled_event("well switching", "switched", is_named=True, is_yes=True)
    Event(name='well switching', state=None)
    >>> labelled_event("grade change", "grade increase", is_named=True, is_yes=False)
    Event(name='grade increase', state=None)
    """
    words = name.casefold().split()
    passive = re.fullmatch("(who|that) (were|are) (?!not)(.+)", label)
    if passive and not is_plural(passive[3]):
        return Event(f"being {passive[3]}")
    label = re.sub("^(who|that) ((were|are) )?", "", label)
    if (member := units.singular(label)) != label and is_a(f"(non)?({PERSON})", member):
        return Event(f"being {indefinite(member)}")
    if _reads_as_a_noun(label, words):
        is_fuller = label.casefold() in words and _TURNS_MEANING.isdisjoint(words)
        return Event(name if is_fuller and not has_kinds(name) else label)
    agrees = (is_named and label.casefold() in PRESENT) or (is_yes and _restates(label, name))
    return Event(name, None if agrees and not has_kinds(name) else label)


def _reads_as_a_noun(label: str, words_of_name: Sequence[str]) -> bool:
    """Say whether a level's label is sure to follow "the odds of"."""
    is_gerund = is_a(r"\w{2,}ing .+", label)
    is_no_noun = is_a(f"{_NEGATION}|({PREPOSITIONS}) .*|.*[^e]ed|.*\\d", label) or is_clause(label)
    shares_a_word = any(word in words_of_name for word in label.casefold().split())
    return is_gerund or (not is_no_noun and (shares_a_word or is_a(_NOUN, label)))


def _restates(label: str, name: str) -> bool:
    ours, theirs = ({w[:4] for w in re.findall(r"\w{4,}", e.casefold())} for e in (label, name))
    return bool(ours & theirs) and not any(is_a(_NEGATION, each) for each in (label, name))
