"""How a level that the author has not labelled is written. An author's label is never changed."""

import re
from collections.abc import Sequence

from .meanings import ADJECTIVE, DEGREE, ORIGIN, names_a_possession, names_its_group, own_word
from .nouns import head, is_a

PROPER_WORD = re.compile(r"\w+(ish|ese|ican|ian|anic)|French|German|Dutch|Black|White")

_SEXES = {"m": "male", "f": "female"}
_SHORT = {frozenset("yn"): ("yes", "no"), frozenset({"hi", "lo"}): ("high", "low")}
_ORDINARY = (
    "yes|no|other|control|treatment|placebo|experimental|intervention|standard|baseline|before|after"
    "|during|m[ae]n|wom[ae]n|boys?|girls?|new|manual|automatic|left|right|middle|short|long"
    "|spring|summer|autumn|fall|winter|red|blue|green|yellow|brown|nonsmokers?|smokers?"
)
_COMPASS = "(north|south|mid)?(east|west)|north|south|(north)?central|other"
_HOLDS_NAMES = "city|continent|country|county|month|province|weekday"
_HOLDS_NO_NAMES = (
    "activity|arm|category|class|condition|diet|education|feed|group|level|material|method|phase"
    "|colou?r|habitat|job|occupation|organ|position|sector|shape|size|source|stage|status|task"
    "|treatment|type"
)


def in_running_text(level: str, levels: Sequence[str], name: str) -> str:
    """Write a level of the data as a word: "M" as "male", "Beef" as "beef", but not "Adelie"."""
    noun = head(name)
    if sorted(levels) == ["0", "1"]:
        return _meaning(level, name)
    if is_a("sex|gender", noun) and all(is_a("m|f", each) for each in levels):
        return _SEXES[level.lower()]
    if (spelled := _SHORT.get(frozenset(map(str.lower, levels)))) and not is_a("type|group", noun):
        return next(word for word in spelled if word.startswith(level.lower()))
    if noun == "region" and all(is_a(_COMPASS, each) for each in levels):
        return "other" if is_a("other", level) else level.title()
    if is_a("race|ethnicity", noun) and is_a(ORIGIN, level):
        return level.title()
    is_ordinary = all(is_a(f"{DEGREE}|{ADJECTIVE}|{_ORDINARY}", each) for each in levels)
    is_had_or_not = len(levels) == 2 and any(
        f"no {a}".lower() == b.lower() for a in levels for b in levels
    )
    if is_had_or_not and not PROPER_WORD.search(level) and level[1:].islower():
        return level.lower()
    if is_ordinary or level in ("Control", "Placebo", "Other", "None"):
        return level.lower()
    if is_a(_HOLDS_NAMES, noun) and all(re.fullmatch("[a-z]{4,}( [a-z]{4,})?", e) for e in levels):
        return level.title()
    if re.fullmatch(r"[A-Za-z][a-z]{2,}([._][a-z]{2,}|_[A-Z][a-z]{2,})+", level):
        return re.sub("[._]", " ", level)
    are_words = all(re.fullmatch(r"[A-Z][a-z]{2,}([ -][a-z]+)*", each) for each in levels)
    is_name = any(PROPER_WORD.fullmatch(each) for each in levels)
    return level.lower() if are_words and not is_name and is_a(_HOLDS_NO_NAMES, noun) else level


def _meaning(code: str, name: str) -> str:
    """Say what a 0 or 1 stands for, where the variable's name tells."""
    if is_a("male|female", sex := own_word(name)):
        return "female" if (code == "1") == is_a("female", sex) else "male"
    if names_its_group(name) or names_a_possession(name, is_yes_or_no=False):
        return "yes" if code == "1" else "no"
    return code
