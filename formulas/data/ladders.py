"""Answers in words that have a known order, and the order in which a reader expects levels."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

_NEUTRAL = (
    "Neither agree nor disagree/neither disagree nor agree/neither agree or disagree"
    "/neutral/neither/undecided"
)
_DISAGREE, _AGREE = "Strongly disagree/disagree strongly", "Strongly agree/agree strongly"
_SOME_DISAGREE = "Somewhat disagree/slightly disagree/disagree somewhat/disagree a little"
_SOME_AGREE = "Somewhat agree/slightly agree/agree somewhat/agree a little"


def _two_sided(name: str, low: str, high: str) -> list[tuple[str, str]]:
    ends = f"Very {low}/extremely {low}", f"Very {high}/extremely {high}"
    near = f"{low.capitalize()}/somewhat {low}", f"{high.capitalize()}/somewhat {high}"
    middle = f"Neither {high} nor {low}/neither {low} nor {high}/neutral"
    return [
        (name, f"{ends[0]}|{near[0]}|{near[1]}|{ends[1]}"),
        (name, f"{ends[0]}|{near[0]}|{middle}|{near[1]}|{ends[1]}"),
    ]


# Steps are parted by "|", and other wordings of one step by "/". The first that fits is taken.
_LADDERS = (
    ("agreement", f"Disagree|{_NEUTRAL}|Agree"),
    ("agreement", f"{_DISAGREE}|Disagree|Agree|{_AGREE}"),
    ("agreement", f"{_DISAGREE}|Disagree|{_NEUTRAL}|Agree|{_AGREE}"),
    ("agreement", f"{_DISAGREE}|{_SOME_DISAGREE}|{_SOME_AGREE}|{_AGREE}"),
    ("agreement", f"{_DISAGREE}|{_SOME_DISAGREE}|{_NEUTRAL}|{_SOME_AGREE}|{_AGREE}"),
    ("agreement", f"{_DISAGREE}|Disagree|{_SOME_DISAGREE}|{_SOME_AGREE}|Agree|{_AGREE}"),
    ("agreement", f"{_DISAGREE}|Disagree|{_SOME_DISAGREE}|{_NEUTRAL}|{_SOME_AGREE}|Agree|{_AGREE}"),
    ("frequency", "Never|Rarely/seldom|Sometimes/occasionally|Often/frequently"),
    ("frequency", "Never|Sometimes|Often|Always/almost always"),
    ("frequency", "Never|Rarely/seldom|Sometimes|Often/frequently/usually|Always/very often"),
    ("frequency", "Never|Almost never|Sometimes|Fairly often|Very often"),
    ("frequency", "Never|Sometimes|About half the time|Most of the time|Always"),
    ("frequency", "Not at all|Several days|More than half the days|Nearly every day"),
    *_two_sided("satisfaction", "dissatisfied", "satisfied"),
    *_two_sided("likelihood", "unlikely", "likely"),
    ("quality", "Poor|Fair|Good|Excellent"),
    ("quality", "Poor|Fair|Good|Very good|Excellent"),
    ("quality", "Very poor/very bad|Poor/bad|Fair/average|Good|Very good"),
    ("intensity", "Not at all|Slightly/a little|Moderately|Very/quite a bit|Extremely"),
    ("amount", "None at all|A little|A moderate amount|A lot|A great deal"),
    ("severity", "Mild|Moderate|Severe"),
    ("severity", "None|Mild|Moderate|Severe"),
    ("level", "Low|Medium/moderate/middle/mid|High"),
    ("level", "Very low|Low|Medium/moderate|High|Very high"),
    ("size", "Small|Medium|Large"),
)
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_CALENDARS = tuple(
    {name[:length]: place for place, name in enumerate(names.split()) for length in (3, 4, 9)}
    for names in (_MONTHS, _WEEKDAYS)
)
_AMOUNT = re.compile(r"(\D*?)((?:(?<!\S)-)?\d+(?:,\d{3}\b)*(?:[.,]\d+)?)(.*)", re.DOTALL)
_BELOW = re.compile(r"<|≤|(under|below|less than|fewer than|up to)\b")
_NOTHING = ("none", "placebo", "control", "vehicle", "baseline")


@dataclass(frozen=True, kw_only=True)
class Ladder:
    name: str
    """What it measures: "agreement", "frequency"."""
    steps: tuple[str, ...]
    """From the lowest, which scores 1. Worded as in the data, where the step occurs."""
    scores: Mapping[str, int]
    """For each answer that was given, as it was spelt."""


def ladder_of(answers: Iterable[str]) -> Ladder | None:
    """Return the shortest known ladder that has a step for each of three or more answers.

    A step that no one chose may be missed, so pass the answers to all of a scale's items.

    >>> ladder_of(["agree", "Neutral", "Strongly agree"]).scores
    {'agree': 4, 'Neutral': 3, 'Strongly agree': 5}
    """
    keys = {answer: " ".join(answer.casefold().split()) for answer in answers}
    for name, text in _LADDERS:
        steps = [step.split("/") for step in text.split("|")]
        known = {word.casefold(): score for score, words in enumerate(steps, 1) for word in words}
        if all(key in known for key in keys.values()):
            scores = {answer: known[key] for answer, key in keys.items()}
            given = {score: answer for answer, score in scores.items()}
            # Two wordings of one step are two steps of some other ladder.
            if len(given) == len(set(keys.values())) >= 3:
                worded = (given.get(score, words[0]) for score, words in enumerate(steps, 1))
                return Ladder(name=name, steps=tuple(worded), scores=scores)
    return None


def natural_order(levels: Sequence[str]) -> tuple[str, ...]:
    """Order answers, months, weekdays and amounts as a reader expects; leave other levels be.

    >>> natural_order(["10 mg", "5 mg", "Placebo"]), natural_order(["Apr", "Feb", "Mar"])
    (('Placebo', '5 mg', '10 mg'), ('Feb', 'Mar', 'Apr'))
    """
    if ladder := ladder_of(levels):
        return tuple(sorted(levels, key=ladder.scores.__getitem__))
    for calendar in _CALENDARS:
        if all(level.casefold() in calendar for level in levels):
            return tuple(sorted(levels, key=lambda level: calendar[level.casefold()]))
    parts = {
        level: _AMOUNT.fullmatch(level.casefold())
        for level in levels
        if level.casefold() not in _NOTHING
    }
    amounts = {level: found for level, found in parts.items() if found}
    if len(amounts) < max(2, len(parts)) or not _share_a_unit(list(amounts.values())):
        return tuple(levels)
    first = [level for level in levels if level not in amounts]
    return (*first, *sorted(amounts, key=lambda level: _size(amounts[level])))


def _share_a_unit(amounts: list[re.Match[str]]) -> bool:
    """Say whether the same words stand around each number, apart from those of a range."""
    ranging = r"under|below|less|fewer|up|to|over|above|more|than|or|and|older|plus"
    words = {
        tuple(
            word.removesuffix("s")
            for word in re.findall(r"[^\W\d]+", amount[0])
            if not re.fullmatch(ranging, word)
        )
        for amount in amounts
    }
    return len(words - {()}) <= 1


def _size(amount: re.Match[str]) -> tuple[float, bool]:
    number = re.sub(r"(?<!\b0),(?=\d{3}\b)", "", amount[2]).replace(",", ".")
    whole, _, fraction = number.partition(".")
    return float(f"{whole}.{fraction.replace('.', '')}"), not _BELOW.match(amount[1])
