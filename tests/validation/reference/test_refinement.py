"""The quick solution of wide designs, against the solution in 240-bit fixed point."""

import numpy as np
import pytest

from twicefit.formulas.data.sources import open_table
from twicefit.formulas.model.binding import bind
from twicefit.validation.reference import refinement, solution
from twicefit.validation.reference.design import Design


def wide_design(formula, seed, *, offset=0.0, noise=1.0):
    random = np.random.default_rng(seed)
    group, (x, errors) = random.integers(60, size=400), random.normal(size=(2, 400))
    rows = {"g": group, "area": group // 7, "x": x + offset, "w": random.uniform(0.1, 9, 400)}
    rows["y"] = x + group % 3 + noise * errors
    return Design(bind(formula, open_table(rows), weights="w" if seed % 2 else None)[0])


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    "formula",
    ["y ~ x + factor(g)", "y ~ factor(area) + factor(g) + x + I(2 * x)", "y ~ 0 + factor(g) + x"],
)
def test_refining_gives_the_fixed_point_solution(formula, seed, monkeypatch):
    design = wide_design(formula, seed, offset=2000)
    monkeypatch.setattr(refinement, "_PANEL_COLUMNS", 25)
    with monkeypatch.context() as patch:
        patch.delattr(solution, "factorise")
        quick = solution.Solution.of(design)
    monkeypatch.setattr(solution, "refined", lambda *_: None)
    exact = solution.Solution.of(design)
    assert quick.kept == exact.kept
    for name in ("coefficients", "transform"):
        gap = (getattr(quick, name) - getattr(exact, name)).high
        assert np.abs(gap).max() < 1e-19 * np.abs(getattr(exact, name).high).max()
    assert quick.null_space == pytest.approx(exact.null_space, abs=1e-15)
    for name in ("ss_error", "ss_model"):
        assert abs(getattr(quick, name) / getattr(exact, name) - 1) < 1e-17


@pytest.mark.parametrize("awkward", [{"offset": 1e9}, {"noise": 1e-9}])
def test_refining_declines_what_needs_more_digits(awkward, monkeypatch):
    monkeypatch.delattr(solution, "factorise")
    with pytest.raises(NameError, match="factorise"):
        solution.Solution.of(wide_design("y ~ x + factor(g)", 0, **awkward))
