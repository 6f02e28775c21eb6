"""The cross-check can fail: a fault in either engine stops the report and names the quantity."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from support.command import PENGUINS, run
from twicefit.formulas.distributions import tails
from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.statsmodels_engine import engine, least_squares, standard_design
from twicefit.validation.reference import design as reference_design
from twicefit.validation.reference import engine as reference_engine
from twicefit.validation.reference import solution as reference_solution


def wrap(monkeypatch, owner, name, spoil):
    original = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args, **kwargs: spoil(original(*args, **kwargs)))


def df_off_by_one(monkeypatch):
    off = property(lambda self: self.solution.n - self.solution.rank + 1)
    monkeypatch.setattr(engine.StatsmodelsEngine, "df_error", off)


def z_for_t_in_p(monkeypatch):
    monkeypatch.setattr(tails, "t_tail", lambda t, df: (stats.norm.sf(t), stats.norm.logsf(t)))


def z_for_t_in_interval(monkeypatch):
    monkeypatch.setattr(reference_engine, "t_quantile", lambda tail, df: stats.norm.isf(tail))


def wrong_dummy(monkeypatch):
    wrap(monkeypatch, standard_design, "design_matrix", lambda x: x[:, [0, 1, 3, 2]])


def one_case_in_the_wrong_group(monkeypatch):
    def spoil(x):
        x[0, 2] = 1 - x[0, 2]
        return x

    wrap(monkeypatch, standard_design, "design_matrix", spoil)


def lost_row(monkeypatch):
    wrap(monkeypatch, reference_solution.Solution, "of", lambda fit: fit.without(np.array([5])))


def row_lost_but_still_counted(monkeypatch):
    blocks = reference_design.Design.blocks
    monkeypatch.setattr(
        reference_design.Design, "blocks", lambda self, _: blocks(self, np.array([5]))
    )


def seventh_digit(monkeypatch):
    def spoil(rows):
        wrong = "flipper_length_mm"
        return [replace(r, estimate=r.estimate + 1e-5) if r.term == wrong else r for r in rows]

    wrap(monkeypatch, engine.StatsmodelsEngine, "estimates", spoil)


def lost_column(monkeypatch):
    wrap(
        monkeypatch,
        least_squares,
        "_decide_rank",
        lambda found: (found[0], found[1][:-1], found[2]),
    )


def hc2_for_hc3(monkeypatch):
    scores = least_squares.LeastSquares._row_scores
    monkeypatch.setattr(
        least_squares.LeastSquares, "_row_scores", lambda self, _: scores(self, Covariance("hc2"))
    )


def narrow_prediction_interval(monkeypatch):
    wrap(
        monkeypatch,
        engine.StatsmodelsEngine,
        "predictions",
        lambda p: replace(p, pred_low=p.conf_low),
    )


def wrong_tukey_tail(monkeypatch):
    range_tail = tails.range_tail
    monkeypatch.setattr(tails, "range_tail", lambda q, means, df: range_tail(q, means + 1, df))


@pytest.mark.parametrize(
    ("plant", "quantity"),
    [
        (df_off_by_one, "df_error"),
        (z_for_t_in_p, "p value of (Intercept)"),
        (z_for_t_in_interval, "lower confidence limit of (Intercept)"),
        (wrong_dummy, "estimate of species[Chinstrap]"),
        (one_case_in_the_wrong_group, "residual SD"),
        (lost_row, "the model's n"),
        (row_lost_but_still_counted, "residual SD"),
        (seventh_digit, "estimate of flipper_length_mm"),
        (lost_column, "rank of the design, at species[Gentoo]"),
        (hc2_for_hc3, "standard error of flipper_length_mm"),
        (narrow_prediction_interval, "pred_low"),
        (wrong_tukey_tail, "p value"),
    ],
)
def test_fault_stops_the_report(plant, quantity, monkeypatch, tmp_path):
    plant(monkeypatch)
    outputs = ["-o", tmp_path / "report.html", "-o", tmp_path / "report.json"]
    case = ["--predict", "flipper_length_mm=200,species=Adelie"]
    done = run("report", PENGUINS, "body_mass_g ~ flipper_length_mm + species", *case, *outputs)
    assert done.status == 1
    assert "cross-check failed" in done.errors
    assert quantity in done.errors
    assert not done.output
    assert not list(tmp_path.iterdir())
