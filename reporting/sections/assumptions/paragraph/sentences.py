"""Concerns to sentences: a lone model's in full, and one sentence for what several share."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from twicefit.reporting.document.text import Text, Words, as_text, join
from twicefit.reporting.style import apa

from .records import ROUGH, SHARED_CLAIMS, Concern, largest_p

Listing = Callable[[Sequence[str]], Words]

_ALL_ROUGH = ", so those models are only approximations."
_NAMED_LAST = ("linearity", "calibration", "equal_variance", "normality")
"""Their claims can end with the models' names, which spares a run of like openings."""


def concern_sentences(concerns: Mapping[str, Sequence[Concern]], listed: Listing) -> Iterator[Text]:
    """`concerns` are by the name of their model, which is "" for one that stands alone."""
    shared: dict[str, dict[str, dict[str, Concern]]] = {kind: {} for kind in SHARED_CLAIMS}
    for name, own in concerns.items():
        for each in own:
            shared[each.kind].setdefault(str(each.response), {})[name] = each
    for kind, by_response in shared.items():
        for alike in by_response.values():
            if lone := alike.get(""):
                yield as_text(lone.with_evidence) + (lone.full_response or lone.response or ".")
                continue
            told, models = _merged(list(alike.values())), "for " + listed(list(alike))
            if 1 < len(alike) == len(concerns):
                count = len(alike)
                models = as_text(
                    "in both models" if count == 2 else f"in all {apa.spelled(count)} models"
                )
            if kind in _NAMED_LAST:
                words = replace(told, claim=join([told.claim, models])).with_evidence
            else:
                words = join([models, told.with_evidence], ", ")
            yield as_text(words) + (told.response or ".")


def _merged(concerns: Sequence[Concern]) -> Concern:
    """Keep a claim that all make, and bound the p values of their tests."""
    first = concerns[0]
    if len(concerns) == 1:
        return first
    claims = [each.shared_claim or each.claim for each in concerns]
    tests = [each.test for each in concerns if each.test]
    weakest = max(tests, key=lambda test: test.p_value) if len(tests) == len(concerns) else None
    return replace(
        first,
        claim=claims[0] if len(set(map(str, claims))) == 1 else SHARED_CLAIMS[first.kind],
        evidence=largest_p(weakest) if weakest else "",
        response=_ALL_ROUGH if first.response == ROUGH else first.response,
    )
