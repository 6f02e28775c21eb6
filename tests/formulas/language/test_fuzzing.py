"""Whatever is typed gives a sound model or one of our errors.

For a longer, unseeded run: FUZZ_EXAMPLES=20000 pytest tests/formulas/language/test_fuzzing.py
"""

import os
from contextlib import suppress

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support.formula_tables import study
from twicefit.formulas.common.errors import FormulaError, InputError
from twicefit.formulas.fit.requests import Point
from twicefit.formulas.language.parser import OPERATORS
from twicefit.formulas.language.translation import FUNCTIONS
from twicefit.formulas.model.binding import bind
from twicefit.formulas.model.hypotheses import parse_hypothesis
from twicefit.formulas.model.new_rows import new_rows, rows_at
from twicefit.formulas.statsmodels_engine.design import design_at, design_matrix

EXAMPLES = os.environ.get("FUZZ_EXAMPLES")
fuzzing = settings(
    max_examples=int(EXAMPLES or 150),
    derandomize=not EXAMPLES,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

OTHER = [5, 3, 8, 1, 9, 2, 7, 4, 6, 12, 10, 11]
TABLE = study(**{"a b": [None, *OTHER[1:]], "x-1": OTHER, "big": [1e300, -1e308, *OTHER[2:]]})
(MODEL,) = bind("y ~ x * h + g + I(z^2)", TABLE)
CONSTANTS = ["0", "1", "2", "0.5", "1e308", "1e-320", "'a'", "'high'", "TRUE", "c(2, 4)", "."]
OPTIONS = ["", "", "", ", 2", ", 'b'", ", df = 4", ", raw = T", ", FALSE", ", levels = 1:3"]
PIECES = [*TABLE.names, *CONSTANTS, *OPERATORS, *"()[],;`'\\ ", "log(", "I(", "g[b]", "hv"]

soup = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=12).map("".join)
operators = st.sampled_from([*OPERATORS[1:-1], *"+++**:"])
functions = st.sampled_from([*FUNCTIONS, *["I", "", "-", "!", "poly", "bs", "factor", "scale"] * 3])
expressions = st.recursive(
    st.sampled_from(TABLE.names[1:] * 3 + CONSTANTS),
    lambda inner: (
        st.builds("{} {} {}".format, inner, operators, inner)
        | st.builds("{}({}{})".format, functions, inner, st.sampled_from(OPTIONS))
    ),
    max_leaves=5,
)


@fuzzing
@given(st.just("y") | expressions, expressions | soup, st.lists(expressions, max_size=1))
def test_any_formula(left, right, then):
    try:
        model, *later = bind(f"{left} ~ {right}", TABLE, then=then)
    except InputError:
        return
    design = design_matrix(model)
    assert design.shape == (model.sample.n, len(model.columns))
    assert np.isfinite(design).all()
    if later:
        assert np.array_equal(design_matrix(later[0])[:, : design.shape[1]], design)
        assert len(bind(later[0].formula, TABLE)[0].terms) == len(later[0].terms)
    else:
        assert np.array_equal(design_matrix(bind(model.formula, TABLE)[0]), design)
    with suppress(InputError):
        assert np.isfinite(design_at(model, rows_at(model, [Point()]))).all()
    with suppress(InputError):
        assert np.isfinite(design_at(model, new_rows(model, TABLE))).all()


@fuzzing
@given(st.text(max_size=6) | soup)
def test_any_column_name(name):
    if not name or name in TABLE.names:
        return
    table = study(**{name: OTHER})
    escaped = name.replace("\\", "\\\\").replace("`", "\\`")
    (model,) = bind(f"`y` ~ `{escaped}`", table)
    assert design_matrix(bind(model.formula, table)[0])[:, 1].tolist() == OTHER
    (combination,) = parse_hypothesis(f"`{escaped}` = 0", model)
    assert combination.coefficients == ((model.columns[1].name, 1),)


@fuzzing
@given(expressions | soup, st.sampled_from(["=", ">", ""]), expressions | soup)
def test_any_hypothesis(left, operator, right):
    with suppress(FormulaError):
        for combination in parse_hypothesis(f"{left} {operator} {right}", MODEL):
            assert dict(combination.coefficients).keys() <= {c.name for c in MODEL.columns}
            assert np.isfinite(combination.null)
