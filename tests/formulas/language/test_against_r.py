"""Generated formulas against R's model.matrix, as stored by model_matrices.R."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from support.formula_tables import TypedTable
from twicefit.formulas.common.errors import FormulaError
from twicefit.formulas.model.binding import bind
from twicefit.formulas.model.new_rows import new_rows
from twicefit.formulas.statsmodels_engine.design import design_at, design_matrix

STORED = json.loads(Path(__file__).with_name("model_matrices.json").read_text(encoding="utf-8"))
TABLE = TypedTable(STORED["data"])
VANISHING = re.compile("crosses a term with itself|is not among those before it|leaves no term")


def digest(model):
    matrix = np.hstack([model.outcome.values, design_matrix(model)])
    rows, columns = (np.arange(1, size + 1) for size in matrix.shape)
    return np.array([np.sin(rows), np.sqrt(rows)]) @ matrix @ np.log(1 + columns)


@pytest.fixture(scope="module")
def accepted():
    """The cases that hold no term that R would silently lose."""
    models = []
    for text, width, *sums in STORED["cases"]:
        try:
            models.append((text, bind(text, TABLE)[0], width, sums))
        except FormulaError as error:
            if not VANISHING.search(str(error)):
                raise
    assert len(models) >= 300
    return models


def test_outcome_and_columns_match_r_in_value_and_order(accepted):
    for text, model, width, sums in accepted:
        assert len(model.columns) == width, text
        assert digest(model) == pytest.approx(sums, rel=1e-9), text


def test_the_formula_as_understood_gives_the_same_model(accepted):
    for text, model, _, sums in accepted:
        (again,) = bind(model.formula, TABLE)
        assert again.formula == model.formula, text
        assert [c.name for c in again.columns] == [c.name for c in model.columns], text
        assert digest(again) == pytest.approx(sums, rel=1e-9), text


def test_new_rows_that_repeat_the_data_repeat_its_design(accepted):
    few = TypedTable({name: cells[3:5] for name, cells in STORED["data"].items()})
    for text, model, _, _ in accepted:
        actual = design_at(model, new_rows(model, few))
        np.testing.assert_allclose(actual, design_matrix(model)[3:5], 1e-12, 1e-12, err_msg=text)
