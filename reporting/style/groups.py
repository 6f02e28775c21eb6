"""How running text names a group: "for married men", "in the control condition", "for Diet 2"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from twicefit.reporting.document.text import series

from . import apa, units

PRESENT, ABSENT = ("1", "yes", "true", "present"), ("0", "no", "false", "absent")

PROPER_WORD = re.compile(r"\w+(ish|ese|ican|ian|anic)|French|German|Dutch|Black|White")

_SEXES = {"m": "male", "f": "female"}
_OPPOSITES = {"male": "female", "female": "male"}
_OPPOSITES |= {word: f"un{word}" for word in ("married", "treated", "insured", "exposed")}
_DEGREE = "(very )?(low|high|good|poor)|medium|moderate|small|large|fair|mild|severe|normal|none"
_QUALITY = (
    "male|female|urban|suburban|rural|young|younger|old|older|single|married|unmarried|divorced"
    "|widowed|separated|employed|unemployed|retired|treated|untreated|insured|uninsured|exposed"
    "|unexposed|infected|healthy|obese|pregnant|foreign|domestic|adult|juvenile|nonwhite"
    "|private|public"
)
_ORIGIN = "black|white|hispanic|asian|caucasian|(african|asian|native) american"
_PERSON = "smoker|drinker|citizen|student|immigrant|veteran|athlete|vegetarian|resident|.*member"
_ORDINARY = (
    "yes|no|other|control|treatment|placebo|experimental|intervention|standard|baseline|before|after"
    "|m[ae]n|wom[ae]n|boys?|girls?|new|manual|automatic|left|right|middle|short|long"
    "|spring|summer|autumn|fall|winter|red|blue|green|yellow|brown|nonsmokers?|smokers?"
)
_THING_ONE_HAS = (
    r".*\w{3}(ship|[st]ion|ment|ance|ence|ity|ism|itis|osis|emia|ness|ease|ancy|ency)"
    r"|.+ \w*(ing|age|ure|ory|law|use|access)|diabetes|asthma|cancer"
)
_HAS_KINDS = (
    "affiliation|arm|cohort|condition|department|ethnicity|institution|location|nationality"
    "|occupation|orientation|party|position|profession|region|residence|sector|session|version"
)
"""Every case has one of these, so a 0 is another kind, and not the lack of it."""
_COUNTABLE = (
    "antibiotic|ban|basement|card|child|degree|diagnosis|disability|driveway|fireplace|garage|grant"
    "|history|job|law|license|loan|mortgage|partner|plan|policy|pool|record|room|zone"
)
_NO_BEINGS = (
    "cases|people|observations|rows|records|measurements|readings|visits|occasions|trials|sessions"
    "|responses|.*-(years|months|weeks|days)"
)
_MEASURE = "amount|concentration|dose|level|rate|size|speed|temperature"
_NO_THING = (
    "(is|was|has|had|whether|any|ever|“).*|status"
    "|.*(ed|(ing|al|ment|ce|ion) status|sex|gender|group|condition|type|level)"
)
_PLACE = "city|continent|country|county|month|province|season|state|town|year"
_SETTING = (
    "arm|area|block|category|class|cohort|condition|department|district|experiment|grade|group"
    "|industry|period|phase|program|region|school|sector|session|stage|trial|wave|week|zone"
)
_HOLDS_NO_NAMES = (
    "activity|arm|category|class|condition|diet|education|feed|group|level|material|method|phase"
    "|colou?r|habitat|job|occupation|organ|position|sector|shape|size|source|stage|status|task"
    "|treatment|type"
)
_KIND = (
    "brand|breed|cultivar|diet|drug|fertilizer|format|genotype|method|model|site|species|strain|supplement"
    "|therapy|treatment|type|variety|version"
)


def in_running_text(level: str, levels: Sequence[str], name: str) -> str:
    """Write a level of the data as a word: "M" as "male", "Beef" as "beef", but not "Adelie"."""
    head = _head(name)
    if sorted(levels) == ["0", "1"]:
        return _meaning(level, name)
    if _is("sex|gender", head) and all(_is("m|f", each) for each in levels):
        return _SEXES[level.lower()]
    if _is("race|ethnicity", head) and _is(_ORIGIN, level):
        return level.title()
    is_ordinary = all(_is(f"{_DEGREE}|{_QUALITY}|{_ORDINARY}", each) for each in levels)
    is_had_or_not = len(levels) == 2 and any(
        f"no {a}".lower() == b.lower() for a in levels for b in levels
    )
    if is_had_or_not and not PROPER_WORD.search(level) and level[1:].islower():
        return level.lower()
    if is_ordinary or level in ("Control", "Placebo", "Other", "None"):
        return level.lower()
    if re.fullmatch(r"[a-z]{3,}([._][a-z]{2,})+", level):
        return re.sub("[._]", " ", level)
    are_words = all(re.fullmatch(r"[A-Z][a-z]{2,}([ -][a-z]+)*", each) for each in levels)
    is_name = any(PROPER_WORD.fullmatch(each) for each in levels)
    return level.lower() if are_words and not is_name and _is(_HOLDS_NO_NAMES, head) else level


def _meaning(code: str, name: str) -> str:
    """Say what a 0 or 1 stands for, where the variable's name tells."""
    if _is("male|female", name):
        return name.lower() if code == "1" else _OPPOSITES[name.lower()]
    if _is(_HAS_KINDS, _head(name)):
        return code
    is_thing = _is(_THING_ONE_HAS, name) or (" " in name and not _is(_NO_THING, name))
    if is_thing or _is(f"{_QUALITY}|{_ORIGIN}|{_PERSON}", name):
        return "yes" if code == "1" else "no"
    return code


