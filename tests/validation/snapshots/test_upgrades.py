"""What a later release or library may change in a snapshot, and how real changes are told."""

import json
from pathlib import Path

import pandas as pd
import pytest

import twicefit
from twicefit.testing import assert_matches
from twicefit.validation.snapshots.drift import compare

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


@pytest.mark.parametrize("other", [{"term": "x | z=3"}, {"increment": 10.0}])
def test_only_an_earlier_format_may_have_chosen_other_findings(snapshot, other):
    content = json.loads(snapshot.read_bytes())
    content["associations"].append(content["associations"][0] | other | {"estimate": 7.0})
    snapshot.write_text(json.dumps(content))
    assert not twicefit.check(snapshot).passed

    content["versions"]["twicefit"] = "0.0.1"
    snapshot.write_text(json.dumps(content))
    (gone,) = twicefit.check(snapshot).outcomes[0].comparison.changes
    assert gone.is_gone
    assert gone.stored["estimate"] == 7.0

    content["format"] = 1
    snapshot.write_text(json.dumps(content))
    checks = twicefit.check(snapshot)
    assert checks.passed
    assert "does not report one stored finding" in " ".join(repr(checks).split())

    content["associations"][0]["estimate"] *= 1 + 1e-6
    snapshot.write_text(json.dumps(content))
    assert not twicefit.check(snapshot).passed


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


def test_the_findings_of_the_first_release_are_as_stored():
    checks = twicefit.check(Path(__file__).parents[2] / "stored" / "format_1" / "findings.json")
    assert checks.passed, repr(checks)
    assert all(outcome.comparison.compared > 200 for outcome in checks.outcomes)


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
