"""A level beside a noun that says what kind of group it is: "the soy diet", "Block 2"."""

import re
from collections.abc import Sequence

from .frames import GroupFrame
from .meanings import DEGREE, is_number
from .nouns import PREPOSITIONS, is_a

NUMBERED = (
    "arm|batch|block|class|cohort|condition|diet|generation|grade|group|phase|replicate|school"
    "|session|site|stage|wave"
)
TAG = rf"({NUMBERED}) (\d+|[a-z]|[ivx]+)"
# Nouns that any level can stand before, with their prepositions and plurals.
CLASSIFIERS = {
    "group": ("in", "groups"),
    "arm": ("in", "arms"),
    "category": ("in", "categories"),
    "class": ("in", "classes"),
    "cohort": ("in", "cohorts"),
    "condition": ("in", "conditions"),
    "department": ("in", "departments"),
    "district": ("in", "districts"),
    "division": ("in", "divisions"),
    "habitat": ("in", "habitats"),
    "industry": ("in", "industries"),
    "league": ("in", "leagues"),
    "neighborhood": ("in", "neighborhoods"),
    "period": ("in", "periods"),
    "phase": ("in", "phases"),
    "region": ("in", "regions"),
    "sector": ("in", "sectors"),
    "zone": ("in", "zones"),
    "clinic": ("at", "clinics"),
    "location": ("at", "locations"),
    "site": ("at", "sites"),
    "time point": ("at", "time points"),
    "brand": ("for", "brands"),
    "breed": ("for", "breeds"),
    "diet": ("for", "diets"),
    "genotype": ("for", "genotypes"),
    "species": ("for", "species"),
    "strain": ("for", "strains"),
    "variety": ("for", "varieties"),
}
_HYPHENATED = r"(no|some) \w+|[a-z]+ only|never [a-z]+ed|[a-z]{4,}(?<!ed) (as usual|of care)"
_TITLE = r"[A-Z][a-z]+ (of|the|of the) [A-Z][a-z]+"
_CLAUSE_WORD = (
    rf"{PREPOSITIONS}|and|or|no|not|never|none|yes|only|all|some|any|both|neither|the|an?|than"
    "|is|was|are|were|has|had|have|did|does|do|i|my|other|group"
)


def modifier(level: str, levels: Sequence[str]) -> str:
    """Set a level before a noun. If one could be misread there, all are quoted."""
    others = (each for each in levels if not is_a("none|other", each))
    if not _is_a_modifier(level) or not all(map(_is_a_modifier, others)):
        return f"“{level}”"
    graded = [each for each in levels if re.fullmatch("(low|high) [a-z]+", each)]
    is_graded = len(graded) == 2 and re.fullmatch(f"(?:{DEGREE}) [a-z]+", level)
    return level.replace(" ", "-") if is_graded or re.fullmatch(_HYPHENATED, level) else level


def _is_a_modifier(level: str) -> bool:
    if re.fullmatch(f"{_HYPHENATED}|[A-Z]|{_TITLE}", level):
        return True
    first, *rest = level.split(" ")
    is_plain = re.fullmatch(r"(?!\d+ [a-z]{4})[\w'’ .–-]+", level) and not is_number(level)
    has_clause = any(re.fullmatch(_CLAUSE_WORD, word) for word in (first.lower(), *rest))
    return bool(is_plain) and len(rest) < 4 and not has_clause


def preposition_for(noun: str) -> str:
    if noun in CLASSIFIERS:
        return CLASSIFIERS[noun][0]
    return {"day": "on", "time": "at"}.get(noun, "in" if is_a(NUMBERED, noun) else "for")


def classified(word: str, noun: str = "group") -> GroupFrame:
    preposition, plural = CLASSIFIERS[noun]
    return GroupFrame(preposition, word, "the", noun, shared=("the", plural))