def together(*groups: str) -> str:
    """List groups, saying once the words that they share.

    >>> together("male students", "female students"), together("the beef diet", "the soy diet")
    ('male and female students', 'the beef and soy diets')
    >>> together("Diet 1", "Diet 2", "Diet 4")
    'Diets 1, 2, and 4'
    >>> together("a dose of 1 mg", "2 mg")
    'doses of 1 and 2 mg'
    """
    if len(groups) > 1 and (sized := re.fullmatch(r"an? (.+) of (\S*\d.*)", groups[0])):
        return f"{units.plural(sized[1])} of {together(sized[2], *groups[1:])}"
    words = [each.split() for each in groups]
    shortest = min(map(len, words))
    if len(groups) == 1 or shortest < 2:
        return str(series(groups))
    shared = 0
    while shared < shortest and len({each[-1 - shared] for each in words}) == 1:
        shared += 1
    ending = words[0][len(words[0]) - shared :]
    if all(each[0] == "the" for each in words) and 0 < shared < shortest - 1:
        own = series(" ".join(each[1:-shared]) for each in words)
        return " ".join(["the", str(own), *ending[:-1], units.plural(ending[-1])])
    if shared == 1 and all(len(each) == 2 and each[0] != "the" for each in words):
        return f"{series(each[0] for each in words)} {ending[0]}"
    if (
        len(stems := {" ".join(each[:-1]) for each in words}) == 1
        and (stem := stems.pop()).istitle()
    ):
        return f"{units.plural(stem)} {series(each[-1] for each in words)}"
    return str(series(groups))


def is_number(text: str) -> bool:
    return bool(re.fullmatch(rf"[-{apa.MINUS}]?[\d.]+", text))


