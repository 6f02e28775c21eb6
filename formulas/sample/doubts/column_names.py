"""What a column's name hints at. A name alone never raises a question."""

import re

_UNITS = (
    "subject|u?subj|participant|respondent|patient|person|individual|student|pupil|teacher|child|"
    "mother|couple|dyad|family|household|hh|school|classroom|clinic|hospital|site|cluster|firm|"
    "company|team|village|animal|litter|user|customer|employee"
)
_UNIT = re.compile(rf"(.+ )?(id|identifier)|id .+|[ps]id|({_UNITS})( ?(id|no|nr|num|number|code))?")
_TIME = re.compile(
    r"(time|timestamp|date|datetime|year|yr|quarter|qtr|month|week|day|hour|period|t|trend)"
    r"( ?(no|nr|num|number|index))?"
)
_FACTOR = re.compile(r"(.+ )?(treatment|trt|condition|arm|dose|species|variety|type|category)")
_ELAPSED = re.compile(r"(time|second|minute|hour|day|week|month|year)s?")


def names_a_unit(name: str) -> bool:
    """
    >>> [names_a_unit(name) for name in ("prof_id", "SubjectNo", "paid", "school_size")]
    [True, True, False, False]
    """
    return bool(_UNIT.fullmatch(words_of(name)))


def names_a_factor(name: str) -> bool:
    """
    >>> [names_a_factor(name) for name in ("Treatment", "PadType", "arm_id")]
    [True, True, False]
    """
    return bool(_FACTOR.fullmatch(words_of(name)))


def names_a_time(name: str) -> bool:
    """
    >>> [names_a_time(name) for name in ("Year", "week_no", "reaction_time", "years")]
    [True, True, False, False]
    """
    return bool(_TIME.fullmatch(words_of(name)))


def names_time_elapsed(name: str) -> bool:
    """Such a column can as well say how long each case took."""
    return bool(_ELAPSED.fullmatch(words_of(name)))


def words_of(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
