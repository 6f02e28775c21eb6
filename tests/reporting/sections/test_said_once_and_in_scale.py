"""A paper says each thing once, on a scale that it names, under titles that hide nothing."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import twicefit
from twicefit.reporting.document.assembly import walk
from twicefit.reporting.document.blocks import Figure, Table
from twicefit.reporting.style.marks import unmarked
from twicefit.reporting.style.nouns import centre_of
from twicefit.reporting.style.units import of_a_difference

THOUSANDS = "thousands of dollars"


def rows():
    draw = np.random.default_rng(3)
    z, w, noise = draw.normal(size=(3, 120))
    x = z + draw.normal(0, 0.5, 120)
    frame = pd.DataFrame({"x": x, "z": z, "w": w, "y": 20 + x - 3 * z + noise / 2})
    return frame.assign(arm=["drug", "sham"] * 60, diet=["beef", "corn", "pork"] * 40)


def fit(formula, data=None, **options):
    return twicefit.fit(formula, rows() if data is None else data, **options)


def exhibits(result, kind=Table):
    return {each.key: each for each in walk(result.document.blocks) if isinstance(each, kind)}


def cells(row):
    return [unmarked(str(each)) for each in row.cells]


def chapter(folder, data, head, *formulas):
    data.to_csv(folder / "rows.csv", index=False)
    models = "".join(f'[models.m{i}]\nformula = "{each}"\n' for i, each in enumerate(formulas))
    top = 'format = 2\ndata = "rows.csv"\nse = "classical"\n'
    (folder / "study.toml").write_text(f"{top}{head}\n{models}")
    study = twicefit.run(folder / "study.toml")
    return study, next(t for t in exhibits(study).values() if "Entries are un" in str(t.note))


def test_a_chapter_tells_a_reversal_once_and_its_table_follows_the_text(tmp_path):
    head = f'focal = "x"\n[unit]\ny = "{THOUSANDS}"'
    study, table = chapter(tmp_path, rows(), head, "y ~ x", "y ~ x + z", "y ~ x + z + w")
    alone, text = stats.linregress(rows().x, rows().y), study.apa()
    assert text.count(f"t(118) = −{-alone.slope / alone.stderr:.2f}") == 1
    assert text.count("changed sign, from −") == 1
    assert "Without adjustment" not in text
    assert f"Coefficients are in {THOUSANDS}." in str(table.note)
    assert ["R²", f"{alone.rvalue**2:.2f}"[1:]] in [cells(row)[:2] for row in table.rows]


@pytest.mark.parametrize(("t", "is_noted"), [(2.15, True), (5, False)])
def test_a_shared_table_warns_of_tukey_only_where_a_verdict_differs(tmp_path, t, is_noted):
    # With 57 df, t is significant from 2.00 alone and from 2.41 by Tukey's method.
    errors = stats.norm.ppf((np.arange(20) + 0.5) / 20)
    gap = t * errors.std(ddof=1) * np.sqrt(2 / 20)
    data = pd.DataFrame({"diet": np.repeat(["beef", "corn", "pork"], 20), "w": rows().w[:60]})
    data["y"] = np.concatenate([errors, errors + gap, errors + 9])
    _, table = chapter(tmp_path, data, 'focal = "diet"', "y ~ diet", "y ~ diet + w")
    assert ("Tukey’s adjustment in the text" in str(table.note)) == is_noted


def test_every_table_of_coefficients_names_a_scale_that_the_text_multiplies_out():
    result = fit("y ~ x * arm", unit={"y": THOUSANDS}, bootstrap=200, test="x = 1", se="hc3")
    tabled = [
        t for t in exhibits(result).values() if any("b" in str(h.text).split() for h in t.headings)
    ]
    assert len(tabled) >= 3
    for table in [*tabled, exhibits(result)["tests"]]:
        assert THOUSANDS in str(table.note), table.key
    assert f"; in {THOUSANDS}, interaction b = " in result.apa()
    assert f"Coefficients are in {THOUSANDS}." in result.apa("analysis")


def test_a_mediation_names_its_scale_and_both_kinds_of_error():
    result = fit("y ~ x", mediator="z", bootstrap=200, unit={"z": THOUSANDS})
    note = str(exhibits(result)["mediation_paths"].note)
    assert f"Coefficients predicting z are in {THOUSANDS}." in note
    assert "Other standard errors were" in result.apa("analysis")


@pytest.mark.parametrize(("unit", "least"), [({"x": "mm"}, "1,600"), ({}, "1600")])
def test_only_years_lose_their_commas(unit, least):
    result = fit("y ~ x", rows().assign(x=np.arange(1600, 1720)), unit=unit)
    row = cells(exhibits(result)["descriptives"].rows[1])
    assert any(each.startswith(least) for each in row)


def test_labels_are_read_as_a_person_would():
    assert of_a_difference(None, "theory of mind score") == "points"
    assert of_a_difference(None, "year of first score") == "units"
    assert centre_of("wife’s height") == "mean height of the wives"


def with_slope(slope, spread):
    data = rows()
    line = stats.linregress(data.x, data.w)
    return data.assign(y=5 + slope * data.x + spread * (data.w - line.slope * data.x))


@pytest.mark.parametrize(("slope", "words"), [(0.4147, "$0.415 higher"), (0.4132, "$0.41 higher")])
def test_a_size_never_looks_like_a_misrounded_coefficient(slope, words):
    assert words in fit("y ~ x", with_slope(slope, 0.3), unit={"y": "dollars"}).apa()


def test_a_clear_coefficient_has_two_digits():
    assert "b = 0.0061," in fit("y ~ x", with_slope(0.0061, 0.02)).apa()


@pytest.mark.parametrize(
    ("formula", "ending"),
    [
        ("y ~ x * z + w", "X, Z, Their Interaction, and W"),
        ("y ~ x * z + x * w", "X, Z, W, and Two Interactions"),
        ("y ~ x | diet", "X, With Fixed Effects for Diet"),
    ],
)
def test_a_title_hides_nothing(formula, ending):
    assert str(fit(formula).document.title).lower().endswith(ending.lower())


def test_a_design_has_one_order_of_factors_and_an_error_row():
    result = fit("y ~ arm * diet", se="hc3")
    tables, data = exhibits(result), rows()
    assert str(tables["means: arm:diet"].title).endswith("by Arm and Diet")
    assert str(exhibits(result, Figure)["finding"].title).endswith("a Function of Arm and Diet")
    squares = ((data.y - data.groupby(["arm", "diet"]).y.transform("mean")) ** 2).sum()
    assert cells(tables["terms"].rows[-1]) == ["Error", f"{squares:.2f}", "114"]


def test_a_predictor_that_faded_has_one_verdict():
    data = rows().assign(y=lambda d: d.z + np.sin(np.arange(120)))
    text = fit("y ~ x + arm", data, then="z").apa()
    assert "was significant in Step 1 but not in the final model" in text
    assert "associated with x" not in text
