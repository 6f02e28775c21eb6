"""Groups are named as a careful author would name them."""

import re

import pandas as pd
import pytest

import twicefit
from twicefit.formulas.data.sources import open_table
from twicefit.formulas.model.binding import bind
from twicefit.reporting.style.frames import together, wherever
from twicefit.reporting.style.groups import Grouping
from twicefit.reporting.style.names import Names


@pytest.mark.parametrize(
    ("label", "levels", "expected"),
    [
        ("sex", ["F", "M"], "for female rats / for male rats"),
        ("protein source", ["Beef", "Cereal"], "in the beef group / in the cereal group"),
        ("species", ["Adelie", "Gentoo"], "for the Adelie species / for the Gentoo species"),
        ("fertilizer", ["F10", "F20"], "for Fertilizer F10 / for Fertilizer F20"),
        ("war", ["After", "Before"], "in the “after” period / in the “before” period"),
        ("treatment", ["Control", "Drug"], "in the control group / in the drug group"),
        ("country", ["Chile", "Peru"], "in Chile / in Peru"),
        ("shelf", ["1", "2"], "for Shelf 1 / for Shelf 2"),
        ("group", ["A", "B"], "in Group A / in Group B"),
        ("dose (mg)", ["1", "2"], "at a dose of 1 mg / at 2 mg"),
        ("number of pups", ["1", "4"], "for rats with one pup / for those with four pups"),
        ("fear", ["High", "Low"], "in the high-fear group / in the low-fear group"),
        ("vitamin D", ["No", "Yes"], "for rats without vitamin D / for those with it"),
        ("treated", ["no", "yes"], "for untreated rats / for treated rats"),
        ("study", ["Degree", "No degree"], "for rats with a degree / for those without one"),
        ("age", ["6", "8"], "at age 6 / at age 8"),
        ("smoker", ["no", "yes"], "for nonsmokers / for smokers"),
        (
            "weaned",
            ["no", "yes"],
            "for rats coded “no” on weaned / for those coded “yes” on weaned",
        ),
        ("condition", ["0", "1"], "for rats coded 0 on condition / for those coded 1 on condition"),
        ("study arm", ["0", "1"], "for rats coded 0 on study arm / for those coded 1 on study arm"),
        ("nonmember", ["0", "1"], "for members / for nonmembers"),
        ("smoking", ["0", "1"], "without smoking / with it"),
        ("male sex", ["0", "1"], "for female rats / for male rats"),
        ("sector", ["private", "public"], "in the private sector / in the public sector"),
        ("mate’s rank", ["high", "low"], "at the high level of mate’s rank / at the low level"),
        ("amount of oil (ml)", ["5", "8"], "with 5 ml of oil / with 8 ml"),
        ("race", ["B", "W"], "for rats whose race was B / for those whose race was W"),
        ("city", ["boston", "chicago"], "in Boston / in Chicago"),
        ("arm", ["drug", "treatment as usual"], "in the drug arm / in the treatment-as-usual arm"),
        ("age group", ["1–2", "3 or older"], "for rats aged 1–2 / for those aged 3 or older"),
        ("care", ["handled", "not handled"], "for handled rats / for nonhandled rats"),
        ("drug", ["high dose", "low dose"], "in the high-dose group / in the low-dose group"),
        ("pain", ["mild", "severe"], "for rats with mild pain / for those with severe pain"),
        ("beer", ["2 pints", "none"], "in the “2 pints” group / in the “none” group"),
        ("condition", ["no noise", "noise"], "in the no-noise condition / in the noise condition"),
        ("having a mate", ["0", "1"], "for rats without a mate / for those with one"),
        ("a nest box", ["0", "1"], "for rats without a nest box / for those with one"),
        ("being male", ["0", "1"], "for female rats / for male rats"),
        ("being on a diet", ["0", "1"], "for rats not on a diet / for those on a diet"),
        ("living alone", ["0", "1"], "for rats not living alone / for those living alone"),
        ("being a runt", ["0", "1"], "for rats that were not runts / for runts"),
        ("being lame", ["0", "1"], "for rats that were not lame / for lame rats"),
        ("delay", ["long", "short"], "in the long-delay group / in the short-delay group"),
        ("country", ["Chile", "UK"], "in Chile / in the UK"),
        ("cage", ["0", "1"], "for rats coded 0 on cage / for those coded 1 on cage"),
    ],
)
def test_two_groups_in_running_text(label, levels, expected):
    rows = pd.DataFrame({"y": [3, 1, 4, 1, 5, 9], "g": levels * 3})
    (model,) = bind("y ~ factor(g)", open_table(rows))
    names = Names(columns=model.sample.columns, labels={"g": label}, cases="rats")
    (factor,) = model.variables
    said = [names.where(factor, level, again=bool(i)) for i, level in enumerate(factor.levels)]
    assert " / ".join(said) == expected


