"""The question about a term that one cluster alone determines."""

from collections.abc import Sequence

from twicefit.formulas.common.errors import some
from twicefit.formulas.common.questions import Choice, Question
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.model.focal import terms_named
from twicefit.validation.support import ThinSupport


def lone_cluster_questions(
    fit: Inference, thin: Sequence[ThinSupport], focal: Sequence[str]
) -> list[Question]:
    """With one treated firm, clustered errors find an effect in four of five sets of noise."""
    lone = {each.term for each in thin if each.rests_on_one}
    wanted = {term for name in focal for term in terms_named(name, fit.model)}
    terms = [
        term.name for term in fit.model.terms if term.name in lone and (not focal or term in wanted)
    ]
    if not terms:
        return []
    text = (
        f"A coefficient of {some(map(repr, terms))} rests on a single cluster, as when only one "
        "unit was treated or is in some group. Clustered errors cannot tell how uncertain it is, "
        "so its test would not hold. Merge that group with another, or leave it out. Or is the "
        "term only a control?"
    )
    return [
        Question(text, (Choice("it is, and you will not use its test", {"se": fit.errors.kind}),))
    ]
