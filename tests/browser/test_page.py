"""The page in Chromium. Expected numbers are R's, from lm() on the same rows, or the API's."""

import docx
import numpy as np
import pandas as pd
import pyreadstat
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import twicefit
from support.app_server import serving
from support.command import PENGUINS


def assert_accessible(tab):
    for scheme in ("light", "dark"):
        tab.page.emulate_media(color_scheme=scheme)
        found = Axe().run(tab.page).response["violations"]
        grave = [each for each in found if each["impact"] in ("serious", "critical")]
        assert not [(each["id"], each["nodes"][0]["html"]) for each in grave], scheme
    assert tab.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def same_as(tab, tmp_path, formula, data=PENGUINS, **options):
    """Hold the page's saved analysis against one that is given to the API."""
    saved = tab.download("Analysis file", tmp_path)
    (tmp_path / data.name).write_bytes(data.read_bytes())
    found, wanted = twicefit.run(saved).to_dict(), twicefit.fit(formula, data, **options).to_dict()
    for key in ("n", "standard_errors", "coefficients", "steps"):
        assert found[key] == wanted[key]
    effects = [
        {row["term"] + str(round(row["estimate"], 6)) for row in each["mediation"]}
        for each in (found, wanted)
    ]
    assert effects[0] == effects[1]
    return saved


def test_two_choices_by_keyboard_lead_to_a_word_document(tab):
    assert_accessible(tab)
    tab.penguins()
    tab.field("Choose what to explain").focus()
    for key in [*"mass", "Enter", *"_mm", "ArrowDown", "ArrowDown"]:
        tab.page.keyboard.press(key)
    assert_accessible(tab)
    tab.page.keyboard.press("Enter")
    expect(tab.formula).to_have_value("body_mass_g ~ flipper_length_mm")
    tab.reads("49.69")
    tab.sees("Up to date")
    assert tab.page.evaluate("document.querySelector('.sheet img').naturalWidth") > 0
    expect(tab.page.locator(".undrawn")).to_have_count(0)
    assert_accessible(tab)
    with tab.page.expect_download() as download:
        tab.button("Download for Word").press("Enter")
    assert "49.69" in " ".join(p.text for p in docx.Document(download.value.path()).paragraphs)


def test_choices_make_an_analysis_that_survives_reloading_and_reopening(tab, new_tab, tmp_path):
    tab.penguins()
    tab.button("Outcome: body_mass_g").click()
    tab.button("Predictor: sex").click()
    tab.field("Use body_mass_g as").select_option(label="Logarithm")
    tab.field("Reference group of sex").select_option("male")
    tab.button("Step").click()
    tab.pick("Add a predictor to step 2", "flipper")
    tab.field("Use flipper_length_mm as").select_option(label="Curve")
    tab.button("Interaction").click()
    tab.section("Exclusions")
    tab.pick("Add a condition on a column", "island")
    tab.field("Comparison").select_option(label="is not")
    tab.field("Value").select_option("Dream")
    tab.field("Why the others are left out").fill("for the storm")
    tab.page.keyboard.press("Enter")
    tab.section("Errors")
    tab.field("Standard errors").select_option("hc2")
    tab.field("Confidence level").fill("90%")
    tab.section("Labels")
    tab.field("Labels: sex").fill("the bird's sex")
    tab.reads("the bird’s sex")

    tab.page.reload()
    tab.reads("for the storm")
    curve = "poly(flipper_length_mm, 2, raw = TRUE)"
    options = {"where": "island != 'Dream'", "se": "hc2", "reference": {"sex": "male"}}
    options["level"] = 0.9
    saved = same_as(
        tab, tmp_path, "log(body_mass_g) ~ sex", then=f"{curve} + sex:{curve}", **options
    )

    other = new_tab()
    other.open(saved)
    other.sees("This analysis was made for penguins.csv")
    other.open(PENGUINS)
    other.reads("for the storm")
    expect(other.field("Use flipper_length_mm as")).to_have_value("quadratic")
    expect(other.field("Reference group of sex")).to_have_value("male")
    other.button("Remove sex").click()
    expect(other.formula).to_have_value(f"log(body_mass_g) ~ {curve}")
    other.reads("for the storm")
    expect(tab.formula).to_have_value("log(body_mass_g) ~ sex")


def test_a_mistake_is_explained_beside_its_control_and_loses_nothing(tab):
    tab.penguins()
    tab.formula.fill("body_mass_g ~ sex * species")
    expect(tab.button("Remove sex × species")).to_be_visible()
    tab.reads("333")
    for key in ("End", "ArrowLeft", "ArrowLeft", "Backspace"):
        tab.formula.press(key)
    expect(tab.report).to_have_count(0)
    expect(tab.place("Formula").get_by_role("alert")).to_contain_text("Did you mean 'species'?")
    tab.sees("Out of date")
    expect(tab.button("Download for Word")).to_be_disabled()
    tab.page.keyboard.press("i")
    tab.reads("333")

    for title in ("Scales", "Exclusions", "Mediation", "Errors", "Tests", "Labels", "Reading"):
        tab.section(title)
    tab.field("Lags").fill("2")
    alert = tab.place("Lags").get_by_role("alert")
    expect(alert).to_contain_text("Standard errors: Newey-West")
    assert "--" not in tab.page.locator(".builder").inner_text()
    assert_accessible(tab)
    tab.button("Undo").click()
    tab.reads("333")
    expect(tab.field("Lags")).to_have_value("")


