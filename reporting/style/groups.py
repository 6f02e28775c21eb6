"""How running text names a group: "for married men", "in the control group", "for Diet 2".

A label is set whole into a frame that its form calls for, and only the frame's own words are ever
inflected or shared. A word that the lists here lack gets a plainer frame, and never a wrong one.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from twicefit.reporting.document.species import SPECIES

from . import apa, units
from .classifiers import CLASSIFIERS, NUMBERED, TAG, classified, modifier, preposition_for
from .frames import GroupFrame
from .known_units import is_unit
from .levels import PROPER_WORD
from .meanings import (
    ABSENT,
    ADJECTIVE,
    DEGREE,
    FOLLOWS_A_NOUN,
    OF_PLACE,
    ORIGIN,
    PARTICIPLE,
    PEOPLE,
    PERSON,
    PRESENT,
    TREATED,
    had_or_not,
    is_number,
    names_a_possession,
    names_its_group,
    own_word,
    share_a_preposition,
)
from .nouns import (
    PREPOSITIONS,
    as_a_possession,
    counted_things,
    has_determiner,
    head,
    indefinite,
    is_a,
    is_clause,
    is_plural,
    plural,
    the,
)

_OPPOSITES = {"male": "female", "female": "male"}
_OPPOSITES |= {word: f"un{word}" for word in ("married", "treated", "insured", "exposed")}
_PEOPLE = {"man": "men", "woman": "women", "boy": "boys", "girl": "girls"}
_PEOPLE |= {"smoker": "smokers", "nonsmoker": "nonsmokers"}
_NO_BEINGS = (
    "cases|people|observations|rows|records|measurements|readings|visits|occasions|trials|sessions"
    "|responses|assessments|evaluations|examinations|interviews|judgments|ratings|scores|weighings"
    "|.*-(years|months|weeks|days)"
)
_AGES = r"((under|over) )?\d+(( ?[–-] ?| to )\d+|\+)?( years)?( (or|and) \w+)?"
_AS_PARTICIPLE = {"has": "having", "is": "being", "owns": "owning", "lives": "living"}
_AS_PARTICIPLE |= {"uses": "using", "works": "working"}
# Unlike "standing water" and "working memory", these cannot be things that one has.
_DOING = (
    "(attending|owning|paying|playing|receiving|speaking|taking|using|wearing) .+"
    r"|\w{2,}ing (regularly|daily|weekly|alcohol|overtime|outdoors|nights)"
)
_NOUN_OR_PARTICIPLE = r"cast|cut|hit|left|put|read|run|set|shed|shot|split|spread|[a-z]{3,}ing"
_MOST_WORDS_AGAIN = 3
_OCCASION = (
    r"baseline|(pre|post)-?(test|treatment|intervention)|(\d+-\w+ )?follow-up|intake|admission"
    r"|discharge|(day|week|month|year) \d+"
)
_TIME = "(assessment |measurement |test )?(time|time ?point|occasion)|time of (assessment|testing)"
_MEASURE = "amount|concentration|dose|level|rate|size|speed|temperature"
_PLACE = "city|continent|country|county|lake|month|province|season|state|town"
_PLACE_WITH_THE = r"United .+|U\.?[SK]\.?(A\.?)?|.+ Republic|Americas|Netherlands|Philippines"


@dataclass(frozen=True, kw_only=True)
class Grouping:
    """A variable that divides the cases, in the words that a report shows."""

    name: str
    levels: Sequence[str]
    cases: str
    unit: str | None = None
    is_factor: bool = True
    is_repeated: bool = False

    @property
    def is_graded(self) -> bool:
        """Say whether the levels are degrees of the variable, as in "low anxiety"."""
        return self._all(DEGREE) and not has_determiner(self.name) and self._ends_in_head

    @property
    def is_tagged(self) -> bool:
        """Say whether the levels are mere tags, as in "Diet 2", and not amounts."""
        if self.unit or counted_things(self.name) or has_determiner(self.name):
            return False
        is_series = list(self.levels) == [str(i + 1) for i in range(len(self.levels))]
        is_numbered = (is_series or is_a(NUMBERED, self._head)) and self._all(r"\d\d?")
        # "B" and "W" are more likely initials than names.
        are_letters = self._all(r"[a-z]\d+|[ivx]+") or (self._all("[a-z]") and self._any("a"))
        return self.is_factor and (is_numbered or are_letters)

    @property
    def is_indicator(self) -> bool:
        return len(self.levels) == 2 and names_its_group(self.name)

    @property
    def is_yes_or_no(self) -> bool:
        """Say whether the variable names one of two groups, or what that group has."""
        return all(
            self._with_or_without(each, self.cases) not in (None, self._equal_to(each, self.cases))
            for each in self.levels
        )

    def frame(self, level: str, *, again: bool = False) -> GroupFrame:
        """With `again`, another of the groups has just been named."""
        cases = "those" if again else self.cases
        return (
            self._with_or_without(level, cases)
            or self._as_a_value(level, cases)
            or self._as_an_occasion(level)
            or self._as_a_phrase(level, cases)
            or self._as_an_adjective(level, again)
            or self._as_a_name(level)
        )

    @property
    def _head(self) -> str:
        return head(self.name)

    @property
    def _kind(self) -> str:
        """What one level is, where the variable's name does not say."""
        if not self.is_repeated:
            return "group"
        return "time point" if is_a(_TIME, self.name) else "condition"

    @property
    def _ends_in_head(self) -> bool:
        return self.name.casefold().endswith(self._head)

    @property
    def _are_proper_places(self) -> bool:
        """Regions such as "Europe" need no noun, unlike "South" and "Atlantic"."""
        is_relative = self._any(r"(north|south|east|west|mid).*(?<!a)|central|atlantic|pacific")
        return all(each[:1].isupper() for each in self.levels) and not is_relative

    @property
    def _are_kinds_of_cases(self) -> bool:
        """Say whether the levels go before the cases: "European cars", "public schools"."""
        if is_a("(national )?origin|nationality", self.name):
            return self._all(f"(non-)?({PROPER_WORD.pattern}|european|foreign|domestic)")
        kind = re.fullmatch("(?:type|kind) of (.+)|(.+) type", self.name)
        is_theirs = kind and plural(kind[1] or kind[2]) == self.cases
        return bool(is_theirs) and self._all(rf"{ADJECTIVE}|\w+-collar|\w{{3,}}(ional|ial|ic|ive)")

    def _all(self, pattern: str) -> bool:
        return all(is_a(pattern, each) for each in self.levels)

    def _any(self, pattern: str) -> bool:
        return any(is_a(pattern, each) for each in self.levels)

    def _equal_to(self, level: str, cases: str) -> GroupFrame:
        """The frame that is right for any value."""
        if level.startswith(("<", ">", "≤", "≥")):
            return GroupFrame("for", f"{cases} with {self.name} {level}")
        # The name of such a variable is often no noun: "whose weaned was no".
        if self._all("[01]") or self._all("[12]") or self._any("yes|no|true|false"):
            return GroupFrame("for", f"{cases} coded {as_a_code(level)} on {the(self.name)}")
        return GroupFrame("for", f"{cases} {whose(self.name)} {level}")

    def _with_or_without(self, level: str, cases: str) -> GroupFrame | None:
        """Yes and no, or "degree" and "no degree"."""
        shown = {each.casefold() for each in self.levels}
        name, is_present = _what_is_had(self.name), level.casefold() in PRESENT
        if thing := had_or_not(self.levels):
            name, is_present = thing, level.startswith("with ")
        elif pair := [e for e in self.levels if shown == {e.casefold(), f"no {e.casefold()}"}]:
            # Those in a condition need not have what it is named for.
            if self._head in CLASSIFIERS:
                return None
            name, is_present = pair[0], level == pair[0]
        elif not any(shown == set(pair) for pair in zip(PRESENT, ABSENT, strict=True)):
            return None
        elif names_its_group(name):
            return self._namesake(own_word(name), is_present, again=cases == "those")
        elif doing := _after_the_cases(name):
            if cases == "those" and not is_present and len(doing.split()) > _MOST_WORDS_AGAIN:
                return GroupFrame("for", f"other {self.cases}")
            return GroupFrame("for", f"{cases} {'' if is_present else 'not '}{doing}")
        elif is_number(level) or not names_a_possession(name, is_yes_or_no=True):
            return self._equal_to(level, cases)
        elif name.startswith("having "):
            name = name.removeprefix("having ")
        thing, pronoun = as_a_possession(name)
        phrase = f"{'with' if is_present else 'without'} {pronoun if cases == 'those' else thing}"
        # An activity is not had, and need not be the cases' own: "smoking during pregnancy".
        is_activity = is_a(rf"\w+ing( ({PREPOSITIONS}|an?|the) .+)?", name)
        return GroupFrame("for", f"{cases} {phrase}", alone=phrase if is_activity else "")

    def _namesake(self, name: str, is_present: bool, *, again: bool) -> GroupFrame:
        """The rest are "other" only beside the group that the variable names."""
        word = name.lower()
        if is_a(ORIGIN, word):
            return self._described(word.title() if is_present else f"non-{word.title()}")
        is_known = is_a(f"(non)?({PERSON})", word)
        if not is_known and not is_a("being an? .+", self.name):
            if is_present or again or word in _OPPOSITES:
                return self._described(word if is_present else _OPPOSITES.get(word, "other"))
            return self._not(word)
        if is_present:
            return GroupFrame("for", plural(name))
        if is_known and " " not in word:
            return GroupFrame("for", f"{word[3:]}s" if word.startswith("non") else f"non{word}s")
        return GroupFrame("for", f"other {self.cases}") if again else self._not(plural(name))

    def _not(self, what: str) -> GroupFrame:
        are_things = not is_a(f"{PEOPLE}|({PERSON})s", head(self.cases))
        return GroupFrame("for", f"{self.cases} {'that' if are_things else 'who'} were not {what}")

    def _as_a_value(self, level: str, cases: str) -> GroupFrame | None:
        """Tags, numbers and amounts."""
        if self.is_tagged and len(self.name) > 2:  # "G a" is no name.
            noun = self._head if is_a(NUMBERED, self._head) else self.name
            noun = apa.title_case(noun)
            takes_s = noun.lower().endswith(self._head) and is_a("[a-z ]+([^fhsxyz]|[aeo]y)", noun)
            return GroupFrame(
                preposition_for(self._head),
                level,
                noun,
                shared=(f"{noun}s", "") if takes_s else None,
            )
        is_age = is_a("age", self._head) or self.name.startswith("age ")
        if is_age and self._all(_AGES) and not all(map(is_number, self.levels)):
            return GroupFrame("for", f"{cases} aged {level}")
        if self._all(r"[\d.,–-]+( ?(%|°[CF]?)| \S+)") and all(map(is_unit, self.levels)):
            return GroupFrame("for", f"{cases} aged {level}") if is_age else GroupFrame("at", level)
        if not all(map(is_number, self.levels)):
            are_mute = self.is_tagged or self._all(r".|[<>=≤≥ ]*[\d.]+\+?") or self._any("yes|no")
            return self._equal_to(level, cases) if are_mute else None
        if self._all(r"(1[5-9]|2[01])\d\d") and self._head == "year":
            return GroupFrame("in", level)
        return self._measured(level, cases)

    def _measured(self, level: str, cases: str) -> GroupFrame:
        if things := counted_things(self.name, self.unit):
            many = units.amount(level, things)
            if things != self.name and self._all(r"\d"):  # Numerals are for amounts of time.
                many = ("no" if level == "0" else apa.spelled(int(level))) + many[1:]
            return GroupFrame("for", f"{cases} with {many}")
        if not self.unit:
            is_said = is_a("age|dose|time", self.name)
            return (
                GroupFrame("at", f"{self.name} {level}")
                if is_said
                else self._equal_to(level, cases)
            )
        size = units.amount(level, self.unit)
        if self.name.startswith(("amount of ", "quantity of ", "dose of ")):
            stuff = self.name.partition(" of ")[2]
            return GroupFrame("with", size if cases == "those" else f"{size} of {stuff}")
        if cases == "those":
            return GroupFrame("at", f"one of {size}", alone=f"at {size}")
        return GroupFrame("at", f"{indefinite(self.name)} of {size}")

    def _as_an_occasion(self, level: str) -> GroupFrame | None:
        if self._all("pre|post"):
            return classified(f"“{level}”", "time point")
        if not self._all(_OCCASION) or self._all(r"\S+ \d+"):
            return None
        if is_a(r"\S+ \d+", level):
            return GroupFrame("at", apa.capitalized(level))
        return GroupFrame("at", level, "the" if is_a(r"\d+-.+", level) else "")

    def _as_a_phrase(self, level: str, cases: str) -> GroupFrame | None:
        """A label that says by its own form how it joins a sentence."""
        if SPECIES.fullmatch(level):
            return GroupFrame("for", level)
        if self._all("before|during|after"):
            return classified(f"“{level}”", "period")
        if self._all(f"in ({DEGREE}) (health|condition|repair|pain)"):  # A state is no place.
            return GroupFrame("for", f"{cases} {level}")
        preposition, _, rest = level.partition(" ")
        if preposition in OF_PLACE and share_a_preposition(self.levels):
            return GroupFrame(preposition, rest)
        if self._all("morning|afternoon|evening|night"):
            return GroupFrame("at", level) if level == "night" else GroupFrame("in", f"the {level}")
        if self._all("(mon|tues|wednes|thurs|fri|satur|sun)day"):
            return GroupFrame("on", level)
        if self._all("(before|during|after) .+"):
            return GroupFrame("in", f"the period {level}", alone=level)
        if re.match("(who|whose|that|which) ", level):
            return GroupFrame("for", f"{cases} {level}")
        if self._follows_cases(level) and all(map(self._stands_alone, self.levels)):
            if is_a(PREPOSITIONS, preposition) and head(rest) == head(self.cases):  # On cold days.
                return GroupFrame(preposition, rest)
            alone = level if self._all("(before|during|after|at|in|on) .+") else ""
            return GroupFrame("for", f"{cases} {level}", alone=alone)
        if self._all("|".join(_PEOPLE)):
            return GroupFrame("for", _PEOPLE[level.lower()])
        if is_a("(the|an?|those) .+", level):
            return GroupFrame(
                "in" if is_a(f"{_PLACE}|year", self._head) else preposition_for(head(level)), level
            )
        if self._names_members(level):
            return GroupFrame("on" if is_a(".*days|weekends", head(level)) else "for", level)
        return None

    def _follows_cases(self, level: str) -> bool:
        is_denial = is_a(f"not {PARTICIPLE}", level) and self._any(f"{level[4:]} .+")
        is_treatment = self._all(f"(not )?({TREATED}) .+")
        # "Cut in June" says when the cases were cut, though "cut in pay" is a thing.
        is_dated = is_a(f"{_PLACE}|date|day|site|time|year", self._head) and self._all(
            f"({_NOUN_OR_PARTICIPLE}) ({PREPOSITIONS}) .+"
        )
        return is_denial or is_treatment or is_dated or bool(re.fullmatch(FOLLOWS_A_NOUN, level))

    def _stands_alone(self, level: str) -> bool:
        is_a_phrase = is_a(f"{FOLLOWS_A_NOUN}|(the|an?|those) .+", level)
        return is_a_phrase or self._follows_cases(level) or self._names_members(level)

    def _names_members(self, level: str) -> bool:
        """Say whether a level is a plural noun, and no name that ends in s, such as "Texas"."""

        def is_many(each: str) -> bool:
            opens_with_cases = each.startswith(f"{self.cases} ")
            return is_plural(each) or opens_with_cases or head(each) == head(self.cases)

        if all(map(is_many, self.levels)):
            return True
        is_a_phrase = level == "controls" or (is_a(r"\D.* .+", level) and head(level) in level)
        has_own_noun = self._head in CLASSIFIERS and self._head != "group"
        return is_many(level) and is_a_phrase and not (has_own_noun or level.startswith("no "))

    def _as_an_adjective(self, level: str, again: bool) -> GroupFrame | None:
        if self.is_graded and self._any("mild|severe") and not self._any("none|normal"):
            return GroupFrame("for", f"{'those' if again else self.cases} with {level} {self.name}")
        if self.is_graded and is_a(_MEASURE, self._head) and not is_a("none", level):
            preposition = {"size": "for", "amount": "with"}.get(self._head, "at")
            return self._degree_of(preposition, level, again)
        if self.is_graded and self._head in CLASSIFIERS and self._head != "group":
            return self._degree_of(CLASSIFIERS[self._head][0], level, again)
        if self.is_graded:
            degree = "no" if is_a("none", level) else level
            name = self.name.removesuffix(" group")
            if " " not in f"{degree}{name}":
                return classified(degree if name == "group" else f"{degree}-{name}", self._kind)
            noun = f"{name} {self._kind}"
            return GroupFrame("in", degree, "the", noun, shared=("the", f"{noun}s"))
        if self._all(DEGREE) and not self._any("none"):
            if self._head == "level":
                return GroupFrame("at", f"the {level} {'level' if again else self.name}")
            return GroupFrame(
                "at", f"the {level} level" + ("" if again else f" of {the(self.name)}")
            )
        # In "defendant race", the adjective is not the cases' own.
        is_their_own = is_a(r"\S+|\S+ (status|treatment)", self.name) or self.is_indicator
        are_known = self._all(f"(?!public|private)(non-?)?({ADJECTIVE}|{ORIGIN})|other")
        if is_their_own and are_known:
            return self._described(level)
        if self._are_kinds_of_cases:
            return self._described(level)
        word = level.removeprefix("not ")
        if (
            is_their_own
            and set(self.levels) == {word, f"not {word}"}
            and is_a(r"\w{3,}[^e]ed", word)
        ):
            return self._described(word if level == word else _OPPOSITES.get(word, f"non{word}"))
        return None

    def _degree_of(self, preposition: str, level: str, again: bool) -> GroupFrame:
        """First "at the low noise level", and then "at the high level"."""
        noun = self._head if again else self.name
        return GroupFrame(preposition, level, "the", noun, shared=("the", plural(noun)))

    def _described(self, adjective: str) -> GroupFrame:
        if not is_a(_NO_BEINGS, self.cases):
            return GroupFrame("for", adjective, after=self.cases, shared=("", self.cases))
        if adjective in ("male", "female"):
            return GroupFrame("for", f"{adjective}s")
        return classified(adjective, self._kind)

    def _as_a_name(self, level: str) -> GroupFrame:
        words = level.casefold().split() or [""]
        if self._all(rf"{re.escape(words[0])} (\d+|[a-z]|[ivx]+)") or is_a(TAG, level):
            return GroupFrame(preposition_for(words[0]), level)
        if len(words) > 1 and words[-1] in CLASSIFIERS and words[0] != "no":
            return GroupFrame(CLASSIFIERS[words[-1]][0], f"the {level}")
        is_place = is_a(_PLACE, self._head) or (self._head == "region" and self._are_proper_places)
        if is_place and not self._any(rf"other|.*\d.*|city|state|{FOLLOWS_A_NOUN}"):
            return GroupFrame("in", level, "the" if re.fullmatch(_PLACE_WITH_THE, level) else "")
        is_said = any(self._head in each.casefold() for each in self.levels)
        if is_a(r"\w+ type", self.name) and self._all(r"[\w-]+") and not self._all(r"\d.*"):
            shared = ("the", f"{self.name}s")
            return GroupFrame("for", modifier(level, self.levels), "the", self.name, shared=shared)
        has_own_noun = self._head in CLASSIFIERS and not is_said
        frame = classified(modifier(level, self.levels), self._head if has_own_noun else self._kind)
        is_beside_members = any(map(self._names_members, self.levels))
        return replace(frame, preposition="for") if is_beside_members else frame