@dataclass(frozen=True, kw_only=True)
class Grouping:
    """A variable that divides the cases, in the words that a report shows."""

    name: str
    levels: Sequence[str]
    cases: str
    unit: str | None = None
    is_factor: bool = True

    @property
    def is_graded(self) -> bool:
        """Say whether the levels are degrees of the variable, as in "low anxiety"."""
        return self._all(_DEGREE) and self.name[0] != "“"

    @property
    def is_tagged(self) -> bool:
        """Say whether the levels are mere tags, as in "Diet 2", and not amounts."""
        is_series = list(self.levels) == [str(i + 1) for i in range(len(self.levels))]
        is_numbered = (is_series or _is(f"{_SETTING}|{_KIND}", self._head)) and self._all(r"\d\d?")
        if self.unit or self.name.startswith(("number of ", "“")):
            return False
        are_letters = all(re.fullmatch(r"[A-Za-z]\d*|[IVX]+", each) for each in self.levels)
        return self.is_factor and (is_numbered or are_letters)

    @property
    def is_indicator(self) -> bool:
        return len(self.levels) == 2 and _is(f"{_QUALITY}|{_ORIGIN}|{_PERSON}", self.name)

    def phrase(self, level: str, *, again: bool = False) -> tuple[str, str]:
        """Return a preposition and a noun. With `again`, another group has just been named."""
        cases = "those" if again else self.cases
        shown = {each.casefold() for each in self.levels}
        if any(shown == set(pair) for pair in zip(PRESENT, ABSENT, strict=True)):
            return self._yes_or_no(level, cases)
        if thing := next(
            (e for e in self.levels if shown == {e.casefold(), f"no {e.casefold()}"}), None
        ):
            return replace(self, name=thing)._yes_or_no("yes" if level == thing else "no", cases)
        if self._all("(before|after|during)( .+)?"):
            return "in", self._period(level)
        if self._all(f"(non-?)?({_QUALITY}|{_ORIGIN}|aboriginal|indigenous|native)|other"):
            return self._described(level)
        if self._all("boy|girl|man|woman|(non)?smoker"):
            return "for", units.plural(level)
        if self.is_graded:
            if _is(_MEASURE, self._head) and not _is("none", level):
                return "for" if self._head == "size" else "at", f"the {level} {self.name}"
            return "for", f"{cases} with {'no' if _is('none', level) else level} {self.name}"
        if self.is_tagged and len(self.name) <= 2:  # "G a" is no name.
            return "for", f"{cases} with {self.name} = {level}"
        if self.is_tagged:
            noun = self._head if _is(f"{_SETTING}|{_KIND}", self._head) else self.name
            return self._preposition, f"{apa.title_case(noun)} {level}"
        if self._all(r"[\d.,]+ ?(%|°[CF]?|[a-zµ/]+)") and self._all(r"[\d.,]+[ %°].*"):
            return "at", level
        if all(map(is_number, self.levels)):
            return self._numbered(level, cases)
        return self._named(level, cases)

    @property
    def _head(self) -> str:
        return _head(self.name)

    @property
    def _preposition(self) -> str:
        return "in" if _is(f"{_SETTING}|{_PLACE}", self._head) else "for"

    def _all(self, pattern: str) -> bool:
        return all(_is(pattern, each) for each in self.levels)

    def _described(self, adjective: str) -> tuple[str, str]:
        if not _is(_NO_BEINGS, self.cases):
            return "for", f"{adjective} {self.cases}"
        if adjective in _SEXES.values():
            return "for", f"{adjective}s"
        return "in", f"the {adjective} group"

    def _yes_or_no(self, level: str, cases: str) -> tuple[str, str]:
        name, is_present = self.name, level.casefold() in PRESENT
        word = name.lower()
        if _is(_ORIGIN, word):
            return self._described(word.capitalize() if is_present else f"non-{word.capitalize()}")
        if _is(_QUALITY, word):
            return self._described(word if is_present else _OPPOSITES.get(word, "other"))
        if _is(_PERSON, word):
            takes_prefix = " " not in name and not word.startswith("non")
            others = f"non{word}s" if takes_prefix else f"other {self.cases}"
            return "for", f"{name}s" if is_present else others
        if not is_number(level) and (_is(_THING_ONE_HAS, name) or not _is(_NO_THING, name)):
            thing, pronoun = name, "them" if units.is_plural(name) else "it"
            if _is(_COUNTABLE, self._head):
                thing, pronoun = f"{_article(name)} {name}", "one"
            thing = pronoun if cases == "those" else thing
            return "for", f"{cases} {'with' if is_present else 'without'} {thing}"
        return "for", f"{cases} with {name} = {level}"

    def _period(self, level: str) -> str:
        if " " in level:
            return f"the period {level}"
        is_time = _is("period|phase|stage|time", self._head)
        return f"the {level} period" if is_time else f"the period {level} {self.name}"

    def _numbered(self, level: str, cases: str) -> tuple[str, str]:
        if self.name.startswith("number of "):
            things = units.amount(level, self.name.removeprefix("number of "))
            return "for", f"{cases} with {things}"
        if self._all(r"(1[5-9]|2[01])\d\d") and self._head == "year":
            return "in", level
        if not self.unit and _is("age|dose|time", self.name):
            return "at", f"{self.name} {level}"
        if self.unit:
            size = units.amount(level, self.unit)
            return (
                "at",
                size if cases == "those" else f"{_article(self.name)} {self.name} of {size}",
            )
        return "for", f"{cases} with {self.name} = {level}"

    def _named(self, level: str, cases: str) -> tuple[str, str]:
        words, head = level.casefold().split() or [""], self._head
        if len(words) > 1 and _is(f"{_SETTING}|{_KIND}", words[0]):
            return self._preposition, level
        if len(words) > 1 and _is(_SETTING, words[-1]):
            return "in", level if words[0] == "the" else f"the {level}"
        if re.fullmatch("[A-Z]", level):
            return "in", f"Group {level}"
        if _is(_DEGREE, level) and " " not in self.name and not _is(f"{_SETTING}|{_KIND}", head):
            return "in", f"the {'no' if _is('none', level) else level}-{self.name} group"
        if all(map(_stands_alone, self.levels)):
            return "for", level
        if self._all("(no|some|any|low|high|little|much) .+") or self._all(r".+ \w+ing"):
            return "for", f"{cases} with {level}"
        if _is(_PLACE, head):
            return "in", level
        # Treatments, and all that stands beside a control, make groups.
        is_trial = any(_is("control|treatment|placebo|therapy", e) for e in (head, *self.levels))
        if _is(_SETTING, head) or (_is(_KIND, head) and not is_trial and " of " not in self.name):
            noun = self.name if self.name.endswith("type") and words[-1] not in self.name else head
            return self._preposition, f"the {level} {noun}"
        return "in", f"the {level} group"


def _stands_alone(level: str) -> bool:
    """Say whether a level can follow "for", as "smokers" and "the front page" can."""
    is_plural = units.is_plural(level) or _is(".*men|boys|rats|mice|cars|dogs|cats", level)
    return is_plural or level.startswith(("the ", "those ", "a ", "an "))


def _article(name: str) -> str:
    return "an" if re.match("[aeio]|u(?!ni|se)", name) else "a"


def _head(name: str) -> str:
    """Return the noun that a name is built on: "type" for "type of school"."""
    return name.partition(" of ")[0].rpartition(" ")[2].casefold()


def _is(pattern: str, text: str) -> bool:
    return bool(re.fullmatch(pattern, text, re.IGNORECASE))
