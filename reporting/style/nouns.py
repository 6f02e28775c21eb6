"""What can be told of a label from its form alone: its head, its number and its article."""

import re
from collections.abc import Sequence
from itertools import pairwise

from twicefit.reporting.document.text import series

PREPOSITIONS = (
    "about|above|after|against|among|at|before|below|between|by|during|for|from|in|near|of"
    "|off|on|over|per|since|to|toward|under|until|with|within|without"
)
_IRREGULAR_PLURALS = re.compile(
    r"(wo)?men|.*[^ieu]men|children|people|mice|geese|cattle|staff|police|sheep|deer|teeth|feet"
    r"|stimuli|fungi|alumni|nuclei|larvae|pupae|algae|bacteria|criteria"
)
_PLURAL_ENDINGS = {
    "species": "species",
    "child": "children",
    "person": "people",
    "wife": "wives",
    "(?<!hu)(?<!Ger)(?<!Ro)man": "men",
    "(?<![aeiou])y": "ies",
    "(s|x|sh|ch)": r"\1es",
}
_SINGULAR_IN_S = re.compile(
    r".*(ss|us|is|ics|['’]s)|diabetes|bias|gas|news|series|species|yes|lens"
)
_OF_THE_BODY = "heart|pulse|breathing|respirat[a-z]+|metabolic|filtration|hip|height"
_DEFINITE_FORMS = (
    re.compile(
        r"(log |square-root )?(number|share|proportion|percentage|fraction|amount|probability) "
    ),
    re.compile(r"(cost|price) per |percent of |[\w-]+ (share|proportion|percentage) of "),
    re.compile(r"(?!the |“|.*\bmass )[^'’]* index$"),
    re.compile(rf"(?!the |“|.*({_OF_THE_BODY}) r)[^'’]*(?<! per) (rate|ratio|share)$"),
    re.compile(r"(area|concentration|cost|duration|price|rate|size|strength|value|weight) of "),
    re.compile(r"(age|depth|diameter|height|length|mass|position|sex|volume|width) of the "),
)
_MAY_BE_DEFINITE = (
    r".+ (score|rating)|\S+ (area|concentration|cost|duration|price|size|value|weight) of .+"
)
_OF_A_PERSON = re.compile(
    r"(?P<who>wife|husband|spouse|partner|mother|father|parent|child|infant|baby|student|teacher"
    rf"|patient|respondent|participant)(['’]s|s['’]) (?P<what>(?!.* ({PREPOSITIONS}) ).+)"
)
_OWN_UNIT = re.compile(
    r"((credit|daily|weekly|work) )?"
    r"(years|months|weeks|days|hours|minutes) ((of|in|at|with|since|per) .+|(\w+ed|spent)( .+)?)"
    r"|(?!\w*(ings|sales|tures|costs|nues|taxes|wages|sions|ports|sets|fits|ss|us|is) )"
    r"[a-z]{3,}s( [a-z]+(ed|en))? per .+"
)
_NAMES_A_LEVEL = (
    "block|category|city|condition|country|depth|diet|dose|group|level|method|month|occupation"
    "|program|region|school|season|site|size|species|state|treatment|type|variety|year"
    "|arm|breed|clinic|cohort|department|district|genotype|habitat|population|sector|strain"
)
_IS_LATIN = re.compile("a (priori|posteriori|la) ")
_COUNTED = (
    "antibiotic|ban|basement|card|child|degree|diagnosis|disability|driveway|fireplace|garage|grant"
    "|history|job|law|license|limit|loan|mortgage|partner|plan|policy|pool|record|program|room"
    "|account|car|course|scholarship|sentence|system|test|zone|airbag|attack|balcony|computer|conviction"
    "|diploma|doctorate|dog|elevator|garden|mentor|penalty|pension|pet|phd|sibling|spouse|stroke|yard"
)


def is_a(pattern: str, text: str) -> bool:
    return bool(re.fullmatch(pattern, text, re.IGNORECASE))


def head(label: str) -> str:
    """Return the word that a noun phrase is built on.

    >>> head("type of school"), head("plans offered alongside others"), head("lightly salted chips")
    ('type', 'plans', 'chips')
    """
    words = re.split(", | [(]", label)[0].casefold().split()
    for word, following in pairwise(words):
        has_clause = is_a(
            rf"{PREPOSITIONS}|who|whose|that|which|not|given|born|told|shown|fed", following
        )
        if has_clause or (_is_plural_word(word) and following.endswith(("ed", "ing"))):
            return word
    return words[-1] if words else ""


def is_plural(label: str) -> bool:
    """
    >>> [is_plural(each) for each in ("cold days", "older women", "number of rooms", "body mass")]
    [True, True, False, False]
    """
    is_abbreviation = label.isupper() or re.search(r"\b[A-Z]+S$", label)
    is_one_amount = _OWN_UNIT.fullmatch(label.removeprefix("mean ")) or label.startswith("log ")
    return not (is_abbreviation or is_one_amount) and _is_plural_word(head(label))


def _is_plural_word(word: str) -> bool:
    is_regular = re.fullmatch(r".*[^\W\d]{3}s", word) and not _SINGULAR_IN_S.fullmatch(word)
    return bool(is_regular or _IRREGULAR_PLURALS.fullmatch(word))


def plural(noun: str) -> str:
    """
    >>> [plural(each) for each in ("freshman", "variety", "class", "species", "home owner")]
    ['freshmen', 'varieties', 'classes', 'species', 'home owners']
    """
    for ending, replacement in _PLURAL_ENDINGS.items():
        if re.search(f"{ending}$", noun):
            return re.sub(f"{ending}$", replacement, noun)
    return noun + "s"


