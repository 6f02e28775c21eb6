"""Every printed statistic is one value of the JSON, correctly rounded."""

import decimal
import re
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import twicefit
from support.unseen_models import MODELS, fitted
from twicefit.reporting import writers
from twicefit.reporting.document.assembly import walk
from twicefit.reporting.document.blocks import Table
from twicefit.reporting.printed_numbers import printed_numbers
from twicefit.reporting.sections.results.tables import linear
from twicefit.reporting.style import apa, marks
from twicefit.validation import json_paths

DIGITS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−", "-0123456789-", ",$%")
SHOWN = re.compile(r"(?:([<>]|less than|more than) )?(-?\d*\.?(\d*))(?: × 10(-?\d+))?")
AWKWARD = [
    ("log(y) ~ x * h + g + d", {"se": "hc3"}),
    ("y ~ poly(x, 2) + log(z)", {"then": ["g * h"]}),
    ("I(y > 1) ~ x * g * d", {"cluster": "site"}),
    ("scale(y) ~ bs(x, df = 4) + factor(site)", {"contrasts": "holm"}),
    ("y ~ x * z", {"weights": "x", "label": {"y": "pay ($)"}}),
    ("I(y > 1) ~ x * h + g", {"family": "binomial", "predict": "x=2,h=red,g=a,d=1", "then": ["d"]}),
    ("d ~ poly(x, 2) + log(z) + g * h", {"family": "binomial", "cluster": "site"}),
    ("y ~ z", {"show_work": True, "bootstrap": 200, "permute": 99}),
]


def awkward(formula, **options):
    rng, n = np.random.default_rng(4), 90
    rows = pd.DataFrame(
        {
            "x": rng.uniform(1, 10, n).round(1),
            "z": rng.lognormal(size=n) * 1e7,
            "g": rng.choice(list("abc"), n),
            "h": rng.choice(["red", "blue"], n),
            "d": rng.integers(0, 2, n),
            "site": np.arange(n) % 15,
        }
    )
    signal = rows.x * (rows.h == "red") / 3 - (rows.x - 5) ** 2 / 9
    rows["y"] = np.exp((signal + rng.normal(size=n)) / 4)
    return twicefit.fit(formula, rows, **options)


def printed(result):
    return list(printed_numbers(result._compose, result.to_dict()))


def is_rounding_of(text, value):
    """Judge in exact fractions, with none of the code that did the rounding."""
    relation, number, decimals, power = SHOWN.fullmatch(text.translate(DIGITS)).groups()
    scale = Fraction(10) ** int(power or 0)
    shown, exact = Fraction(number) * scale, Fraction(repr(value))
    half = scale / 10 ** len(decimals) / 2
    if "%" in text:
        exact *= 100
    if relation:
        return exact < shown if relation in ("<", "less than") else exact > shown
    return abs(shown) - half <= abs(exact) < abs(shown) + half and shown * exact >= 0


def faults(result):
    numbers, found = result.to_dict(), []
    for each in printed(result):
        if each.path:
            stored = json_paths.follow(numbers, json_paths.split(each.path))[-1]
        else:
            found.append(("not in the JSON", each.key, each.text))
            continue
        in_percent_column = each.key == "groups" and any(p.endswith(".share") for p in each.paths)
        text = each.text + "%" if in_percent_column else each.text
        if abs(stored) != abs(each.value) or not is_rounding_of(text, each.value):
            found.append(("misrounded", each.key, each.text))
    return found


@pytest.mark.parametrize("name", MODELS)
def test_each_statistic_of_a_real_model_is_its_json_value_rounded(name):
    assert len(printed(fitted(name))) > 20
    assert faults(fitted(name)) == []


@pytest.mark.parametrize(("formula", "options"), AWKWARD)
def test_each_statistic_of_an_awkward_model_is_its_json_value_rounded(formula, options):
    assert faults(awkward(formula, **options)) == []


@pytest.mark.parametrize("name", MODELS)
def test_the_marked_copy_reads_as_the_report_does_and_no_table_escapes_it(name):
    def texts(document):
        for block in walk(document.blocks):
            if isinstance(block, Table):
                yield from (str(cell) for row in block.rows for cell in row.cells)
                yield str(block.note)
            elif hasattr(block, "text"):
                yield str(block.text)
            else:
                yield from map(str, getattr(block, "items", ()))

    result = fitted(name)
    with marks.marking():
        copy = result._compose()
    assert list(map(marks.unmarked, texts(copy))) == list(texts(result.document))
    assert len(printed(result)) >= sum(len(marks.MARK.findall(text)) for text in texts(copy))
    for table in walk(copy.blocks):
        if isinstance(table, Table) and table.key != "predictions":  # That one echoes its cases.
            for cell in (str(cell) for row in table.rows for cell in row.cells[1:]):
                assert marks.MARK.search(cell) or not re.search(r"\.\d", cell), (table.key, cell)


def test_a_number_knows_its_text_value_place_and_path():
    result = twicefit.fit("y ~ x", {"x": [1, 2, 3, 4], "y": [2, 3, 5, 6]})
    slopes = [each for each in printed(result) if each.path == "coefficients.x.estimate"]
    assert ("1.40", "results", "coefficients") in {(e.text, e.section, e.key) for e in slopes}
    assert slopes[0].value == pytest.approx(7 / 5)  # Sxy = 7, Sxx = 5


def test_a_number_wrong_in_a_digit_that_is_not_even_printed_is_caught(monkeypatch):
    result, right = awkward("y ~ x + g"), linear._f_squared
    monkeypatch.setattr(linear, "_f_squared", lambda value: right(value * (1 + 1e-12)))
    assert [fault[:2] for fault in faults(result)] == [("not in the JSON", "terms")] * 2


def test_wrong_rounding_is_caught(monkeypatch):
    monkeypatch.setattr(
        apa.numbers, "_ROUNDING", decimal.Context(prec=800, rounding=decimal.ROUND_DOWN)
    )
    assert {fault[0] for fault in faults(awkward("y ~ x + g"))} == {"misrounded"}


def test_every_last_digit_is_pinned():
    for each in printed(fitted("perch")):
        if re.fullmatch(r"−?[\d,.]+", each.text):
            for digit in set("0123456789") - {each.text[-1]}:
                assert not is_rounding_of(each.text[:-1] + digit, each.value)


def test_marks_reach_neither_another_thread_nor_a_later_report():
    result = awkward("y ~ x")
    with marks.marking(), ThreadPoolExecutor(1) as pool:
        assert apa.fixed(0.5) != "0.50"
        assert pool.submit(apa.fixed, 0.5).result() == "0.50"
    printed(result)
    assert "\ufffd" not in writers.fragment(result.document.blocks, "md")