def test_questions_and_remedies_are_buttons(tab, tmp_path):
    rng = np.random.default_rng(1)
    age = rng.integers(20, 60, 120)
    score = (age - 30) ** 2 / 40 + rng.normal(size=120)
    frame = pd.DataFrame({"age": np.where(np.arange(120) < 5, -99, age), "score": score})
    tab.drop("study.csv", frame.to_csv(index=False))
    tab.sees("120 rows")
    tab.choose("score", "age")
    answer = tab.page.get_by_role("button", name="stands for a missing value")
    expect(answer).to_be_visible()
    assert_accessible(tab)
    assert 'formula = "score ~ age"' in tab.download("Analysis file", tmp_path).read_text()
    answer.press("Enter")
    tab.reads("115")
    expect(tab.page.get_by_role("region", name="Document")).to_be_focused()
    tab.button("I(age^2)").first.press("Enter")
    expect(tab.formula).to_have_value("score ~ age + I(age^2)")
    expect(tab.page.get_by_role("region", name="Document")).to_be_focused()
    tab.button("Report style: Paper, to hand in").click()
    expect(tab.field("Report style")).to_have_value("paper")


def test_the_focus_stays_near_a_control_that_is_removed(tab):
    tab.penguins()
    tab.choose("body_mass_g", "bill_length_mm")
    tab.button("Remove bill_length_mm").press("Enter")
    expect(tab.field("Add a predictor")).to_be_focused()


def test_long_work_is_cancelled_while_another_tab_goes_on(tab, new_tab):
    tab.penguins()
    tab.formula.fill("body_mass_g ~ flipper_length_mm * species * sex")
    tab.reads("333")
    tab.section("Tests")
    tab.field("Bootstrap resamples").fill("1,000,000")
    expect(
        tab.page.locator("[role=progressbar][aria-valuenow][aria-label*=ootstrap]")
    ).to_be_visible()
    other = new_tab()
    other.penguins()
    other.choose("bill_length_mm", "sex")
    other.reads("3.76")
    tab.button("Cancel").click()
    tab.sees("Cancelled. Out of date")
    expect(tab.report).to_have_count(0)
    tab.field("Bootstrap resamples").fill("")
    tab.reads("333")


def test_a_wide_survey_gives_a_scale_a_mediation_and_a_second_model(tab, tmp_path):
    rng = np.random.default_rng(2)
    x, trait = rng.normal(size=(2, 80))
    items = {
        f"q{j}": (3 + sign * (trait + x / 2) + rng.normal(size=80) / 2).round().clip(1, 5)
        for j, sign in enumerate([1, 1, -1])
    }
    others = {f"v{j}": rng.normal(size=80) for j in range(1995)}
    frame = pd.DataFrame({**others, **items, "x": x, "y": trait + x + rng.normal(size=80)})
    data = tmp_path / "survey.sav"
    pyreadstat.write_sav(frame, data, column_labels={"q2": "I worry a lot"})
    tab.open(data)
    tab.sees("2,000 columns")
    tab.field("Search the columns").fill("worry")
    expect(tab.page.get_by_role("rowheader")).to_have_text(["q2I worry a lot"])

    tab.section("Scales")
    tab.pick("Name of a new scale", "calm")
    tab.pick("Add items", "q0", "q1", "q2")
    tab.page.keyboard.press("Escape")
    tab.field("Reverse q2").check()
    tab.choose("y", "x")
    tab.section("Mediation")
    tab.pick("Add a mediator", "calm")
    tab.reads("indirect effect")
    same_as(tab, tmp_path, "y ~ x", data, scale="calm=q0,q1,-q2", mediator="calm")

    tab.button("Model").click()
    tab.choose("calm", "x")
    tab.field("Heading of this model").fill("Calm Rises With X")
    tab.page.get_by_label("Side by side").select_option(label="All, with CIs")
    tab.reads("Calm Rises With X")
    tab.reads("indirect effect")


