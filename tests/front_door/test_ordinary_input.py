"""Input as people bring it, through the command and `twicefit.fit`."""

import json

import pandas as pd
import pyreadstat
import pytest

import twicefit
from support.command import run

# By hand: Sxy = 18 and Sxx = 17.5 about the means 3.5 and 5.
FRAME = pd.DataFrame(
    {"y": [2, 4, 5, 4, 8, 7], "x": [1, 2, 3, 4, 5, 6], "region": ["NA", "EU", "AS"] * 2}
)
SLOPE = 18 / 17.5


@pytest.fixture
def report(tmp_path):
    def write(frame, *arguments):
        frame.to_csv(tmp_path / "data.csv", index=False)
        finished = run("report", tmp_path / "data.csv", *arguments, "-o", tmp_path / "out.json")
        if finished.status:
            return " ".join(finished.errors.split())
        return json.loads((tmp_path / "out.json").read_text(encoding="utf-8"))

    return write


def slope(result):
    return result.tidy().estimate.iloc[-1]


@pytest.mark.parametrize("code", ["-99", "−99", "-99.0"])
def test_a_negative_missing_code(report, code):
    frame = pd.concat([FRAME, pd.DataFrame({"y": [3], "x": [-99]})])
    result = report(frame, "y ~ x", "--missing", code)
    assert result["coefficients"][1]["estimate"] == pytest.approx(SLOPE)


def test_a_value_label_can_be_declared_missing(tmp_path):
    frame = pd.DataFrame({"y": [*FRAME.y, 3], "x": [*FRAME.x, 9]})
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels={"x": {9: "Refused"}})
    assert slope(twicefit.fit("y ~ x", tmp_path / "a.sav", missing="Refused")) == pytest.approx(
        SLOPE
    )


def test_a_sheet_with_a_row_of_sums(tmp_path):
    frame = FRAME[["region", "y", "x"]]
    for label in ("Total", None):
        rows = pd.DataFrame([*frame.values.tolist(), [label, 30, 21]], columns=frame.columns)
        rows.to_excel(tmp_path / f"{label}.xlsx", index=False)
    assert slope(twicefit.fit("y ~ x", tmp_path / "Total.xlsx")) == pytest.approx(SLOPE)
    with pytest.raises(twicefit.InputError, match="Row 7 holds the sums"):
        twicefit.fit("y ~ x", tmp_path / "None.xlsx")
    assert slope(twicefit.fit("y ~ x", tmp_path / "None.xlsx", rows=6)) == pytest.approx(SLOPE)


@pytest.mark.parametrize("index", ["x", ["region", "x"]])
def test_a_named_index_is_data(index):
    assert slope(twicefit.fit("y ~ x", FRAME.set_index(index))) == pytest.approx(SLOPE)


def test_a_series_is_a_table_of_one_column():
    assert slope(twicefit.fit("y ~ 1", FRAME.y)) == pytest.approx(5)


def test_unusable_frames_and_options_are_refused():
    with pytest.raises(twicefit.InputError, match="no lines to skip"):
        twicefit.fit("y ~ x", FRAME, start=3)
    with pytest.raises(twicefit.InputError, match="too large"):
        twicefit.fit("y ~ x", {"y": [1, 3, 2], "x": [1, 2, 10**400]})


def test_a_kept_code_can_be_predicted_for(report, tmp_path):
    (tmp_path / "new.csv").write_text("region\nNA\nEU\n", encoding="utf-8")
    cases = ["--predict", "region=NA", "--predict", tmp_path / "new.csv"]
    result = report(FRAME, "y ~ region", "--keep", "NA", *cases)
    assert [case["estimate"] for case in result["predictions"]] == pytest.approx([3, 3, 6])


@pytest.mark.parametrize("value", ["1,500", "1,5", "1,2,3"])
def test_a_typed_number_with_commas_is_refused(report, value):
    assert "decimal point" in report(FRAME, "y ~ x", "--predict", f"x={value}")


def test_a_typed_name_may_hold_a_comma_between_backticks(report):
    frame = FRAME.rename(columns={"x": "dose, mg"})
    result = report(frame, "y ~ `dose, mg`", "--predict", "y=0,`dose, mg`=3.5")
    assert result["predictions"][0]["estimate"] == pytest.approx(5)


def test_new_rows_as_a_series():
    result = twicefit.fit("y ~ x", FRAME)
    expected = result.predict(FRAME)
    pd.testing.assert_frame_equal(result.predict(FRAME.iloc[0]), expected[:1])
    pd.testing.assert_frame_equal(result.predict(FRAME.x), expected)
    with pytest.raises(twicefit.InputError, match="not a number"):
        result.predict({"x": [[1], [1, 2]]})
