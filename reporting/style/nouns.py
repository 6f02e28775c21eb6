"""What can be told of a label from its form alone: its head, its number and its article."""

import re
from itertools import pairwise

PREPOSITIONS = (
    "about|above|after|against|among|at|before|below|between|by|during|for|from|in|near|of"
    "|off|on|over|per|since|to|toward|under|until|with|within|without"
)
_IRREGULAR_PLURALS = re.compile(
    r"(wo)?men|.*[^ieu]men|children|people|mice|geese|cattle|staff|police"
)
_SINGULAR_IN_S = re.compile(
    r".*(ss|us|is|ics|['’]s)|diabetes|bias|gas|news|series|species|yes|lens"
)
_COUNTED = (
    "antibiotic|ban|basement|card|child|degree|diagnosis|disability|driveway|fireplace|garage|grant"
    "|history|job|law|license|limit|loan|mortgage|partner|plan|policy|pool|record|room|zone"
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
        has_clause = is_a(rf"{PREPOSITIONS}|who|whose|that|which|not|given|born", following)
        if has_clause or (_is_plural_word(word) and following.endswith(("ed", "ing"))):
            return word
    return words[-1] if words else ""


def is_plural(label: str) -> bool:
    """
    >>> [is_plural(each) for each in ("cold days", "older women", "number of rooms", "body mass")]
    [True, True, False, False]
    """
    is_abbreviation = label.isupper() or re.search(r"\b[A-Z]+S$", label)
    return not is_abbreviation and _is_plural_word(head(label))


def _is_plural_word(word: str) -> bool:
    is_regular = re.fullmatch(r".*[^\W\d]{3}s", word) and not _SINGULAR_IN_S.fullmatch(word)
    return bool(is_regular or _IRREGULAR_PLURALS.fullmatch(word))


def is_clause(label: str) -> bool:
    """Say whether a label is built on a verb, as "voted" and "has a job" are."""
    past = r"\w{2,}(?<!e)ed"
    return is_a(rf"(is|was|has|had|did|does|ever) .*|{past}( (an?|the|{PREPOSITIONS}) .*)?", label)


def has_determiner(label: str) -> bool:
    """Say whether a label can take no article or adjective before it, as "Obama's lead" cannot."""
    return bool(re.match(r"(the|an?|whether|how|their) |“|(\S+ )?\S+(['’]s|s['’]) ", label))


def bare(label: str) -> str:
    """Drop the article, for a heading or before an adjective."""
    return label.removeprefix("the ")


def centre_of(label: str, kind: str = "mean") -> str:
    """Name a variable's mean. Averages are not stacked, as in "mean average rent".

    >>> centre_of("the distance"), centre_of("Obama’s lead"), centre_of("median pay")
    ('mean distance', 'mean of Obama’s lead', 'median pay')
    """
    if re.match("(average|mean|median) ", bare(label)):
        return bare(label)
    return f"{kind} of {label}" if has_determiner(bare(label)) else f"{kind} {bare(label)}"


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
    if is_a("an? .*", label) or (is_a(_COUNTED, head(label)) and not has_determiner(label)):
        return indefinite(label), "one"
    return label, "them" if is_plural(label) else "it"
