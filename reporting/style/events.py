"""How running text names the event of a yes/no outcome."""

import re
from dataclasses import dataclass

from . import units
from .groups import ADJECTIVE, DEGREE, has_kinds, is_number
from .nouns import PREPOSITIONS, is_a, is_clause, the

_DECISION = (
    "granted|approved|accepted|denied|refused|rejected|declined|present|absent|(posi|nega)tive"
)
_NOUN = (
    r"(an?|the|\w{2,}ing)( .*)?|.*\w{2}([st]ion|ment|[ae]n[cs]e|ity|ure|is|ia|ness|ease|ry|val|th)"
)
_NEGATION = r"(.* )?(no|not|never|without|non.*|.*n['’]t)( .*)?"


def reads_as_a_noun(label: str, name: str) -> bool:
    """Say whether a level's label can surely follow "the odds of". `name` is its variable's.

    >>> [reads_as_a_noun(each, "grade") for each in ("voting", "grade rise", "died", "no loss")]
    [True, True, False, False]
    """
    shares_a_word = not set(label.casefold().split()).isdisjoint(name.casefold().split())
    is_no_noun = is_clause(label) or is_a(f"{_NEGATION}|({PREPOSITIONS}) .*", label)
    return not is_no_noun and (shares_a_word or is_a(_NOUN, label))


def restates(label: str, name: str) -> bool:
    """Say whether a level that is no noun says again what its variable's name does.

    >>> restates("switched", "well switching"), restates("did not switch", "well switching")
    (True, False)
    """
    stems = [
        {word[:4] for word in re.findall(r"\w{4,}", each.casefold())} for each in (label, name)
    ]
    is_negated = any(is_a(_NEGATION, each) for each in (label, name))
    is_other = is_negated or has_kinds(name) or reads_as_a_noun(label, name)
    return bool(stems[0] & stems[1]) and not is_other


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
