"""A factorial design is told order by order, and a three-way interaction in words."""

from itertools import product

import pandas as pd

import twicefit

LABELS = {
    **{"a[0]": "controls", "a[1]": "patients", "b[0]": "men", "b[1]": "women"},
    **{"c[0]": "children", "c[1]": "adults", "a": "group", "b": "sex", "c": "age"},
}


def fitted(mean):
    """Each cell has its mean − 1, + 0 and + 1, so the error variance is 1, on 16 df."""
    rows = [(*at, mean(*at) + e) for at in product((0, 1), repeat=3) for e in (-1, 0, 1)]
    data = pd.DataFrame(rows, columns=["a", "b", "c", "y"])
    return twicefit.fit("y ~ a * b * c", data, label=LABELS, se="classical")


def test_a_three_way_interaction_is_split_by_its_third_factor():
    told = str(fitted(lambda a, b, c: 6 * a * b * c).apa("a:b:c"))
    # Among adults the difference in differences is 6, with a variance of 4/3: F = 27.
    assert (
        "The interaction between group and sex was significant for adults, F(1, 16) = 27.00, "
        "p < .001, but not for children, F(1, 16) = 0.00"
    ) in told
    assert "For children, the mean did not differ significantly by group at either level" in told
    assert "significantly higher for patients than for controls only among women." in told
    assert told.index("Overall, there were significant interactions") < told.index("main effects")


def test_main_effects_follow_every_two_way_interaction():
    result = fitted(lambda a, b, c: 6 * a * b + 6 * b * c)
    assert "main effect" not in str(result.apa("a:b"))
    assert "There were significant main effects of group," in str(result.apa("b:c"))
    assert "the interactions qualify these results" in str(result.apa("b:c"))


def test_no_pronoun_follows_observed_rates():
    events = {(0, 0): 5, (0, 1): 6, (1, 0): 20, (1, 1): 21}
    rows = [(*at, int(i < k), i % 7) for at, k in events.items() for i in range(30)]
    data = pd.DataFrame(rows, columns=["a", "b", "y", "x"])
    told = str(twicefit.fit("y ~ a * b + x", data, family="binomial", duplicates="keep").apa())
    assert "The observed rate was 68.3% (41 of 60)" in told
    assert "They did not differ" not in told


def test_a_main_effect_of_two_groups_is_one_sentence():
    told = str(fitted(lambda a, b, c: 2 * a).apa("a"))
    # A difference of 2 between groups of 12: F = 4 / (1/6).
    assert "F(1, 16) = 24.00" in told
    assert told.count("significantly") == 1


def test_levels_with_one_verdict_share_a_sentence():
    rows = [(a, g, 9 * a * (g == "r") + e) for a in (0, 1) for g in "pqr" for e in (-1, 0, 1)]
    data = pd.DataFrame(rows, columns=["a", "g", "y"])
    told = str(twicefit.fit("y ~ a * g", data, se="classical").apa("a:g"))
    assert told.count("The comparison was not significant") == 1
    assert told.index("significantly higher") < told.index("The comparison was not")


def test_a_significant_simple_test_gets_its_direction():
    rows = [
        (a, b, 9 * a * (b == 2) + e) for a, b in product(range(3), repeat=2) for e in (-1, 0, 1)
    ]
    data = pd.DataFrame(rows, columns=["a", "b", "y"]).replace(
        {"a": dict(enumerate("pqr")), "b": dict(enumerate("stu"))}
    )
    labels = {"a[p]": "infants", "a[r]": "adults", "a[q]": "teenagers"}
    labels |= {"b[s]": "nonsmokers", "b[t]": "quitters", "b[u]": "smokers"}
    told = str(twicefit.fit("y ~ a * b", data, label=labels, se="classical").apa("a:b"))
    # The means 0, 9 and 18 of three cases each: 3 × 162 / 2 = 243.
    assert "by a among smokers, F(2, 18) = 243.00, p < .001, but not among nonsmokers" in told
    assert "Among smokers, the mean was highest for adults and lowest for infants." in told