LABELS = [
    ["cold days", "rainy days"],
    ["before the crisis", "during the crisis"],
    ["with a lawyer", "without help"],
    ["in the labor force", "not in the labor force"],
    ["who smoke", "who quit"],
    ["the front page", "the back page"],
    ["joke card", "did not say"],
    ["patients with diabetes", "controls"],
    ["Roy Rogers", "KFC"],
    ["0–10 cm", "10–30 cm"],
]


@pytest.mark.parametrize("name", ["period", "card type", "Obama’s lead", "type of crime", "diet"])
@pytest.mark.parametrize("levels", LABELS)
def test_a_label_stands_whole_in_every_frame(name, levels):
    grouping = Grouping(name=name, levels=levels, cases="rats")
    frames = [grouping.frame(each, again=each != levels[0]) for each in levels]
    for text in (together(frames), wherever(frames)):
        assert all(re.search(rf"(?<!\w){each}(?!\w)", text) for each in levels)


@pytest.mark.parametrize(
    ("levels", "where", "both"),
    [
        (LABELS[0], "on cold days", "cold days and rainy days"),
        (
            LABELS[1],
            "before the crisis",
            "the period before the crisis and the period during the crisis",
        ),
        (LABELS[2], "for rats with a lawyer", "rats with a lawyer and those without help"),
        (
            ["with a ban", "without a ban"],
            "for rats with a ban",
            "rats with a ban and those without one",
        ),
        (LABELS[4], "for rats who smoke", "rats who smoke and those who quit"),
        (LABELS[5], "for the front page", "the front page and the back page"),
        (LABELS[6], "in the “joke card” group", "the “joke card” and “did not say” groups"),
        (["no card", "joke card"], "in the no-card group", "the no-card and joke card groups"),
        (LABELS[8], "in the Roy Rogers group", "the Roy Rogers and KFC groups"),
        (LABELS[9], "at 0–10 cm", "0–10 cm and 10–30 cm"),
        (["in Boston", "in Houston"], "in Boston", "Boston and Houston"),
        (["rats told so", "rats left out"], "for rats told so", "rats told so and rats left out"),
        (
            ["not at all keen", "very keen"],
            "in the “not at all keen” group",
            "the “not at all keen” and “very keen” groups",
        ),
        (["White", "Black"], "in the White group", "the White and Black groups"),
    ],
)
def test_the_form_of_a_label_chooses_its_frame(levels, where, both):
    grouping = Grouping(name="owner’s choice", levels=levels, cases="rats")
    frames = [grouping.frame(each, again=each != levels[0]) for each in levels]
    assert (frames[0].where, together(frames)) == (where, both)


@pytest.mark.parametrize(
    ("values", "expected"), [([0, 1, 0, 1], "female (vs. male)"), ([0, 0.2, 0.5, 1], "female")]
)
def test_only_a_column_of_zeros_and_ones_is_read_by_its_name(values, expected):
    (model,) = bind("y ~ female", open_table(pd.DataFrame({"y": [3, 1, 4, 2], "female": values})))
    assert Names(columns=model.sample.columns).coefficient(model.columns[-1]) == expected