def test_logistic_models_fixed_effects_and_serial_paths_are_chosen(tab, new_tab, tmp_path):
    tab.penguins()
    tab.choose("sex", "flipper")
    expect(tab.field("Kind of model")).to_have_value("binomial")
    tab.reads("odds")
    tab.button("Remove sex").click()
    tab.pick("Choose what to explain", "mass")
    tab.section("Errors")
    tab.field("Standard errors").select_option("classical")
    tab.place("Fixed effects").get_by_role("combobox").click()
    tab.page.get_by_role("option", name="species").click()
    expect(tab.formula).to_have_value("body_mass_g ~ flipper_length_mm | species")
    tab.reads("40.71")
    tab.button("Remove species").click()

    tab.section("Mediation")
    tab.pick("Add a mediator", "depth", "bill_length")
    tab.field("Each leads to the next").check()
    tab.pick("Add a moderator of the first path", "sex")
    mediators = [
        "bill_depth_mm ~ flipper_length_mm * sex",
        "bill_length_mm ~ flipper_length_mm * sex + bill_depth_mm",
    ]
    options = {"mediator": mediators, "focal": "flipper_length_mm", "se": "classical"}
    saved = same_as(tab, tmp_path, "body_mass_g ~ flipper_length_mm", **options)

    # A covariate that is added later reaches every path, even in an analysis that was reopened.
    other = new_tab()
    other.open(saved, PENGUINS)
    other.section("Mediation")
    expect(other.field("Each leads to the next")).to_be_checked()
    other.pick("Add a predictor", "island")
    options["mediator"] = [f"{each} + island" for each in mediators]
    same_as(other, tmp_path, "body_mass_g ~ flipper_length_mm + island", **options)
    assert_accessible(other)


def test_a_choice_in_one_model_leaves_the_others_as_they_were(tab, tmp_path):
    def terms():
        study = twicefit.run(tab.download("Analysis file", tmp_path))
        return [len(study[name].to_dict()["coefficients"]) - 1 for name in study]

    rng = np.random.default_rng(3)
    frame = pd.DataFrame(
        {"y": rng.normal(size=60), "rank": [1, 2, 3] * 20, "dose": [0, 2, 4, 6] * 15}
    )
    ranks = {"rank": {1: "low", 2: "middle", 3: "high"}}
    pyreadstat.write_sav(frame, data := tmp_path / "ranks.sav", variable_value_labels=ranks)
    tab.open(data)
    tab.sees("60 rows")
    tab.choose("y", "rank", "dose")
    tab.field("Reference group of rank").select_option("high")
    tab.button("Model").click()
    tab.choose("y", "rank", "dose")
    tab.field("Use rank as").select_option(label="Numbers")
    assert terms() == [2 + 1, 1 + 1]
    tab.field("Use dose as").select_option(label="Groups")
    tab.field("Reference group of dose").select_option("6")
    assert terms() == [2 + 1, 1 + 3]
    tab.formula.press("End")
    tab.formula.press("Space")  # The choices are read again from the formula.
    tab.reads("Model 2")
    expect(tab.field("Use rank as")).to_have_value("numbers")
    tab.button("Model 1").click()
    expect(tab.field("Reference group of rank")).to_have_value("high")


def test_a_workbook_asks_for_its_sheet_and_worded_answers_are_ranked(tab, tmp_path):
    frame = pd.DataFrame({"x": range(30), "mood": ["meh"] * 9 + ["ok", "meh", "yay"] * 7})
    with pd.ExcelWriter(data := tmp_path / "waves.xlsx") as workbook:
        frame[:10].to_excel(workbook, sheet_name="Pilot", index=False)
        frame.to_excel(workbook, sheet_name="Main", index=False)
    tab.open(data)
    tab.page.get_by_role("button", name="'Main'").click()
    tab.sees("30 rows")
    tab.section("Scales")
    tab.pick("Name of a new scale", "cheer")
    tab.pick("Add items", "mood")
    for answer in ("meh", "ok", "yay"):
        tab.button(answer).click()
    tab.choose("cheer", "x")
    tab.reads("1.70")  # The mean: (16 + 2 * 7 + 3 * 7) / 30.


def test_users_text_stays_text(tab):
    names = ["<img src=x onerror=alert(1)>", "constructor", "a`b</code>"]
    rows = [f"{i * i % 7},<b>{'xy'[i % 2]}</b>,{i}" for i in range(20)]
    tab.drop("<i>.csv", "\n".join([",".join(names), *rows]))
    tab.sees("20 rows")
    tab.choose(*names)
    for text in (*names, "<b>y</b>"):
        tab.reads(text)
    expect(tab.page.locator("img[src=x], [onerror]")).to_have_count(0)


def test_a_manuscript_is_checked_alone_and_against_the_analysis(tab):
    tab.drop("paper.md", "Sex predicted body mass, R² = .18, F(1, 331) = 72.69, p < .001.")
    tab.reads("paper.md")
    expect(tab.report).not_to_contain_text("72.96")
    assert_accessible(tab)
    tab.open(PENGUINS, button="Open…")
    tab.sees("344 rows")
    tab.choose("body_mass_g", "sex")
    tab.section("Errors")
    tab.field("Standard errors").select_option("classical")
    tab.page.get_by_role("tab", name="Manuscript").click()
    tab.reads("72.96")


def test_the_command_opens_an_analysis_file_with_its_data(new_tab, tmp_path):
    with serving(tmp_path, PENGUINS.with_suffix(".toml")) as served:
        tab = new_tab(served.address)
        tab.reads("Body Mass of Palmer Penguins")
        expect(tab.field("Add a predictor to step 3")).to_be_visible()
    tab.button("Remove species").click()
    tab.sees("twicefit is no longer running")
