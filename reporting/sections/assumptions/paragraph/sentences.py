"""Concerns to sentences: a lone model's in full, and one sentence for what several share."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from twicefit.reporting.document.text import Text, Words, as_text, join, say, series, using
from twicefit.reporting.sections import procedures
from twicefit.reporting.style import apa

from .records import HELD, ROUGH, SHARED_CLAIMS, TOLD_ABOVE, Concern, largest_p, summed_up

Listing = Callable[[Sequence[str]], Words]

_ONE_ROUGH = ", so that model is only an approximation."
_ALL_ROUGH = ", so those models are only approximations."
_NAMED_LAST = ("linearity", "calibration", "equal_variance", "normality")
"""Their claims can end with the models' names, which spares a run of like openings."""


def concern_sentences(concerns: Mapping[str, Sequence[Concern]], listed: Listing) -> Iterator[Text]:
    """`concerns` are by the name of their model, which is "" for one that stands alone."""
    shared: dict[str, dict[str, dict[str, Concern]]] = {kind: {} for kind in SHARED_CLAIMS}
    for name, own in concerns.items():
        for each in own:
            is_counted = each.kind == "influence" and each.size
            response = "" if is_counted else str(each.response)
            shared[each.kind].setdefault(response, {})[name] = each
    for kind, by_response in shared.items():
        for alike in by_response.values():
            if lone := alike.get(""):
                yield as_text(lone.with_evidence) + (lone.full_response or lone.response or ".")
                continue
            models, count = "for " + as_text(listed(list(alike))), len(alike)
            if 1 < count == len(concerns):
                every = "both" if count == 2 else f"all {apa.spelled(count)}"
                models = as_text(f"in {every} models")
            if kind == "influence" and count > 1 and all(each.size for each in alike.values()):
                yield from _flagged_cases(alike, models, listed)
                continue
            told = _merged(alike)
            if told.claim == SHARED_CLAIMS["linearity"]:
                words = replace(told, claim=_bends(alike, listed)).with_evidence
            elif kind in _NAMED_LAST and ", " not in str(told.claim):
                words = replace(told, claim=join([told.claim, models])).with_evidence
            else:
                words = join([models, told.with_evidence], ", ")
            yield as_text(words) + (told.response or ".")


def _merged(by_model: Mapping[str, Concern]) -> Concern:
    """Keep a claim that all make, with the weakest of their tests or the largest of their sizes."""
    first, *others = concerns = list(by_model.values())
    if not others:
        return replace(first, response=_ONE_ROUGH) if first.response == ROUGH else first
    if first.size:
        worst = max(by_model, key=lambda name: by_model[name].size)
        return replace(first, evidence=f"most markedly for {worst}: " + by_model[worst].evidence)
    claims = [each.shared_claim or each.claim for each in concerns]
    tests = [each.test for each in concerns if each.test]
    weakest = max(tests, key=lambda test: test.p_value) if len(tests) == len(concerns) else None
    claim = claims[0] if len(set(map(str, claims))) == 1 else SHARED_CLAIMS[first.kind]
    names = dict.fromkeys(each.test_name for each in concerns if each.test_name not in str(claim))
    source = series(names) + " tests" if names else None
    evidence: Words = join([source, largest_p(weakest)], ", ") if weakest else ""
    if weakest and first.kind == "linearity":
        shown = next(each.evidence for each in concerns if each.test is weakest)
        evidence = summed_up(tests, shown) if "(" in str(shown) else evidence
    return replace(
        first,
        claim=claim,
        evidence=evidence,
        response=_ALL_ROUGH if first.response == ROUGH else first.response,
    )


def _bends(by_model: Mapping[str, Concern], listed: Listing) -> Text:
    models: dict[str, list[str]] = {}
    for name, each in by_model.items():
        models.setdefault(each.along, []).append(name)
    parts = [f"to {along} for " + listed(names) for along, names in models.items()]
    return f"{SHARED_CLAIMS['linearity']} with respect " + join(parts, ", and ")


def _flagged_cases(
    by_model: Mapping[str, Concern], models: Text, listed: Listing
) -> Iterator[Text]:
    """Count the cases of several models at once, and then tell all the refits."""
    fewest, most = (int(f(each.size for each in by_model.values())) for f in (min, max))
    span = (" or " if most == fewest + 1 else " to ").join(
        map(apa.spelled if most < 10 else apa.count, sorted({fewest, most}))
    )
    found = f"outlying or influential cases ({span} per model) were identified " + models
    are_tested = any("outlier" in str(each.claim) for each in by_model.values())
    found = using(found, procedures.OUTLIERS) if are_tested else found
    yield found + " and were retained."
    outcomes = {name: each.without for name, each in by_model.items() if each.without}
    clauses = [
        say(template, models=listed(names))
        for template in (HELD, TOLD_ABOVE)
        if (names := [name for name, each in outcomes.items() if each == template])
    ]
    if all(each.without == HELD for each in by_model.values()):
        clauses = [say("the main conclusions held")]
    if clauses:
        told = "without those cases, " + join(clauses, ", but ") + "."
        yield using(told, procedures.WITHOUT_FLAGGED)
    for name, outcome in outcomes.items():
        if outcome not in (HELD, TOLD_ABOVE):
            cases = "cases" if by_model[name].size > 1 else "case"
            yield (
                f"without the {cases} identified for "
                + as_text(listed([name]))
                + ", "
                + outcome
                + "."
            )