def is_clause(label: str) -> bool:
    """Say whether a label is built on a verb, as "voted" and "has a job" are."""
    past = r"\w{2,}(?<!e)ed"
    return is_a(rf"(is|was|has|had|did|does|ever) .*|{past}( (an?|the|{PREPOSITIONS}) .*)?", label)


def has_determiner(label: str) -> bool:
    """Say whether a label can take no article or adjective before it, as "Obama's lead" cannot."""
    return bool(re.match(r"(the|an?|whether|how|their) |“|(\S+ )?\S+(['’]s|s['’]) ", label))


class Definite(str):
    """A label that its author opened with "the", which headings leave out and `the` restores."""


class Indefinite(str):
    """The same for a label that opened with "a" or "an"."""


def without_article(label: str) -> str:
    """Set aside the article that opens a label, for `the` to restore."""
    article, _, rest = label.partition(" ")
    if rest and article in ("a", "an") and indefinite(rest) == label and not _IS_LATIN.match(label):
        return Indefinite(rest)
    return Definite(rest) if rest and article == "the" else label


def the(name: str) -> str:
    """Give a name the article that it needs in a sentence.

    >>> the("number of rooms"), the("share with a degree"), the("age"), the(Definite("vote"))
    ('the number of rooms', 'the share with a degree', 'age', 'the vote')
    """
    if isinstance(name, Indefinite):
        return indefinite(name)
    needs_one = isinstance(name, Definite) or any(each.match(name) for each in _DEFINITE_FORMS)
    return f"the {name}" if needs_one else name


def the_each(names: Sequence[str]) -> list[str]:
    """Give a list its articles: where one name needs "the", so do the others that can take it.

    >>> the_each(["number of pets", "mood score", "age"]), the_each(["mood score", "age"])
    (['the number of pets', 'the mood score', 'age'], ['mood score', 'age'])
    """
    named = [the(each) for each in names]
    if not any(each.startswith("the ") for each in named):
        return named
    return [
        f"the {each}" if is_a(_MAY_BE_DEFINITE, each) and not has_determiner(each) else each
        for each in named
    ]


def counted_things(name: str, unit: str | None = None) -> str | None:
    """Return what a variable counts, if its name says so and no other unit is given.

    >>> counted_things("number of rooms"), counted_things("years of service", "years")
    ('rooms', 'years of service')
    """
    things = name.removeprefix("number of ")
    is_a_count = things != name or _OWN_UNIT.fullmatch(name)
    return things if is_a_count and (not unit or unit == head(things)) else None


def centre_of(label: str, kind: str = "mean") -> str:
    """Name a variable's mean. Averages are not stacked, as in "mean average rent".

    >>> centre_of("distance"), centre_of("Obama’s lead"), centre_of("median pay")
    ('mean distance', 'mean of Obama’s lead', 'median pay')
    """
    if re.match("(average|mean|median) ", label):
        return label
    if _OWN_UNIT.fullmatch(label):  # "The mean years of service was" does not agree.
        return f"{kind} number of {label}"
    if owned := _OF_A_PERSON.fullmatch(label):  # In "the mean wife’s height", the wife is mean.
        return f"{centre_of(owned['what'], kind)} of the {plural(owned['who'])}"
    return f"{kind} of {the(label)}" if has_determiner(label) else f"{kind} {label}"


def each_level(name: str) -> str:
    """
    >>> each_level("type of crime"), each_level("tension")
    ('each type of crime', 'each level of tension')
    """
    return f"each {name}" if _names_a_level(name) else f"each level of {the(name)}"


def _names_a_level(name: str) -> bool:
    return is_a(_NAMES_A_LEVEL, head(name)) and not has_determiner(name)


def levels_of(names: Sequence[str]) -> str:
    """
    >>> levels_of(["sex", "diet"]), levels_of(["playing level"])
    ('the levels of sex and diet', 'the playing levels')
    """
    if len(names) == 1 and _names_a_level(name := names[0]):
        noun = head(name)
        return "the " + re.sub(rf"(?i)\b{noun}\b", plural(noun), name, count=1)
    noun = "categories" if any(is_a(r".*\blevels?\b.*", name) for name in names) else "levels"
    return f"the {noun} of {series(map(the, names))}"


def indefinite(label: str) -> str:
    """
    >>> [indefinite(each) for each in ("age", "unit price", "hour", "SAT score", "8-hour limit")]
    ['an age', 'a unit price', 'an hour', 'an SAT score', 'an 8-hour limit']
    """
    if re.match("(the|an?) ", label):
        return label
    vowel = r"[aeioAEIO](?!u|ne\b)|u(?!ni|[rst][aeiu])|hour|hon|[FHLMNRSX][A-Z]{1,2}\b|8|1[18]\b"
    return f"{'an' if re.match(vowel, label) else 'a'} {label}"


def as_a_possession(label: str) -> tuple[str, str]:
    """Return a label as it follows "with", and the pronoun that stands for it.

    >>> as_a_possession("garage"), as_a_possession("standing water"), as_a_possession("a lawyer")
    (('a garage', 'one'), ('standing water', 'it'), ('a lawyer', 'one'))
    """
    if isinstance(label, Definite):
        return the(label), "them" if is_plural(label) else "it"
    if (
        isinstance(label, Indefinite)
        or is_a("an? .*", label)
        or (is_a(_COUNTED, head(label)) and not has_determiner(label))
    ):
        return indefinite(label), "one"
    return label, "them" if is_plural(label) else "it"
