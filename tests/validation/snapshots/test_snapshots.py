"""JSON reports, rerun and compared."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest

import twicefit
from support.checked_files import MODEL, ROWS, study
from twicefit import InputError
from twicefit.analysis_files.study import run
from twicefit.checking.checks import check
from twicefit.cli import run as command
from twicefit.testing import assert_matches, assert_reproduces
from twicefit.validation.snapshots.drift import compare

FRAME = pd.DataFrame({"x": [1, 2, 3, 4], "y": [2, 3, 5, 6]})


@pytest.fixture
def snapshot(tmp_path):
    run(study(tmp_path)).report(tmp_path / "report.json")
    return tmp_path / "report.json"


def edit(path, change):
    content = json.loads(path.read_text(encoding="utf-8"))
    change(content)
    path.write_text(json.dumps(content))


def moved(path, **options):
    rows = check(path, **options).to_dict()["snapshots"]
    return [change["path"] for row in rows for change in row["comparison"]["changes"]]


def test_every_kind_of_analysis_reruns_after_its_folder_has_moved(tmp_path):
    entries = """
[models.file]
predict = ["new.csv", { x = 2 }, "x=3"]
permute = 99
[models.inline]
data = { x = [1, 2, 3, 5], y = [2, 3, 5, 6] }
[summary.table]
data = "table.csv"
delimiter = ";"
n = 20
outcome = "y"
[summary.lists]
variables = ["x", "y"]
means = [0, 1]
sds = [1, 2]
correlations = [[0.3]]
n = 20
outcome = "y"
[summary.slope]
b = 1
se = 0.5
n = 20
[summary.r]
r = 0.3
n = 20
[simulate.rows]
formula = "y ~ x"
n = 6
count = 20
[simulate.stated]
slope = 1
sigma = 1
sd_x = 1
n = [5, 9]
count = 20
[power.plan]
r = 0.3
power = 0.8
[dist.tail]
distribution = "F"
value = 3
df1 = 2
df2 = 9
"""
    old = study(tmp_path / "old", MODEL + entries).parent
    (old / "new.csv").write_text("x\n7\n")
    (old / "table.csv").write_text("Variable;M;SD;1\ny;1;2;\nx;3;4;0.5\n")
    (old / "out").mkdir()
    result = run(old / "study.toml")
    result.report(old / "out" / "all.json")
    result["table"].report(old / "out" / "table.json")
    new = old.rename(tmp_path / "new")
    checks = check(new / "out")
    assert checks.passed, repr(checks)
    assert len(checks.outcomes) == 11
    (new / "table.csv").write_text("Variable;M;SD;1\ny;1;2;\nx;3;4;0.6\n")
    assert [o.name for o in check(new / "out").outcomes if o.fails] == ["table", None]
    assert check(new / "out", update=True).passed
    assert check(new / "out").passed


def test_drift_is_shown_and_the_tolerance_is_adjustable(snapshot, capsys):
    edit(snapshot, lambda c: c["coefficients"][1].update(estimate=1.4 * (1 + 1e-8)))
    edit(snapshot, lambda c: c["versions"].update(numpy="1.0"))
    assert moved(snapshot) == ["coefficients.x.estimate"]
    assert command(["check", str(snapshot), "--junit", str(snapshot.with_suffix(".xml"))]) == 1
    assert "The data are unchanged. Versions changed: numpy from 1.0" in capsys.readouterr().out
    failure = ElementTree.parse(snapshot.with_suffix(".xml")).find(".//failure")
    assert "coefficients.x.estimate" in failure.text
    assert command(["check", str(snapshot), "--tolerance", "1e-7"]) == 0


def test_every_number_of_the_results_is_compared(snapshot):
    def leaves(node):
        for key, value in node.items() if isinstance(node, dict) else enumerate(node):
            if isinstance(value, dict | list):
                yield from leaves(value)
            elif type(value) in (int, float):
                yield node, key

    stored, fresh = (json.loads(snapshot.read_text(encoding="utf-8")) for _ in range(2))
    loose = {
        id(node)
        for part in ("diagnostics", "bootstrap", "residual_quartiles")
        for node, _ in leaves(stored[part])
    }
    unnoticed = []
    for node, key in leaves(stored):
        value = node[key]
        node[key] += max(abs(value), 1e-3) * (1e-5 if id(node) in loose else 1e-7)
        if not compare(stored, fresh, 1e-9).fails:
            unnoticed.append(key)
        node[key] = value
    assert unnoticed == ["format", "min_digits", "compared"]


@pytest.mark.parametrize(
    ("old", "new", "drifts"),
    [
        ({"estimate": 0.0, "std_error": 0.3}, {"estimate": 2e-17, "std_error": 0.3}, False),
        ({"estimate": 0.0, "std_error": 3e-17}, {"estimate": 2e-17, "std_error": 3e-17}, True),
        ({"skewness": -1e-16}, {"skewness": 3e-16}, False),
        ({"p_value": 1e-30}, {"p_value": 2e-30}, True),
        ({"p_value": 1e-300}, {"p_value": 1.00000001e-300}, False),
        ({"p_value": 1e-300}, {"p_value": 0.0}, True),
        ({"p_value": None}, {"p_value": 0.5}, True),
        ({"df": 3}, {"df": 3.0}, False),
        ({"n": 10**10}, {"n": 10**10 + 1}, True),
        ({"exact": True}, {"exact": 1}, True),
        ({"verdict": "caution"}, {"verdict": "problem"}, True),
        ({"rows": [1]}, {"rows": [1, 2]}, True),
        ({"rows": [{"term": "a"}, {"term": "b"}]}, {"rows": [{"term": "b"}, {"term": "a"}]}, False),
        ({"rows": [{"term": "a"}, {"term": "b"}]}, {"rows": [{"term": "a"}, {"term": "c"}]}, True),
        ({"n": 1}, {"n": 1, "added": 2}, False),
        ({"n": 1, "vanished": None}, {"n": 1}, True),
    ],
)
def test_what_counts_as_drift(old, new, drifts):
    assert compare(old, new, 1e-9).fails is drifts


def test_changed_data_fail_even_if_no_number_moves_until_updated(snapshot, capsys):
    snapshot.with_name("rows.csv").write_text(ROWS.replace("b,3", "b,4"))
    assert command(["check", str(snapshot)]) == 1
    assert "are as stored. The data have changed." in capsys.readouterr().out
    assert command(["check", str(snapshot), "--update"]) == 0
    run(snapshot.with_name("study.toml")).report(snapshot.with_name("new.json"))
    assert snapshot.read_bytes() == snapshot.with_name("new.json").read_bytes()


def test_a_report_without_its_data_fails_and_is_not_updated(snapshot):
    before = snapshot.read_bytes()
    snapshot.with_name("rows.csv").unlink()
    checks = check(snapshot, update=True)
    assert not checks
    assert "Its data are not available" in repr(checks)
    assert snapshot.read_bytes() == before


def test_a_report_on_a_frame_needs_the_frame(tmp_path, snapshot):
    path = tmp_path / "frame.json"
    twicefit.fit("y ~ x", FRAME).report(path)
    with pytest.raises(AssertionError, match="data=frame"):
        assert_reproduces(path)
    assert_reproduces(path, data=FRAME)
    assert "The data have changed" in repr(check(path, data=FRAME * 2))
    with pytest.raises(InputError, match="Leave out data"):
        check(snapshot, data=FRAME)


def test_an_answer_cannot_be_rerun_but_can_be_matched(tmp_path):
    path, result = tmp_path / "test.json", twicefit.fit("y ~ x", FRAME)
    result.test("x > 1").report(path)
    assert "does not record how it was made" in repr(check(path))
    assert_matches(result.test("x > 1"), path)
    with pytest.raises(AssertionError, match="p_value"):
        assert_matches(result.test("x > 0"), path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": 3}', "format 3.*Upgrade"),
        ('{\n  "format": 1,\n  "n": ', "not valid JSON"),
        ('[{"format": 1}]', "no format number"),
    ],
)
def test_a_damaged_or_newer_report_is_refused_even_in_a_folder(text, message, snapshot):
    snapshot.with_name("other.json").write_text(text)
    with pytest.raises(InputError, match=message):
        check(snapshot.parent)


@pytest.mark.parametrize(
    "change",
    [
        {"options": {"formula": 3}},
        {"options": {"new": 1}},
        {"data": {"path": 3}},
        {"kind": []},
        {"original_fit": {}},
    ],
)
def test_a_record_that_cannot_be_followed_fails_without_a_traceback(change, snapshot):
    edit(snapshot, lambda content: content.update(change))
    assert "not rerun" in repr(check(snapshot))


def test_the_check_s_own_json_is_no_snapshot(snapshot):
    arguments = ["check", str(snapshot.parent), "-o", str(snapshot.with_name("checks.json"))]
    assert [command(arguments), command(arguments)] == [0, 0]
    assert command(["check", str(snapshot), "-o", str(snapshot)]) == 2


def test_the_manual_names_every_key_of_a_model_s_report(snapshot):
    pages = (Path(__file__).parents[3] / "docs").glob("*.md")
    schema = "".join(page.read_text(encoding="utf-8") for page in pages)
    content = json.loads(snapshot.read_text(encoding="utf-8"))
    keys = [*content, *content["fit"], *content["coefficients"][0], *content["cross_check"]]
    assert [key for key in keys if f"`{key}`" not in schema] == []
