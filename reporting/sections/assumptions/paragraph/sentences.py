"""Concerns to sentences: a lone model's in full, and one sentence for what several share."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from twicefit.reporting.document.text import Text, Words, as_text, join, using
from twicefit.reporting.sections import procedures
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
            told, models = _merged(alike), "for " + listed(list(alike))
            if 1 < len(alike) == len(concerns):
                count = len(alike)
                models = as_text(
                    "in both models" if count == 2 else f"in all {apa.spelled(count)} models"
                )
            if told.claim == SHARED_CLAIMS["linearity"]:
                words = replace(told, claim=_bends(alike, listed)).with_evidence
            elif kind in _NAMED_LAST:
                words = replace(told, claim=join([told.claim, models])).with_evidence
            else:
                words = join([models, told.with_evidence], ", ")
            yield as_text(words) + (told.response or ".")


def _merged(by_model: Mapping[str, Concern]) -> Concern:
    """Keep a claim that all make, with the weakest of their tests or the largest of their sizes."""
    first, *others = concerns = list(by_model.values())
    if not others:
        return first
    if first.kind == "influence" and all(each.size for each in concerns):
        return replace(first, claim=_counted_cases(concerns), evidence="")
    if first.size:
        worst = max(by_model, key=lambda name: by_model[name].size)
        return replace(first, evidence=f"most markedly for {worst}: " + by_model[worst].evidence)
    claims = [each.shared_claim or each.claim for each in concerns]
    tests = [each.test for each in concerns if each.test]
    weakest = max(tests, key=lambda test: test.p_value) if len(tests) == len(concerns) else None
    return replace(
        first,
        claim=claims[0] if len(set(map(str, claims))) == 1 else SHARED_CLAIMS[first.kind],
        evidence=largest_p(weakest) if weakest else "",
        response=_ALL_ROUGH if first.response == ROUGH else first.response,
    )


def _bends(by_model: Mapping[str, Concern], listed: Listing) -> Text:
    models: dict[str, list[str]] = {}
    for name, each in by_model.items():
        models.setdefault(each.along, []).append(name)
    parts = [f"to {along} for " + listed(names) for along, names in models.items()]
    return f"{SHARED_CLAIMS['linearity']} with respect " + join(parts, ", and ")


def _counted_cases(concerns: Sequence[Concern]) -> Text:
    most = int(max(each.size for each in concerns))
    claim = as_text(f"{apa.spelled(most)} cases were outliers or influential")
    if most == 1:
        claim = as_text("one case was an outlier or influential")
    elif any(each.size < most for each in concerns):
        claim = as_text(f"some cases (at most {apa.spelled(most)}) were outliers or influential")
    are_tested = any("outlier" in str(each.claim) for each in concerns)
    return using(claim, procedures.OUTLIERS) if are_tested else claim
