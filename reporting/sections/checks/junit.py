"""JUnit XML, which CI systems show as test results."""

from collections.abc import Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from twicefit.reporting.document.text import Words, printable
from twicefit.validation.outcomes import (
    CheckOutcome,
    ClaimsOutcome,
    ManuscriptOutcome,
    SnapshotOutcome,
)

from .claims import explanation, quantity
from .reasons import reason
from .report import brief_text, check_report, verdict

# Jenkins' schema requires the count of errors, and allows that of skipped cases on a suite only.
_COUNTS = {"tests": "testcase", "failures": "failure", "errors": "error"}
_SUITE_COUNTS = _COUNTS | {"skipped": "skipped"}


def junit(outcomes: Sequence[CheckOutcome]) -> bytes:
    root, suites = Element("testsuites", name="twicefit check"), {}
    for outcome in outcomes:
        if outcome.file not in suites:
            suites[outcome.file] = SubElement(root, "testsuite", name=printable(outcome.file))
        if isinstance(outcome, ClaimsOutcome):
            _add_claims(suites[outcome.file], outcome)
        elif isinstance(outcome, ManuscriptOutcome):
            _add_manuscript(suites[outcome.file], outcome)
        else:
            _add_snapshot(suites[outcome.file], outcome)
    for element in (root, *root):
        for count, tag in (_COUNTS if element is root else _SUITE_COUNTS).items():
            element.set(count, str(len(list(element.iter(tag)))))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)) + b"\n"


def _add_claims(suite: Element, outcome: ClaimsOutcome) -> None:
    for judged in outcome.sources:
        for judgement in judged.judgements:
            claim = judgement.claim
            case = _case(suite, f"{judged.source}: {quantity(claim)} ({claim.printed.text})")
            if judgement.fails or judgement.status == "data not available":
                tag = "failure" if judgement.fails else "skipped"
                _mark(case, tag, explanation(judgement, judged))
    if outcome.is_unchecked:
        _mark(_case(suite, "Some figure can be checked"), "failure", verdict(outcome).text)


def _add_manuscript(suite: Element, outcome: ManuscriptOutcome) -> None:
    for result in outcome.results:
        case = _case(suite, f"{result.printed.place}: {result.printed.text}")
        if result.status != "agrees":
            tag = "failure" if result.fails else "skipped"
            _mark(case, tag, reason(result, has_analysis=outcome.against is not None))
    if outcome.is_unchecked:
        _mark(_case(suite, "Some result can be checked"), "failure", verdict(outcome).text)


def _add_snapshot(suite: Element, outcome: SnapshotOutcome) -> None:
    case = _case(suite, outcome.name or "Snapshot")
    if outcome.fails:
        _mark(case, "failure", verdict(outcome).text).text = brief_text(check_report([outcome]))


def _case(suite: Element, name: str) -> Element:
    return SubElement(suite, "testcase", classname=suite.attrib["name"], name=printable(name))


def _mark(case: Element, tag: str, message: Words) -> Element:
    return SubElement(case, tag, message=printable(str(message)).strip())