def as_a_code(level: str) -> str:
    """Quote a level that stands beside its variable's name, unless it is a number or a letter."""
    return level if re.fullmatch(r"[A-Z]|[−$€£]?[\d.,]+%?", level) else f"“{level}”"


def whose(name: str) -> str:
    """Lead from the cases to their value: "whose genotype was"."""
    if is_a("(the|an?|their|his|her|its) .+", name):
        return f"for which {name} {units.was(name)}"
    return f"whose {name} {units.was(name)}"


def _what_is_had(name: str) -> str:
    """Set aside the words that only make a variable of a yes: "insurance status"."""
    if found := re.fullmatch(
        r"(?:presence of|(?:location|residence)(?= (?:in|on|near) )) (.+)", name
    ):
        return found[1]
    verb, _, rest = name.partition(" ")
    if verb in _AS_PARTICIPLE and rest:
        return f"{_AS_PARTICIPLE[verb]} {rest}"
    is_had = is_a(rf"({PERSON}|minority|\w+(ance|ship|ation|ility|ancy|ment)) status", name)
    return name.removesuffix(" status") if is_had else name


def _after_the_cases(name: str) -> str | None:
    """Return a yes/no variable's name as it can follow the cases: "living alone", "on a diet"."""
    if is_a(FOLLOWS_A_NOUN, phrase := name.removeprefix("being ")):
        return None if is_a("(not|who|whose|that|which|without) .*", phrase) else phrase
    if name.startswith("having "):
        rest = name.removeprefix("having ")
        return name if is_clause(rest) or rest.startswith("been ") else None
    return name if is_a(rf"being .+|\w+ing (an?|the) .+|{_DOING}", name) else None
