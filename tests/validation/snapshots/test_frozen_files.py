"""The files in tests/stored, which every release must open whole."""

import json
from pathlib import Path

import pytest

import twicefit
from twicefit.analysis_files.loading import TOML_FORMAT
from twicefit.checking.snapshots import analyses
from twicefit.output import JSON_FORMAT
from twicefit.testing import assert_matches
from twicefit.validation.snapshots.drift import RECORD_OF_RUN, compare

STORED = Path(__file__).parents[2] / "stored"
# Each analysis file, the report that it wrote, and how many analyses they hold.
REPORTS = [
    ("format_1/analysis.toml", "report.json", 5),
    ("format_1/findings.toml", "findings.json", 3),
    ("format_2/analysis.toml", "report.json", 10),
    ("format_2/claims.toml", "exercise.json", 1),
]


@pytest.mark.parametrize(("analysis", "report", "count"), REPORTS)
def test_a_report_reruns_and_its_analysis_file_still_gives_it(analysis, report, count):
    report = (STORED / analysis).with_name(report)
    checks = twicefit.check(report)
    assert checks.passed, repr(checks)
    assert len(checks.outcomes) == count
    for outcome in checks.outcomes:
        assert outcome.comparison.compared > 4 * len(outcome.comparison.retold)
    study = twicefit.run(STORED / analysis)
    assert_matches(study, report)
    assert study.apa()


@pytest.mark.parametrize("number", range(1, max(TOML_FORMAT, JSON_FORMAT) + 1))
def test_claims_are_judged_as_they_were(number):
    (outcome,) = twicefit.check(STORED / f"format_{number}" / "claims.toml").outcomes
    assert not outcome.fails
    assert outcome.counts == {
        "reproduces": 7,
        "erratum": 2,
        "rounded": 1,
        "within Monte Carlo error": 1,
        "data not available": 1,
    }


def test_a_later_release_that_moves_any_number_fails():
    def floats(node):
        for key, value in node.items() if isinstance(node, dict) else enumerate(node):
            if isinstance(value, dict | list):
                yield from floats(value)
            elif type(value) is float and key not in ("increment", "min_digits"):
                yield node, key

    text, tried = (STORED / "format_2" / "report.json").read_bytes(), 0
    for stored, fresh in zip(*(analyses(json.loads(text)).values() for _ in range(2)), strict=True):
        for part in stored.keys() - set(RECORD_OF_RUN):
            old, new = {part: stored[part]}, {part: fresh[part], "versions": {"twicefit": "99"}}
            for node, key in list(floats(new)):
                value, tried = node[key], tried + 1
                node[key] += max(abs(value), 1) * 1e-3
                assert compare(old, new, 1e-9).fails, (part, key)
                node[key] = value
    assert tried > 2000
