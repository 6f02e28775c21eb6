"""Fractional and infinite degrees of freedom, put into the findings of an ordinary fit."""

import itertools
import math
import re
from dataclasses import fields, is_dataclass

import numpy as np
import pytest

from support.results_models import results
from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.formulas.fit.covariance import Covariance
from twicefit.reporting.document.blocks import Paragraph, Table
from twicefit.reporting.style.standard_errors import errors_phrase


def fit_with(degrees, **options):
    rng = np.random.default_rng(0)
    rows = {"x": rng.normal(size=60), "g": list("abc") * 20}
    rows["y"] = rows["x"] + np.tile([0, 2, 4], 20) + rng.normal(size=60)
    found = results("y ~ x" if options else "y ~ x + g", rows, errors="hc2", **options)
    seen = set()

    def rewrite(part):
        if isinstance(part, tuple | list):
            for item in part:
                rewrite(item)
        elif is_dataclass(part) and id(part) not in seen:
            seen.add(id(part))
            if isinstance(part, Estimate | JointTest):
                name = "df" if isinstance(part, Estimate) else "df_error"
                object.__setattr__(part, name, next(degrees))
            rewrite([getattr(part, field.name) for field in fields(part)])

    rewrite(found.findings)
    return found


def headings(found, key):
    return [str(heading.text) for heading in found.blocks(Table)[key].headings]


def test_one_fractional_df_stays_in_the_heading():
    found = fit_with(itertools.repeat(21.6531))
    assert headings(found, "coefficients")[-2:] == ["t(21.65)", "p"]
    assert headings(found, "contrasts: g")[-2] == "t(21.65)"
    assert "error df = 21.65)" in str(found.blocks(Table)["terms"].note)
    assert "F(2, 21.65)" in found.text("g")


@pytest.mark.parametrize("options", [{}, {"then": ["g"]}])
def test_df_that_differ_by_row_get_a_column(options):
    found = fit_with(itertools.count(10.25), **options)
    for key in ("coefficients", "contrasts: g"):
        column = headings(found, key).index("df")
        assert headings(found, key)[column - 1] == "t"
        shown = [row[column] for row in found.cells(key) if row[1:] and row[1]]
        assert len(set(shown)) == len(shown) > 2
        assert all(cell.endswith(".25") for cell in shown)
    assert all(re.fullmatch(r"\d, \d+\.25", row[2]) for row in found.cells("terms")[:-1])
    assert "error df" not in str(found.blocks(Table)["terms"].note)


def test_infinite_df_name_z_and_chi_square():
    found = fit_with(itertools.repeat(math.inf))
    assert headings(found, "coefficients")[-2:] == ["z", "p"]
    assert headings(found, "terms")[2:4] == ["df", "χ²"]
    assert [row[2] for row in found.cells("terms")[:-1]] == ["1", "2"]
    assert "robust Wald χ²(2) = " in found.text("g")
    assert not any(re.search(r"∞|\binf\b", str(p.text)) for p in found.blocks(Paragraph).values())


def test_newey_west_errors_are_named_with_their_lags():
    found = results("y ~ x", {"x": [1, 2, 3, 4], "y": [2, 3, 5, 6]})
    assert str(errors_phrase(Covariance("hac", lags=3), found.fit.model, found.names)) == (
        "heteroscedasticity- and autocorrelation-consistent (Newey–West, three lags)"
    )
