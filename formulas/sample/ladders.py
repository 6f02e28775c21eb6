"""Answers in words that have a known order."""

from collections.abc import Iterable, Mapping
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
