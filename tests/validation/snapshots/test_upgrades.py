"""What a later release or library may change in a snapshot, and how real changes are told."""

import json

import pandas as pd
import pytest

import twicefit
from twicefit.formulas.findings import search
from twicefit.testing import assert_matches
from twicefit.validation.snapshots.drift import TELLING, compare

ROWS = "x,y\n1,2\n2,3\n3,5\n4,6\n5,6\n6,9\n"


@pytest.fixture
def snapshot(tmp_path):
    (tmp_path / "rows.csv").write_bytes(ROWS.encode())
    twicefit.fit("y ~ x", tmp_path / "rows.csv").report(tmp_path / "a.json")
    return tmp_path / "a.json"


def row(term, estimate=1.0):
    return {"term": term, "estimate": estimate}


@pytest.mark.parametrize(
    ("old", "new", "drifts"),
    [
        ([], [row("a")], False),
        ([row("b")], [row("a", 2.0), row("b")], False),
        ([row("b")], [row("a"), row("b", 1.000001)], True),
        ([row("b")], [row("a"), row("c")], True),
        ([row("a"), row("b")], [row("a")], True),
        ([], [17], True),
    ],
)
def test_only_a_later_format_may_add_named_rows(old, new, drifts):
    fresh = {"format": 2, "rows": new}
    assert compare({"format": 1, "rows": old}, fresh, 1e-9).fails is drifts
    assert compare({"format": 2, "rows": old}, fresh, 1e-9).fails


def test_tied_names_may_swap():
    assert not compare({"inflated": ["a", "b"]}, {"inflated": ["b", "a"]}, 1e-9).fails
    assert compare({"inflated": ["a", "b"]}, {"inflated": ["b", "c"]}, 1e-9).fails


@pytest.mark.parametrize(
    ("key", "old", "new"),
    [
        # The same residuals under SciPy 1.17 and 1.18, and the same RESET under NumPy 2.4 and 2.6.
        ("p_value", 0.05108315642929859, 0.05108314729599418),
        ("statistic", 0.708200478051949, 0.7082004754045065),
    ],
)
def test_a_diagnostic_may_move_only_as_far_as_libraries_move_it(key, old, new):
    def fails(part, value, tolerance=1e-9):
        return compare({part: {key: old}}, {part: {key: value}}, tolerance).fails

    assert not fails("diagnostics", new)
    assert fails("diagnostics", old * 1.0001)
    assert fails("diagnostics", new, tolerance=0)
    assert fails("fit", new)


def test_a_median_residual_of_zero_is_judged_beside_the_largest():
    def report(median):
        return {"residual_quartiles": {"median": median, "max": 0.5}}

    assert not compare(report(1.1e-15), report(-2e-12), 1e-9).fails
    assert compare(report(1.1e-15), report(1e-6), 1e-9).fails


RETELLINGS = {
    "another slope": lambda c: c["associations"].append(c["associations"][0] | row("x | z=3", 7.0)),
    "another increment": lambda c: c["associations"][0].update(increment=10.0, change=7.0),
    "an effect size": lambda c: c["cohens_d"].append(row("x")),
    "a share that was told": lambda c: c["joint_tests"][0].update(omega_squared=0.5),
    "a described column": lambda c: c["descriptives"].append({"variable": "z", "mean": 1.0}),
    "a verdict": lambda c: c["diagnostics"]["verdicts"].update(normality="problem"),
    "a quoted ratio": lambda c: c["diagnostics"]["equal_variance"].update(sd_ratio=2.0),
    "the named rows": lambda c: c["diagnostics"]["influence"].update(named_rows=[2]),
    "a retest's verdict": lambda c: c["sensitivity"][0].update(change="lost"),
    "a reason": lambda c: c.update(standard_errors_reason="habit"),
}


@pytest.mark.parametrize("retelling", RETELLINGS)
def test_only_another_release_may_tell_other_findings(snapshot, retelling):
    fresh, stored = (json.loads(snapshot.read_bytes()) for _ in range(2))
    RETELLINGS[retelling](stored)
    assert compare(stored, fresh, 1e-9).fails
    stored["versions"]["twicefit"] = "0.0.1"
    drift = compare(stored, fresh, 1e-9)
    assert not drift.fails
    assert len(drift.retold) == 1


def test_a_passing_check_says_what_is_told_otherwise(snapshot):
    content = json.loads(snapshot.read_bytes())
    content["versions"]["twicefit"] = "0.0.1"
    RETELLINGS["a verdict"](content)
    snapshot.write_text(json.dumps(content))
    checks = twicefit.check(snapshot)
    assert checks.passed
    told = " ".join(repr(checks).split())
    assert 'findings otherwise in one place (normality went from "problem" to' in told
    (retold,) = checks.to_dict()["snapshots"][0]["comparison"]["retold"]
    assert retold["path"] == "diagnostics.verdicts.normality"

    snapshot.with_name("rows.csv").write_text(ROWS + "7,10\n")
    told = " ".join(repr(twicefit.check(snapshot)).split())
    assert 'normality went from "problem" to' in told
    assert "This release" not in told


