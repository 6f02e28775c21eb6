"""Groups are named as a careful author would name them."""

import pandas as pd
import pytest

from twicefit.formulas.data.sources import open_table
from twicefit.formulas.model.binding import bind
from twicefit.reporting.style.names import Names


@pytest.mark.parametrize(
    ("label", "levels", "expected"),
    [
        ("sex", ["F", "M"], "for female rats / for male rats"),
        ("protein source", ["Beef", "Cereal"], "in the beef group / in the cereal group"),
        ("species", ["Adelie", "Gentoo"], "for the Adelie species / for the Gentoo species"),
        ("fertilizer", ["F10", "F20"], "for Fertilizer F10 / for Fertilizer F20"),
        ("war", ["After", "Before"], "in the period after war / in the period before war"),
        ("treatment", ["Control", "Drug"], "in the control group / in the drug group"),
        ("country", ["Chile", "Peru"], "in Chile / in Peru"),
        ("shelf", ["1", "2"], "for Shelf 1 / for Shelf 2"),
        ("group", ["A", "B"], "in Group A / in Group B"),
        ("dose (mg)", ["1", "2"], "at a dose of 1 mg / at 2 mg"),
        ("number of pups", ["1", "4"], "for rats with 1 pup / for those with 4 pups"),
        ("fear", ["High", "Low"], "for rats with high fear / for those with low fear"),
        ("vitamin D", ["No", "Yes"], "for rats without vitamin D / for those with it"),
        ("treated", ["no", "yes"], "for untreated rats / for treated rats"),
        ("study", ["Degree", "No degree"], "for rats with a degree / for those without one"),
        ("age", ["6", "8"], "at age 6 / at age 8"),
        ("smoker", ["no", "yes"], "for nonsmokers / for smokers"),
        ("weaned", ["no", "yes"], "for rats with weaned = no / for those with weaned = yes"),
        ("condition", ["0", "1"], "for rats with condition = 0 / for those with condition = 1"),
        ("study arm", ["0", "1"], "for rats with study arm = 0 / for those with study arm = 1"),
        ("nonmember", ["0", "1"], "for other rats / for nonmembers"),
        ("cage", ["0", "1"], "for rats with cage = 0 / for those with cage = 1"),
    ],
)
def test_two_groups_in_running_text(label, levels, expected):
    rows = pd.DataFrame({"y": [3, 1, 4, 1, 5, 9], "g": levels * 3})
    (model,) = bind("y ~ factor(g)", open_table(rows))
    names = Names(columns=model.sample.columns, labels={"g": label}, cases="rats")
    (factor,) = model.variables
    said = [names.group(factor, level, again=bool(i)) for i, level in enumerate(factor.levels)]
    assert " / ".join(map(" ".join, said)) == expected


@pytest.mark.parametrize(
    ("values", "expected"), [([0, 1, 0, 1], "female (vs. male)"), ([0, 0.2, 0.5, 1], "female")]
)
def test_only_a_column_of_zeros_and_ones_is_read_by_its_name(values, expected):
    (model,) = bind("y ~ female", open_table(pd.DataFrame({"y": [3, 1, 4, 2], "female": values})))
    assert Names(columns=model.sample.columns).coefficient(model.columns[-1]) == expected
