"""What a column of text becomes. Expected values are what the cells plainly say."""

import math
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.tables import cells, read_columns
from twicefit.formulas.common.errors import DataError


def column(texts, *, group=False, **options):
    return read_columns({"v": texts}, categorical=["v"] if group else [], **options)["v"]


def days(year, month, day):
    return (date(year, month, day) - date(1970, 1, 1)).days


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        ([" 1.5 ", "+2", "−3", ".5", "1E-3", "7.", "-Inf"], [1.5, 2, -3, 0.5, 0.001, 7, -math.inf]),
        (["1,5", "1.200", "−2,5e3"], [1.5, 1200, -2500]),
        (["1,200.5", "1,200", "12,34,567"], [1200.5, 1200, 1234567]),
        (["1\u202f200,5", "3 000"], [1200.5, 3000]),
        (["1'200.5", "3"], [1200.5, 3]),
        (["0,125", "1,200"], [0.125, 1.2]),
        (["1.200", "2.500"], [1.2, 2.5]),
        (["1.40-", "2.5", "1,200.00-"], [-1.4, 2.5, -1200]),
        (["1,40-", "2,5"], [-1.4, 2.5]),
        (["45%", "2.5 %"], [45, 2.5]),
        (["$1,200.50", "-$5", "($7.25)", "3"], [1200.5, -5, -7.25, 3]),
        (["1.200,50 €", "3 €"], [1200.5, 3]),
        (["1", "NA", ".", "#N/A", "", "n/a", "#DIV/0!", "?", "NaN"], [1, *[None] * 8]),
    ],
)
def test_numbers_as_people_write_them(texts, values):
    assert cells(column(texts)) == values


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=20))
def test_floats_are_rounded_correctly_with_either_mark(values):
    assert cells(column([repr(value) for value in values])) == values
    commas = [repr(value).replace(".", ",") for value in values]
    assert cells(column(commas, decimal="comma")) == values


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.lists(
        st.lists(st.sampled_from([*"0129.,-−+e%$() :/'Tſİ", "inf", "may", "200"]), max_size=7).map(
            "".join
        ),
        max_size=3,
    ),
    st.booleans(),
)
def test_any_texts_give_a_whole_column_or_a_refusal(texts, group):
    try:
        length = len(cells(column(texts, group=group)))
    except DataError:
        return
    assert length == len(texts)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["31", "40", "28 years"], r"'v' holds numbers, but has '28 years' in row 3\."),
        (["kg", "40", "28"], "give --start"),
        (["1", "2", "3", *["<0.5"] * 9], "'<0.5' in row 4, and 8 more"),
        (["1", "2", "None"], "'None' in row 3"),
        (["1.5", "2.5", "3,5"], "'3,5' in row 3"),
        (["1,200", "950"], "(?s)'1,200' in row 1.*--decimal"),
        (["45%", "0.5"], "per cent"),
        (["$4", "€5"], "one currency"),
        (["2024-01-05", "2024-01-06", "soon"], "holds dates, but has 'soon' in row 3"),
        (["01/02/2024", "03/04/2024"], "(?s)--dates dmy.*--dates mdy"),
        (["14/03/24"], "(?s)--dates dmy.*--dates ymd"),
        (["2023-02-28", "2023-02-29"], "'2023-02-29' in row 2, which is no date"),
        (["13/01/2024", "14/01/2024", "01/15/2024"], "'01/15/2024' in row 3, which is no date"),
        (["12:30", "13:45"], "hours and minutes or minutes and seconds"),
        (["EU", "NA", "AS"], "(?s)--keep v=NA.*--missing v=NA"),
    ],
)
def test_what_the_cells_cannot_settle_is_refused(texts, message):
    with pytest.raises(DataError, match=message):
        column(texts)


@pytest.mark.parametrize(
    ("texts", "options", "values"),
    [
        (["1,200", "950"], {"decimal": "point"}, [1200, 950]),
        (["1,200", "950"], {"decimal": "comma"}, [1.2, 950]),
        (["01/02/2024"], {"dates": "dmy"}, [days(2024, 2, 1)]),
        (["01/02/2024"], {"dates": "mdy"}, [days(2024, 1, 2)]),
        (["1", "-99.0", "refused"], {"missing": (-99, "refused")}, [1, None, None]),
        ([1, -99], {"missing": -99}, [1, None]),
        (["EU", "NA"], {"keep": "NA"}, ["EU", "NA"]),
        (["EU", "NA"], {"missing": "NA"}, ["EU", None]),
    ],
)
def test_an_option_settles_it(texts, options, values):
    assert cells(column(texts, **options)) == values


@pytest.mark.parametrize(
    ("text", "fraction"),
    [
        ("2024-03-14", 0),
        ("2024/3/14", 0),
        ("14.03.2024", 0),
        ("3/14/24", 0),
        ("14-Mar-24", 0),
        ("14MAR2024", 0),
        ("14th March 2024", 0),
        ("Thursday, March 14th, 2024", 0),
        ("3/14/2024 6:00 PM", 0.75),
        ("3/14/2024 12:00:00 AM", 0),
        ("2024-03-14T06:00:00.000Z", 0.25),
        ("2024-03-14 07:30:00+01:30", 0.25),
        ("2024-03-13T19:00-0500", 0),
    ],
)
def test_dates_are_days(text, fraction):
    dated = column([text, "NA"])
    assert dated.is_date
    assert cells(dated) == [days(2024, 3, 14) + fraction, None]


def test_times_are_days():
    assert cells(column(["6:00:00", "36:00:00", "-12:00:00", "6:00 pm"])) == [0.25, 1.5, -0.5, 0.75]


@pytest.mark.parametrize(
    "texts",
    [
        ["None", "Low", "null", "Na"],
        ["0", "1-5", "6+"],
        ["Mar 2024", "Apr 2024"],
        ["2019-20", "2020-21"],
        ["1.2.3", "1.2.4"],
        ["F", "F"],
    ],
)
def test_categories_stay_as_they_are(texts):
    assert cells(column(texts)) == texts


def test_levels_are_trimmed_and_ordered_ignoring_case():
    factor = column(["low", "Zero", "b ", "b", "High", "B", "NA", "e\u0301", "é"])
    assert factor.levels == ("B", "b", "High", "low", "Zero", "é")
    assert factor.reading == (
        "categories; padding trimmed; “NA” (1) taken as missing; “B” and “b” differ only in case"
    )


@pytest.mark.parametrize("texts", [["true", "FALSE", ""], ["T", "F", "NA"], [True, False, None]])
def test_logicals(texts):
    factor = column(texts)
    assert cells(factor) == ["TRUE", "FALSE", None]
    assert (factor.is_logical, factor.numbers) == (True, (0, 1))


def test_groups_may_mix_words_and_numbers():
    assert cells(column(["1", "2", "other"], group=True)) == ["1", "2", "other"]
    assert cells(column(["10", "2"], group=True)) == [10, 2]
    assert cells(column(["01/02/2024", "1:30"], group=True)) == ["01/02/2024", "1:30"]
    assert column(["14.03.2024", "15.01.2024"], group=True).levels == ("2024-01-15", "2024-03-14")


@pytest.mark.parametrize("spell", [int, str])
def test_long_identifiers_do_not_merge(spell):
    factor = column([spell(2**53 + 1), spell(2**53), spell(99), None], group=True)
    assert factor.levels == ("99", "9007199254740992", "9007199254740993")