@pytest.mark.parametrize(
    ("old", "new", "drifts"),
    [
        ({"contrasts": [row("a")]}, {"contrasts": [row("a", None)]}, True),
        ({"contrasts": [row("a")]}, {}, True),
        ({"contrasts": [row("a"), row("b")]}, {"contrasts": [row("c"), row("b", 2.0)]}, True),
        ({"sensitivity": [row("a") | {"change": "lost"}]}, {"sensitivity": [row("a", 2.0)]}, True),
        ({"coefficients": [row("a")]}, {"coefficients": [row("b")]}, True),
        ({"standard_errors": "classical"}, {"standard_errors": "hc3"}, True),
        (
            {"diagnostics": {"omission": row("a")}},
            {"diagnostics": {"omission": row("b", 2)}},
            False,
        ),
        ({"data_sets": [{"counts": [row("a")]}]}, {"data_sets": [{"counts": []}]}, False),
        ({"data_sets": [{"n": 5}]}, {"data_sets": [{"n": 6}]}, True),
    ],
)
def test_another_release_is_still_held_to_the_numbers(old, new, drifts):
    assert compare(old | {"versions": {"twicefit": "0.0.1"}}, new, 1e-9).fails is drifts


@pytest.mark.parametrize(
    ("key", "marks"),
    [
        ("sensitivity", {"analysis": "without"}),
        ("sensitivity_probes", {"analysis": "flagged"}),
        ("sensitivity_controls", {"analysis": "flagged"}),
        ("mediation_sensitivity", {}),
    ],
)
def test_a_refit_is_compared_only_if_it_omits_the_same_rows(key, marks):
    def report(release, omitted, estimate):
        return {
            "versions": {"twicefit": release},
            key: [row("x", estimate) | marks],
            "sensitivity_omitted_rows": omitted,
        }

    assert compare(report("1", [4], 1.0), report("2", [4], 2.0), 1e-9).fails
    assert not compare(report("1", [4], 1.0), report("2", [5], 2.0), 1e-9).fails


def test_every_list_of_findings_is_the_release_s_to_choose(snapshot):
    assert set(search._LISTS) <= TELLING
    assert {key for key in json.loads(snapshot.read_bytes()) if "sensitivity" in key} <= TELLING


@pytest.mark.parametrize("key", ["estimate", "std_error"])
def test_a_millionth_is_caught_across_releases(snapshot, key):
    content = json.loads(snapshot.read_bytes()) | {"format": 1, "versions": {"scipy": "1.0"}}
    content["coefficients"][1][key] *= 1 + 1e-6
    snapshot.write_text(json.dumps(content))
    told = repr(twicefit.check(snapshot))
    assert "failed. No printed statistic changed. 1 of" in told
    assert f"coefficients.x.{key}" in told


def test_changed_data_are_told_by_conclusions_and_printed_numbers(snapshot):
    snapshot.with_name("rows.csv").write_text(ROWS + "7,-9\n")
    told = " ".join(repr(twicefit.check(snapshot)).split())
    assert "n went from 6 to 7" in told
    assert "coefficients.x is now negative" in told
    assert "coefficients.x is no longer significant" in told
    # By hand, the slopes are 22.5 / 17.5 and -20 / 28.
    assert "coefficients.x.estimate 1.29 −0.71" in told
    assert "1.2857" not in told


def test_other_line_endings_pass_and_are_named(snapshot):
    snapshot.with_name("rows.csv").write_bytes(ROWS.replace("\n", "\r\n").encode())
    checks = twicefit.check(snapshot)
    assert checks.passed
    assert "Only the data file’s line endings changed." in repr(checks)


def test_a_bootstrap_may_move_in_its_last_digits_but_not_by_a_millionth():
    def report(low):
        return {"bootstrap": [{"term": "x", "bca_low": low}]}

    # A cubic's limit as two releases computed it.
    assert not compare(report(-440.3500674199169), report(-440.350067868652), 1e-9).fails
    assert compare(report(-440.35), report(-440.35 * (1 + 1e-6)), 1e-9).fails


@pytest.mark.parametrize("data", ['"rows.csv"', "{ x = %s, y = %s, z = %s }"])
def test_the_descriptives_of_a_chapter_are_compared_too(tmp_path, data):
    x, y, z = [1, 2, 3, 4, 5, 6], [2, 3, 5, 6, 6, 9], [4, 1, 5, 2, 8, 3]
    pd.DataFrame({"x": x, "y": y, "z": z}).to_csv(tmp_path / "rows.csv", index=False)
    (tmp_path / "study.toml").write_text(
        f'format = 2\nstyle = "paper"\ndata = {data % (x, y, z) if "%" in data else data}\n'
        'models.a.formula = "y ~ x"\nmodels.b.formula = "y ~ z"\n'
    )
    study, path = twicefit.run(tmp_path / "study.toml"), tmp_path / "study.json"
    study.report(path)
    written = path.read_bytes()
    assert twicefit.check(path, update=True).passed
    assert path.read_bytes() == written
    assert_matches(study, path)

    content = json.loads(written)
    content["data_sets"][0]["descriptives"][0]["mean"] *= 1 + 1e-6
    path.write_text(json.dumps(content))
    checks = twicefit.check(path)
    assert not checks.passed
    assert "descriptives.y.mean" in repr(checks)
    with pytest.raises(AssertionError, match=r"descriptives\.y\.mean"):
        assert_matches(study, path)
    twicefit.check(path, update=True)
    assert path.read_bytes() == written
