"""The findings in a manuscript, and how much of it could be checked."""

from collections.abc import Sequence
from typing import Any

from twicefit.reporting.document.blocks import (
    Block,
    Heading,
    Paragraph,
    Row,
    Section,
    Table,
    Verdict,
)
from twicefit.reporting.document.text import Text, join, say, series, styled
from twicefit.reporting.style import apa
from twicefit.validation.manuscripts.judgement import JudgedResult
from twicefit.validation.outcomes import ManuscriptOutcome

from .reasons import consequence, reason

FINDINGS = "findings"
"""The key of the one section that the terminal shows."""
_MOST_LISTED = 500
_TITLES = {
    "doubted": "Numbers That Do Not Fit, but May Have a Good Reason",
    "foreign": "Results That Belong to No Model Given",
    "unchecked": "Results That Could Not Be Checked",
    "agrees": "Results That Agree",
}


def verdict(outcome: ManuscriptOutcome, key: str) -> Verdict:
    if outcome.obstacle:
        return Verdict(outcome.file, "not checked", "bad", outcome.obstacle, key=key)
    doubted = sum(map(_is_doubted, outcome.results))
    doubts = f"Not fitting, but perhaps for a good reason: {apa.count(doubted)} (see the report)."
    account = join(
        [_coverage(outcome), _tally(outcome), doubts if doubted else "", *outcome.remarks]
    )
    if outcome.findings:
        count = apa.count(len(outcome.findings))
        return Verdict(outcome.file, f"{count} to look at", "bad", account, key=key)
    if outcome.is_unchecked:
        return Verdict(outcome.file, "not checked", "bad", account, key=key)
    return Verdict(outcome.file, "passed", "good", account, key=key)


def blocks(outcome: ManuscriptOutcome, *, is_brief: bool) -> list[Block]:
    has_analysis = outcome.against is not None
    found: list[Block] = []
    if findings := outcome.findings:
        listed = [
            Paragraph(
                say(
                    "{place}: “{text}” {reason}",
                    place=styled(apa.capitalized(str(each.printed.place)), "bold"),
                    text=each.printed.text,
                    reason=reason(each, has_analysis=has_analysis),
                )
            )
            for each in findings
        ]
        found.append(Section(say("To Look at in {f}", f=outcome.file), tuple(listed), key=FINDINGS))
    if is_brief:
        return found
    groups: dict[str, list[JudgedResult]] = {key: [] for key in _TITLES}
    for each in outcome.results:
        if _is_doubted(each):
            groups["doubted"].append(each)
        elif has_analysis and not each.match and not each.fails:
            groups["foreign"].append(each)
        elif not each.fails:
            groups[each.status].append(each)
    return found + [_table(key, group) for key, group in groups.items() if group]


def manuscript_numbers(outcome: ManuscriptOutcome) -> dict[str, Any]:
    return {
        "path": outcome.file,
        "against": outcome.against,
        "failed": outcome.fails,
        "obstacle": outcome.obstacle or None,
        "results": [
            {
                "text": each.printed.text,
                "where": str(each.printed.place),
                "status": each.status,
                "reason": str(reason(each, has_analysis=outcome.against is not None)),
                "against_data": each.match is not None,
                "stale": bool(each.match and each.match.is_stale),
                "changes_conclusion": each.fails and bool(consequence(each)),
            }
            for each in outcome.results
        ],
    }


def _is_doubted(result: JudgedResult) -> bool:
    return result.status == "unchecked" and result.doubted is not None


def _table(key: str, results: Sequence[JudgedResult]) -> Table:
    rest = len(results) - _MOST_LISTED
    return Table(
        key=key,
        title=_TITLES[key],
        headings=tuple(Heading(text, align="left") for text in ("Place", "As printed", "Remark")),
        rows=tuple(
            Row((str(each.printed.place), each.printed.text, reason(each, has_analysis=False)))
            for each in results[:_MOST_LISTED]
        ),
        note=f"The JSON form of this report lists {apa.count(rest)} more." if rest > 0 else "",
    )


def _coverage(outcome: ManuscriptOutcome) -> Text:
    total = len(outcome.results)
    found = say(
        "Results found: {total}. Checked: {checked}.",
        total=apa.count(total),
        checked=apa.count(total - outcome.counts["unchecked"]),
    )
    if outcome.against is None:
        return found + " Without the data, they were tested only against one another."
    matched = sum(each.match is not None for each in outcome.results)
    return found + say(
        " Compared with {against}: {matched}. Belonging to no model given: {rest}.",
        against=outcome.against,
        matched=apa.count(matched),
        rest=apa.count(total - matched),
    )


def _tally(outcome: ManuscriptOutcome) -> Text:
    findings, counts = outcome.findings, outcome.counts
    if not findings:
        if outcome.is_unchecked and outcome.against:
            return say("Check that this is the analysis that the manuscript reports.")
        if outcome.is_unchecked:
            return say("Compare the manuscript with its analysis, with --against.")
        return Text()
    kinds = [
        (counts["differs"], "differs from the analysis", "differ from the analysis"),
        (
            counts["inconsistent"],
            "has numbers that do not fit together",
            "have numbers that do not fit together",
        ),
    ]
    told = [f"{apa.count(n)} {one if n == 1 else many}" for n, one, many in kinds if n]
    turned = sum(bool(consequence(each)) for each in findings)
    is_stale = any(each.match and each.match.is_stale for each in findings)
    return join(
        [
            say("Of those checked, {told}.", told=series(told)),
            f"In {apa.count(turned)}, the conclusion would change." if turned else "",
            "" if is_stale else "Such slips are common, and usually come from copying by hand.",
        ]
    )