@pytest.mark.parametrize(
    ("labels", "sentence", "row"),
    [
        (
            ["without one", "with a heated nest"],
            "for rats without a heated nest / for those with one",
            "nest (yes vs. no)",
        ),
        (
            ["rats that were not", "rats that were weaned"],
            "for rats that were not weaned / for those that were weaned",
            "nest (weaned vs. not weaned)",
        ),
        (
            ["whose mother died", "controls"],
            "for rats whose mother died / for controls",
            "nest (controls vs. mother died)",
        ),
        (
            ["not exposed", "exposed to smoke"],
            "for rats not exposed / for those exposed to smoke",
            "nest (exposed to smoke vs. not exposed)",
        ),
        (
            ["away from the door", "by the door"],
            "for rats away from the door / for those by the door",
            "nest (by the door vs. away from the door)",
        ),
        (
            ["rats of young mothers", "rats of old mothers"],
            "for rats of young mothers / for those of old mothers",
            "nest (old mothers vs. young mothers)",
        ),
        (
            ["in good health", "in poor health"],
            "for rats in good health / for those in poor health",
            "nest (poor health vs. good health)",
        ),
        (
            ["fed soy", "fed beef"],
            "for rats fed soy / for those fed beef",
            "nest (beef vs. soy)",
        ),
        (
            ["kept alone", "kept in pairs"],
            "for rats kept alone / for those kept in pairs",
            "nest (kept in pairs vs. kept alone)",
        ),
    ],
)
def test_a_label_is_whole_in_a_sentence_and_short_in_a_table(labels, sentence, row):
    rows = pd.DataFrame({"y": [3, 1, 4, 1, 5, 9], "nest": ["a", "b"] * 3})
    (model,) = bind("y ~ nest", open_table(rows))
    given = dict(zip(("nest[a]", "nest[b]"), labels, strict=True))
    names = Names(columns=model.sample.columns, labels=given, cases="rats")
    (nest,) = model.variables
    assert f"{names.where(nest, 'a')} / {names.where(nest, 'b', again=True)}" == sentence
    assert names.coefficient(model.columns[-1]) == row


def test_a_definition_names_the_groups_that_it_tells_apart():
    rows = pd.DataFrame({"w": [3, 1, 4, 1, 5, 9], "u": ["ft", "m"] * 3})
    labels = {"u[ft]": "who guessed in feet", "u[m]": "who guessed in meters"}
    result = twicefit.fit(
        "y ~ u", rows, define=["y=ifelse(u == 'ft', w / 3, w)"], label=labels, cases="pupils"
    )
    expected = "w divided by 3 for pupils who guessed in feet, and w for the other pupils"
    assert expected in result.apa("method")


@pytest.mark.parametrize(
    ("levels", "expected"),
    [
        (["O. niveus", "O. exclamationis"], "for *O.\xa0niveus*"),
        (["Acer rubrum", "Quercus alba"], "for *Quercus\xa0alba*"),
        (["C. fraseri", "Acmena smithii"], "for *Acmena\xa0smithii*"),
        (["Giant panda", "Red panda"], "for the Red panda species"),
    ],
)
def test_only_a_latin_name_is_in_italics(levels, expected, tmp_path):
    rows = pd.DataFrame({"y": [3, 11, 4, 12, 5, 19], "species": levels * 3})
    twicefit.fit("y ~ species", rows, style="paper").report(tmp_path / "paper.md")
    assert expected in (tmp_path / "paper.md").read_text(encoding="utf-8")


def test_an_abbreviated_genus_shows_that_the_other_levels_are_species(tmp_path):
    rows = pd.DataFrame({"y": [3, 11, 4, 12, 5, 19], "host": ["C. fraseri", "Acmena smithii"] * 3})
    twicefit.fit("y ~ host", rows, style="paper").report(tmp_path / "paper.md")
    paper = (tmp_path / "paper.md").read_text(encoding="utf-8")
    assert "for *Acmena\xa0smithii*" in paper
    assert "Acmena smithii" not in paper
    assert "“*" not in paper


@pytest.mark.parametrize("name", ["month of capture", "season", "site", "year"])
@pytest.mark.parametrize(
    "verb", ["caught", "wild-caught", "first seen", "bred", "used", "tagged", "cut", "spawning"]
)
def test_a_participle_follows_the_cases(name, verb):
    early, late = levels = [f"{verb} in May", f"{verb} in June"]
    groups = Grouping(name=name, levels=levels, cases="trout")
    assert wherever([groups.frame(early)]) == f"for trout {early}"
    assert wherever([groups.frame(late, again=True)]) == f"for those {late}"


def test_the_groups_that_a_rule_keeps_are_named_as_in_the_results():
    rows = pd.DataFrame({"y": [3, 1, 4, 1, 5, 9], "s": ["Row", "Swim", "Gym"] * 2})
    (model,) = bind("y ~ s", open_table(rows))
    names = Names(columns=model.sample.columns, labels={"s[Row]": "rowers", "s[Swim]": "swimmers"})
    assert together(names.frames_of("s", ["Row", "Swim"], again=True)) == "rowers and swimmers"
