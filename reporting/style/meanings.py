"""What the words of a variable's name and its levels tell of its groups."""

import re
from collections.abc import Sequence

from . import apa
from .nouns import (
    PREPOSITIONS,
    as_a_possession,
    head,
    is_a,
    is_clause,
)

PRESENT, ABSENT = ("1", "yes", "true", "present"), ("0", "no", "false", "absent")
DEGREE = (
    "(very )?(low|high|good|poor)|medium|mid|middle|moderate|small|large|fair|mild|severe|normal"
    "|excellent|none|short|long|weak|strong|slow|fast|easy|hard|difficult|light|heavy|early|late|intermediate"
)
ADJECTIVE = (
    "male|female|urban|suburban|rural|young|younger|old|older|single|married|unmarried|divorced"
    "|widowed|separated|employed|unemployed|self-employed|retired|treated|untreated|insured"
    "|uninsured|exposed|unexposed|infected|healthy|obese|pregnant|foreign|domestic|adult|juvenile"
    "|private|public|minority|aboriginal|indigenous|native"
)
ORIGIN = "black|white|hispanic|asian|caucasian|(african|asian|native) american"
PERSON = (
    "(.+ )?(smoker|drinker|citizen|student|immigrant|veteran|athlete|vegetarian|resident|speaker"
    "|graduate|user|offender|applicant|migrant)|.*(member|owner)"
)
PEOPLE = (
    r"\w*(men|ists|ians|[lmnstvwy]ees)|people|children|adults|adolescents|infants|youths|boys|girls"
    "|patients|students|pupils|respondents|participants|parents|mothers|fathers|wives|husbands"
    "|individuals|subjects|persons|athletes|players|workers|teachers|nurses|drivers|customers"
    "|passengers|voters|inmates|prisoners|professors|instructors|borrowers|defendants|survivors"
)
TREATED = "given|fed|shown|receiving|taking"
# Those that are also nouns, as in "cut in pay" and "parking on site", are left out.
_IRREGULAR_PARTICIPLE = (
    "beaten|begun|bitten|blown|born|borne|bought|bred|broken|brought|built|burnt|caught|chosen|dealt"
    "|done|drawn|driven|dug|dyed|eaten|fed|flown|fought|found|freed|frozen|grown|heard|held|hidden|hung"
    "|hurt|kept|known|laid|learnt|led|lent|lit|lost|made|met|mown|paid|ridden|seen|sent|sewn|shaken"
    "|shorn|shown|sold|sought|sown|spent|spoken|spun|stolen|struck|stung|sung|taken|taught|thrown"
    "|tied|told|torn|used|withdrawn|woken|won|worn|woven|written"
)
PARTICIPLE = (
    rf"((\w+-|re|un|(first|last|newly|never) )?(\w{{2,}}[^\We]ed|{_IRREGULAR_PARTICIPLE})"
    "|(in)?eligible|living|working|arriving|belonging|coming|growing|residing|staying)"
)
_MORE_PREPOSITIONS = (
    "across|along|around|behind|beside|beyond|inside|outside|through|via|out of"
    "|(away|far|apart) from|(close|next|adjacent|prior) to|(north|south|east|west|[a-z]+stream) of"
)
FOLLOWS_A_NOUN = (
    rf"(not )?({PREPOSITIONS}|{_MORE_PREPOSITIONS}|who|whose|that|which|aged|given"
    rf"|(older|younger) than|{PARTICIPLE} ({PREPOSITIONS}|{_MORE_PREPOSITIONS}|as)) .+"
    rf"|(not )?{PARTICIPLE} (abroad|alone|elsewhere|(in|out)doors|(full|part)[ -]time)"
    "|elsewhere|abroad|away"
)
OF_PLACE = {"at", "in", "on"}
_ABSTRACT = r".*\w{3}(ship|[st]ion|ment|ance|ence|ity|ism|itis|osis|emia|ness|ease|ancy|ency)"
_HAS_KINDS = (
    "affiliation|arm|cohort|condition|department|ethnicity|gender|group|institution|level|location"
    "|nationality|occupation|outcome|orientation|party|period|position|profession|race|region|residence"
    "|sector|session|sex|status|type|version"
)


def is_number(text: str) -> bool:
    return bool(re.fullmatch(rf"[-{apa.MINUS}]?[\d.]+", text))


def names_its_group(name: str) -> bool:
    """Say whether a variable bears the name of one of its groups, as "married" does."""
    if is_a(rf"being (an? (?!.* ({PREPOSITIONS}) ).+|[\w-]+)", name):
        return True
    return is_a(f"(non)?({ADJECTIVE}|{ORIGIN}|{PERSON})", own_word(name))


def own_word(name: str) -> str:
    """Return "male" for "male sex" or "being male"."""
    return re.sub("^being (an? )?| (sex|gender|race|ethnicity)$", "", name)


def has_kinds(name: str) -> bool:
    """Every case has a sex or a status, so a 0 there is another kind, and not the lack of it."""
    return is_a(_HAS_KINDS, head(name))


def names_a_possession(name: str, *, is_yes_or_no: bool) -> bool:
    """Say whether cases can be with or without what a variable names."""
    is_no_noun = is_clause(name) or is_a(f"whether .*|“.*|.*ed|{FOLLOWS_A_NOUN}", name)
    if is_no_noun or has_kinds(name):
        return False
    is_noun = " " in name or as_a_possession(name)[1] != "it" or name.endswith("ing")
    return is_yes_or_no or is_noun or is_a(f"{_ABSTRACT}|diabetes|asthma|cancer", name)


def share_a_preposition(levels: Sequence[str]) -> bool:
    """Say whether every level opens with a joining word that tells none from another."""
    firsts, _, rests = zip(*(each.partition(" ") for each in levels), strict=True)
    are_alike = set(firsts) <= OF_PLACE or (
        len(set(firsts)) == 1 and is_a(f"by|for|from|of|to|with|{TREATED}", firsts[0])
    )
    return are_alike and all(rests) and len(set(rests)) == len(levels) > 1


def had_or_not(levels: Sequence[str]) -> str | None:
    """Return X, where two levels are "with X" and "without X"."""
    things = {re.sub("^with(out)? ", "", each) for each in levels}
    is_pair = len(levels) == 2 and len(things) == 1 and all(e.startswith("with") for e in levels)
    return things.pop() if is_pair else None
