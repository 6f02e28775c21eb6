"""Which topics the text describes, and in what order."""

from collections.abc import Mapping, Sequence

from twicefit.formulas.common.errors import FormulaError, nearest
from twicefit.formulas.fit.answers import JointTest
from twicefit.formulas.inference.topics import Topic
from twicefit.formulas.model.focal import spelling
from twicefit.formulas.model.records import Model, Term

MOST_DESCRIBED = 6
"""With more topics than this, the text describes only a few."""
FEW = 2


def leading(tests: Mapping[Topic, JointTest], steps: Mapping[Term, int]) -> tuple[Topic, ...]:
    """Order the topics by the author's signs of interest: a late step, an interaction, first place.

    Of many, keep the first few and those that account for most variance, lest the largest is lost.
    """
    ranked = sorted(
        tests, key=lambda t: (-max(map(steps.__getitem__, t.terms)), len(t.predictors) == 1)
    )
    if len(ranked) <= MOST_DESCRIBED:
        return tuple(ranked)
    # Rounded, so that the formula's order settles a tie.
    largest = sorted(ranked[FEW:], key=lambda topic: -float(f"{tests[topic].explained:.8g}"))
    return (*ranked[:FEW], *largest[:FEW])


def focal_topics(topics: Sequence[Topic], focal: Sequence[str], model: Model) -> tuple[Topic, ...]:
    known = [term.name for term in model.terms if term.variables]
    chosen: dict[Topic, None] = {}
    for name in focal:
        if matches := [topic for topic in topics if _answers_to(topic, name)]:
            chosen |= dict.fromkeys(matches)
        elif name in known and model.absorbed:
            raise FormulaError(
                f"The focal term {name!r} cannot be estimated, because the fixed effects, with any "
                "earlier terms, explain it exactly. Take its fixed effect out of the formula, or "
                "choose another term."
            )
        elif name in known:
            raise FormulaError(
                f"The focal term {name!r} cannot be estimated, because earlier terms explain it "
                "exactly. Put it earlier in the formula, or choose another."
            )
        else:
            choices = dict.fromkeys(name for topic in topics for name in _names(topic))
            raise FormulaError(
                f"The focal term {name!r} is not among the model's predictors. "
                + nearest(name, choices, kind="terms")
            )
    return tuple(chosen)


def _answers_to(topic: Topic, name: str) -> bool:
    return spelling(name) in map(spelling, _names(topic))


def _names(topic: Topic) -> list[str]:
    variables = [v for term in topic.terms for v in term.variables]
    return [
        *(term.name for term in topic.terms + topic.lower),
        *(name for variable in variables for name in (variable.name, *variable.sources)),
        *(column.name for column in topic.columns),
    ]
