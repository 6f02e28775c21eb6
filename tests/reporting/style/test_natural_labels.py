"""Labels as authors write them, in the frames that they land in."""

import numpy as np
import pytest

import twicefit
from twicefit.reporting.document.text import runs
from twicefit.reporting.style.frames import together
from twicefit.reporting.style.groups import Grouping
from twicefit.reporting.style.levels import in_running_text
from twicefit.reporting.style.names import Names, axis_label
from twicefit.reporting.style.nouns import the


def _frames(name, levels):
    grouping = Grouping(name=name, levels=levels, cases="adults")
    return [grouping.frame(each, again=place > 0) for place, each in enumerate(levels)]


def _where(name, levels):
    return " / ".join(each.where for each in _frames(name, levels))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("working part-time", "for adults working part-time / for those not working part-time"),
        ("playing sports", "for adults playing sports / for those not playing sports"),
        ("working memory loss", "for adults with working memory loss / for those without it"),
        ("living in a big city", "for adults living in a big city / for other adults"),
        ("residence in the South", "for adults in the South / for those not in the South"),
        ("insurance status", "for adults with insurance / for those without it"),
        ("presence of pets", "for adults with pets / for those without them"),
        ("owns a car", "for adults owning a car / for those not owning a car"),
        ("prior conviction", "for adults with a prior conviction / for those without one"),
    ],
)
def test_a_yes_or_no(name, expected):
    assert _where(name, ["yes", "no"]) == expected


@pytest.mark.parametrize(
    ("name", "levels", "expected"),
    [
        ("year in school", ["freshman", "senior"], "in the freshman group / in the senior group"),
        ("social class", ["working", "upper"], "in the working class / in the upper class"),
        ("day", ["Monday", "Friday"], "on Monday / on Friday"),
        ("time of day", ["morning", "night"], "in the morning / at night"),
        ("therapy", ["patch only", "gum"], "in the patch-only group / in the gum group"),
        ("noise level", ["low", "high"], "at the low noise level / at the high level"),
    ],
)
def test_levels(name, levels, expected):
    assert _where(name, levels) == expected


def test_degrees_share_their_noun():
    assert together(_frames("noise level", ["low", "high"])) == "the low and high noise levels"


def test_regions_of_the_compass_have_capitals():
    assert in_running_text("midwest", ["midwest", "south"], "region") == "Midwest"


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("perceived harm (2–8)", "perceived harm"),
        ("depressive symptoms (0–60)", "depressive symptoms"),
        ("SAT score (200–800)", "SAT score"),
        ("employment (15–64)", "employment (15–64)"),
        ("children (0–5)", "children (0–5)"),
    ],
)
def test_the_range_of_a_scale_is_no_part_of_its_name(label, name):
    assert Names(labels={"x": label}).column("x") == name


def test_a_measure_of_a_definite_thing_is_definite():
    assert [the("length of the wing"), the("length of stay")] == [
        "the length of the wing",
        "length of stay",
    ]


def test_the_z_of_a_score_is_italic_or_absent():
    assert [each.text for each in runs("Size z (z score)") if each.styles] == ["z"]
    assert axis_label("IQ", "z score") == "IQ (Standardized)"


def test_a_slope_differs_between_those_with_and_without():
    random = np.random.default_rng(0)
    x, has = random.normal(size=80), np.arange(80) % 2
    data = {"x": x, "d": np.where(has, "yes", "no"), "y": 3 * x * has + random.normal(size=80)}
    result = twicefit.fit("y ~ x * d", data, label={"d": "dyslexia"}, cases="children")
    expected = "differed significantly between children with dyslexia and those without it"
    assert expected in result.apa("results")


@pytest.mark.parametrize(
    ("name", "cases", "expected"),
    [
        ("being employed", "arrestees", "for arrestees who were not employed"),
        ("being a freshman", "students", "for students who were not freshmen"),
        ("urban", "counties", "for counties that were not urban"),
        ("being infected", "trees", "for trees that were not infected"),
    ],
)
def test_the_rest_are_not_other_where_they_stand_alone(name, cases, expected):
    assert Grouping(name=name, levels=["no", "yes"], cases=cases).frame("no").where == expected


def test_kinds_of_the_cases_stand_before_them():
    cars = Grouping(name="origin", levels=["European", "Japanese"], cases="cars")
    schools = Grouping(name="type of school", levels=["private", "public"], cases="schools")
    pupils = Grouping(name="type of school", levels=["private", "public"], cases="pupils")
    assert [each.frame(each.levels[0]).where for each in (cars, schools, pupils)] == [
        "for European cars",
        "for private schools",
        "in the private group",
    ]


def _slope_sentence(label, x):
    y = x / x.std() + np.random.default_rng(0).normal(size=len(x))
    return twicefit.fit("y ~ x", {"x": x, "y": y}, label={"x": label}).apa("results")


@pytest.mark.parametrize(
    ("label", "top", "step"),
    [
        ("percentage of women", 90, "each 1-point increase in the percentage of women"),
        ("percentage of women", 0.9, "each 0.1-unit increase in the percentage of women"),
        ("poverty index", 90, "each 1-point increase in the poverty index"),
        ("body mass index", 90, "each 1-point increase in body mass index"),
        ("model year", 90, "each successive model year"),
        ("credit hours in art", 90, "each additional credit hour in art"),
    ],
)
def test_a_label_can_tell_its_unit(label, top, step):
    assert step in _slope_sentence(label, np.linspace(0, top, 40))
