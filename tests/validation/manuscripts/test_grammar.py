"""The notations of real papers, in sentences and tables."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import twicefit
from support.manuscripts import judged, table, values
from twicefit.reporting.sections.checks.manuscripts import manuscript_numbers
from twicefit.validation.manuscripts.against.sources import KnownAnalysis
from twicefit.validation.manuscripts.content import CellGrid, GridRow, Place, Prose
from twicefit.validation.manuscripts.judgement import judge_manuscript
from twicefit.validation.outcomes import ManuscriptOutcome

T = {"statistic": 2.4, "df": 52, "p": 0.02}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("*t*(52) = 2.4, *p* = .02", T),
        ("t (52)=2.4; P=0.02", T),
        ("t₅₂ = 2.4, p = .02", T),
        ("t~52~ = 2.4, p = .02", T),
        ("t = 2.4, df = 52, p = 0,02", T),
        ("t(1, 52) = 2.4 p = .02", T),
        (r"$t(52) = 2.4$, $p = .02$", T),
        ("t(52)\u2009=\u20092.4,\u00a0p\u200a=\u200a.02", T),
        ("t(1,204) = − 2.4", {"statistic": -2.4, "df": 1204}),
        ("F[1.6, 44.8] = 7.1", {"statistic": 7.1, "df": 1.6, "df_error": 44.8}),
        ("F2,40 = 7.1", {"statistic": 7.1, "df": 2, "df_error": 40}),
        ("χ²(2, N = 90) = 4.4, p = .11", {"statistic": 4.4, "df": 2, "p": 0.11}),
        ("z = 4.6, p = 4.1 × 10⁻⁶", {"statistic": 4.6, "p": 4.1e-6}),
        ("r=0.31, p=<0.001", {"r": 0.31, "p": 0.001}),
        ("bIndirect = –.14, CI95%[-.20, -.08]", {"estimate": -0.14, "low": -0.2, "high": -0.08}),
        ("OR = 1.45, 95% CI 1.10–1.92", {"ratio": 1.45, "low": 1.1, "high": 1.92}),
        ("odds ratio, 1.45; 95% CI, 1.10 to 1.92", {"ratio": 1.45, "low": 1.1, "high": 1.92}),
        ("OR = 1,45; IC95% 1,10;1,92", {"ratio": 1.45, "low": 1.1, "high": 1.92}),
        ("an odds ratio of 1.5 [12,13]", {"ratio": 1.5}),
        ("R^2^ = .31, adjusted R2 = .29", {"r_squared": 0.31, "adj_r_squared": 0.29}),
        ("U = 210.5, p = .04", {"statistic": 210.5, "p": 0.04}),
    ],
)
def test_notation(text, expected):
    (found,) = judged(f"It rose, {text}.")
    assert values(found) == expected


def test_a_chain_is_cut_where_the_next_result_begins():
    first, second = judged("b = 0.41, SE = 0.12, t(88) = 3.42, p < .001; b = 0.10, t(88) = 1.00")
    assert (values(first)["se"], values(second)["estimate"]) == (0.12, 0.10)


@pytest.mark.parametrize("text", ["Rain was P = 6.1 mm.", "We took p < .05 as the threshold."])
def test_what_is_no_result(text):
    with pytest.raises(twicefit.InputError, match="No statistics were found"):
        judged(text)


def test_models_side_by_side_with_errors_on_the_next_row():
    found = judged(
        table(
            " | (1) | (2)",
            "Age | 0.52*** | 0.40*",
            " | (0.10) | (0.18)",
            "Observations | 120 | 120",
            note=r"Standard errors in parentheses. \*p < .05, \*\*\*p < .001",
        )
    )
    assert list(map(values, found)) == [
        {"estimate": 0.52, "se": 0.1, "stars": 0.001},
        {"estimate": 0.4, "se": 0.18, "stars": 0.05},
    ]


@pytest.mark.parametrize(
    ("head", "row", "expected"),
    [
        ("B (SE) | p", "0.52 (0.20)ᵃ | .01", {"estimate": 0.52, "se": 0.2, "p": 0.01}),
        ("Coef. (t)", "0.52 (2.60)", {"estimate": 0.52, "statistic": 2.6}),
        ("HR for death | 95% CI", "2.0 | 1.0–4.0", {"ratio": 2, "low": 1, "high": 4}),
        ("aOR (95% CI)", "2.0 (1.0, 4.0)", {"ratio": 2, "low": 1, "high": 4}),
        ("β | LLCI | ULCI", ".2 | .1 | .3", {"beta": 0.2, "low": 0.1, "high": 0.3}),
    ],
)
def test_headings(head, row, expected):
    (found,) = judged(table(f"Predictor | {head}", f"Age | {row}"))
    assert values(found) == expected


PIECES = st.sampled_from(
    [
        *["t", "F", "r", "z", "χ²", "p", "b", "β", "SE", "OR", "R²", "adjusted R²", "ηp²", "df"],
        *["Wald", "SS", "MS", "N", "M", "95% CI", "99.99% CI", "ns", "x", "*", "**", "%", "-"],
        *[" = ", " = ", " = ", " < ", ">", ", ", ", ", "; ", " ", "(", ")", "[", "]", "\n", "."],
        *[
            "0",
            "0.00",
            "1",
            "1.00",
            "-1.0",
            ".05",
            "2.5",
            "(28)",
            "(2, 40)",
            "(0)",
            "(0, 0)",
            "0,5",
        ],
        *["1e999", "1e-999", "999999999999999", "× 10⁻⁶", "(999999999)", "٣", "²", "1,204"],
    ]
)
NUMBERS = st.sampled_from(
    ["0", "0.00", "1.00", "-1.0", ".05", "2.5", "30", "1e250", "-1e-320", "9" * 15, "50%", "0,5"]
)
NAMES = st.sampled_from(
    [
        "t",
        "t(9)",
        "t(0.5)",
        "F(2,40)",
        "F",
        "r",
        "r(9)",
        "z",
        "χ²(1)",
        "Wald",
        "p",
        "b",
        "β",
        "SE",
        "OR",
        "R²",
        "ηp²",
        "df",
        "SS",
        "MS",
        "N",
        "M",
        "LL",
        "UL",
    ]
)
TERMS = st.builds("{} {} {}".format, NAMES, st.sampled_from("====<>"), NUMBERS) | st.builds(
    "95% CI [{}, {}]".format, NUMBERS, NUMBERS
)
SOUP = st.lists(PIECES, max_size=30).map("".join) | st.lists(TERMS, max_size=7).map(", ".join)
GRIDS = st.builds(
    lambda head, body: CellGrid(
        rows=tuple(GridRow(("x", *cells), Place()) for cells in (head, *body)), note="*p < .05"
    ),
    st.lists(NAMES | SOUP, max_size=7),
    st.lists(st.lists(NUMBERS | NUMBERS.map("{}*".format) | SOUP, max_size=7), max_size=3),
)
ROW = {"term": "x", "estimate": 2.5, "std_error": 1.0, "statistic": 2.5, "df": 9, "p_value": 0.05}
KNOWN = KnownAnalysis(
    numbers={"coefficients": [ROW | {"conf_low": 0.0, "conf_high": 30.0}]},
    earlier={"coefficients": [ROW | {"estimate": 1.0}]},
    moved=[("coefficients.x.estimate", 1.0, 2.5)],
)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(SOUP, GRIDS, st.booleans())
def test_any_text_is_judged_and_explained(text, grid, has_analysis):
    parts = [Prose(f"It was t(9) = 2.26, p = .05. Then x had {text}", Place()), grid]
    results = judge_manuscript(parts, [KNOWN] * has_analysis)
    told = manuscript_numbers(ManuscriptOutcome(file="", results=tuple(results)))
    assert told["results"][0]["text"] == "t(9) = 2.26, p = .05"
    assert all(row["reason"] for row in json.loads(json.dumps(told, allow_nan=False))["results"])
