"""Which rows are analysed, and why the rest are not. Expected values are read off the rows."""

import numpy as np
import pytest

import twicefit
from twicefit.formulas.data.sources import open_table
from twicefit.formulas.language.syntax import Name
from twicefit.formulas.model.binding import bind, bind_to_sample
from twicefit.formulas.model.specification import specify
from twicefit.formulas.sample.preparation import prepare
from twicefit.formulas.sample.selection import excluded_values, select_sample

ROWS = {
    "y": [1, 2, None, 4, 5, 0, 7, 8, 9, 10, 11, 12],
    "x": [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, None],
    "m": [2, 7, 1, None, 2, 8, 1, 8, 2, 8, 4, 5],
    "w": [0, None, 0, 1, 2, 0, 1, 1, 2, 1, 1, 1],
}


def reasons(sample):
    return [(each.reason, each.row_numbers.tolist()) for each in sample.exclusions]


def test_a_row_is_out_for_the_first_reason_that_applies():
    sample = bind("y ~ x", open_table(ROWS), weights="w")[0].sample
    assert reasons(sample) == [("missing values", [2, 3, 12]), ("zero weight", [1, 6])]
    assert (sample.n, sample.n_read, sample.n_missing, sample.n_zero_weight) == (7, 12, 3, 2)


def test_a_rule_that_removes_nothing_is_not_listed():
    sample = bind("y ~ 1", open_table({"y": [1, 2, 4], "w": [1, 2, 1]}), weights="w")[0].sample
    assert (sample.exclusions, sample.n_read, sample.n_missing) == ((), 3, 0)


@pytest.mark.parametrize("seed", range(10))
def test_every_row_is_analysed_or_excluded_just_once(seed):
    random = np.random.default_rng(seed)
    y, x = np.where(random.random((2, 60)) < 0.2, np.nan, random.normal(size=(2, 60)))
    table = open_table({"y": y, "x": x, "w": random.choice([0, 1, 2, 3, np.nan], 60)})
    sample = bind("y ~ x", table, weights="w")[0].sample
    parts = [sample.row_numbers, *(each.row_numbers for each in sample.exclusions)]
    assert sorted(np.concatenate(parts)) == list(range(1, 61))


def test_several_formulas_share_one_sample():
    table = open_table(ROWS)
    paths = [specify(formula, table.names) for formula in ("m ~ x", "y ~ x")]
    sample = select_sample(table, [each for path in paths for each in path.expressions])
    (first,), (second,) = (bind_to_sample(path, sample) for path in paths)
    assert first.sample is second.sample
    assert reasons(sample) == [("missing values", [3, 4, 12])]
    assert first.outcome.values[:, 0].tolist() == [2, 7, 2, 8, 1, 8, 2, 8, 4]
    assert second.outcome.values[:, 0].tolist() == [1, 2, 5, 0, 7, 8, 9, 10, 11]
    assert excluded_values(sample, first.outcome.expression).tolist() == [1, 5]
    assert excluded_values(sample, second.outcome.expression).tolist() == [4, 12]


def test_excluded_rows_have_an_outcome_only_where_it_is_defined():
    (model,) = bind("log(y) ~ x", open_table(ROWS), weights="w")
    found = excluded_values(model.sample, model.outcome.expression)
    assert found == pytest.approx(np.log([1, 2, 12]))


def test_excluded_rows_are_scaled_as_the_analysed_ones_are():
    (model,) = bind("scale(y) ~ x", open_table(ROWS), weights="w")
    kept = np.array([4, 5, 7, 8, 9, 10, 11])
    expected = (np.array([1, 2, 0, 12]) - kept.mean()) / kept.std(ddof=1)
    assert excluded_values(model.sample, model.outcome.expression) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("names", "one", "another"),
    [
        ("note,note", "a,b", "a,c"),
        ("pay", '"1,200"', '"1,300"'),
        ("pay", "$5", "€5"),
        ("answer", "(1)", "(2)"),
        ("region", "EU", "NA"),
    ],
)
def test_rows_that_differ_in_a_doubtful_column_are_no_duplicates(tmp_path, names, one, another):
    path = tmp_path / "a.csv"
    path.write_text(f"y,{names}\n1,{one}\n1,{another}\n1,{one}\n", encoding="utf-8")
    table = open_table(path)
    preparation = prepare(table.names, duplicates="drop")
    sample = select_sample(table, [Name("y")], preparation=preparation)
    assert sample.row_numbers.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("cells", "span"),
    [
        (["09:30:00", "10:15:00", "17:45:00"], "from 9:30:00 to 17:45:00"),
        (["2020-01-05", "2020-02-01", "2021-03-09"], "from 2020-01-05 to 2021-03-09"),
    ],
)
def test_a_condition_that_keeps_no_rows_gives_the_range_as_it_is_typed(tmp_path, cells, span):
    path = tmp_path / "times.csv"
    path.write_text("y,at\n" + "".join(f"{i},{cell}\n" for i, cell in enumerate(cells)))
    with pytest.raises(twicefit.InputError, match=span):
        twicefit.fit("y ~ 1", path, where=f"at > '{cells[-1]}'")
