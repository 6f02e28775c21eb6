"""Whole reports on real data, read back as a reader with a calculator would."""

import copy
import re

import pytest

import twicefit
from support.proofreading import (
    bad_style,
    contradictions,
    p_values_that_do_not_follow,
    strays_in_prose,
)
from support.read_back import NUMBER, read
from support.table_records import strays_in_tables
from support.unseen_models import MODELS, fitted
from twicefit.reporting.document.assembly import in_brief, walk, wording_of
from twicefit.reporting.document.blocks import Figure, Paragraph, Table, Verdict
from twicefit.reporting.document.combination import combine

CHECKS = (p_values_that_do_not_follow, strays_in_prose, strays_in_tables, contradictions, bad_style)


@pytest.mark.parametrize("name", MODELS)
def test_words_numbers_and_json_agree(name):
    report = read(fitted(name))
    assert [fault for check in CHECKS for fault in check(report)] == []


@pytest.mark.parametrize("name", MODELS)
def test_the_method_names_just_what_the_results_use(name):
    sections = {each.key: each for each in fitted(name).document.blocks if hasattr(each, "key")}
    method, results, listed = (
        wording_of([sections[key]]) for key in ("method", "results", "references")
    )
    for sign in ("Tukey", "Holm", "Johnson–Neyman", "HC3", "Newey–West"):
        assert (sign in method) == (sign in results), sign
    assert ("noncentral" in method) == bool(re.search(r"R² . [\d.]+, \d+% CI", results))
    assert ("Assumptions were checked" in method) == ("too few cases" not in results)
    cited = set(re.findall(r"(\w+)(?: & \w+)?, \d{4}\)", method))
    assert cited == {line.partition(",")[0] for line in listed.splitlines()}


@pytest.mark.parametrize("name", MODELS)
def test_exhibits_are_cited_before_they_appear_and_in_order(name):
    cited, shown = [], []
    for block in walk(fitted(name).document.blocks):
        if isinstance(block, Paragraph | Verdict):
            cited += re.findall(r"(?:Table|Figure) A?\d+", str(block.text))
        elif isinstance(block, Table | Figure):
            shown.append(block.label)
            assert shown[-1] in cited
    for kind in ("Table", "Figure"):
        first_mentions = [each for each in dict.fromkeys(cited) if kind in each]
        assert first_mentions == [each for each in shown if kind in each]


@pytest.mark.parametrize("name", MODELS)
def test_summary_is_short_and_opens_with_the_model(name):
    lines = [text for key, text in read(fitted(name)).prose if key == "summary"]
    assert 3 <= len(lines) <= 5
    assert re.match(r"A (weighted )?linear model .* \(N = \d", lines[0])
    own_tests = lines.pop(1) if "test" in MODELS[name][2] else ""
    assert not re.search(r"\b[tF]\(|\bp [=<]", " ".join(lines))
    assert not own_tests or re.search(r"\bp [=<]", own_tests)


@pytest.mark.parametrize("name", MODELS)
def test_percentages_of_variance_are_the_printed_r_squared(name):
    for sentence in read(fitted(name)).sentences():
        if found := re.search(r"([\d.]+)% of the variance.*?R² = (\.\d+)", sentence):
            assert float(found[1]) == pytest.approx(100 * float(found[2]))


def test_prose_on_twenty_predictors_stays_short():
    result = fitted("twenty")
    assert len(result.to_dict()["terms"]) == 20
    assert len(str(result.apa()).split()) < 480


def test_findings_follow_the_model_sentence_at_once():
    results = next(each for each in fitted("ais").document.blocks if each.key == "results")
    keys = [block.key for block in results.blocks if block.key != "fragile"]
    assert keys[1:7] == ["model", "lbm", "descriptives", "sex", "coefficients", "finding"]


def planted(name, old, new):
    report = copy.deepcopy(read(fitted(name)))
    before = copy.deepcopy(report)
    report.prose = [(key, text.replace(old, new)) for key, text in report.prose]
    for row in (row for rows in report.tables.values() for row in rows):
        row.update({heading: new for heading, cell in row.items() if cell == old})
    assert report != before
    return report


@pytest.mark.parametrize(
    ("check", "name", "old", "new"),
    [
        (p_values_that_do_not_follow, "ais", "1.77, p = .078", "1.77, p = .075"),
        (p_values_that_do_not_follow, "ais", "t(199) = 1.77", "t(19) = 1.77"),
        (p_values_that_do_not_follow, "porsche", "p = .063", "p = .126"),
        (p_values_that_do_not_follow, "gpa", ".115", ".119"),
        (p_values_that_do_not_follow, "pulse", ".523", ".278"),
        (strays_in_prose, "ais", "SE = 0.008", "SE = 0.014"),
        (strays_in_prose, "ais", "[1.33, 2.12]", "[1.33, 2.13]"),
        (strays_in_prose, "ais", "β = 0.13", "β = 0.54"),
        (strays_in_prose, "diamonds", "19.1% higher", "19.3% higher"),
        (contradictions, "ais", "was not statistically", "was statistically"),
        (contradictions, "ais", "[1.33, 2.12]", "[−1.33, 2.12]"),
        (contradictions, "cuckoos", "differed significantly", "did not differ significantly"),
        (contradictions, "ais", "−0.002", "0.002"),
        (bad_style, "sleep", "higher for each", "increased by each"),
        (bad_style, "ais", "[1.33, 2.12]", "[0.00, 0.00]"),
        (bad_style, "ais", "0.014", "1.4e-02"),
        (bad_style, "ais", "(Fox, 2016)", "(Fox (2016))"),
    ],
)
def test_planted_faults_are_found(check, name, old, new):
    assert list(check(planted(name, old, new)))


@pytest.mark.parametrize("name", ["porsche", "pulse", "gpa", "ais"])
def test_a_slip_in_the_last_digit_of_any_cell_is_found(name):
    report, missed = read(fitted(name)), []
    for key, rows in report.tables.items():
        for row in rows[:3]:
            for heading, cell in row.items():
                if re.fullmatch(NUMBER, cell) and "." in cell:
                    row[heading] = cell[:-1] + str((int(cell[-1]) + 1) % 10)
                    if not any(strays_in_tables(report)):
                        missed.append((key, heading))
                    row[heading] = cell
    assert missed == []


@pytest.mark.parametrize("column", ["cases", "tests", "results", "summary", "coefficients"])
def test_a_column_cannot_take_the_key_of_a_part_of_the_report(column):
    rows = {column: [1.5, 2, 3, 4, 5, 6], "y": [2, 3, 5, 6, 8, 7]}
    result = twicefit.fit(f"y ~ {column}", rows, test=[f"{column} = 1"])
    assert f"each 1-unit increase in {column}," in result.apa(f"`{column}`")
    assert f"`{column}`" in result.document.brief


def test_a_column_named_after_any_part_leaves_every_key_distinct():
    def report(column):
        rows = {column: [1.5, 2, 3, 4, 5, 6], "y": [2, 3, 5, 6, 8, 7]}
        return twicefit.fit(f"y ~ {column}", rows)

    ours = set().union(*report("x").contents().values()) - {"x"}
    for column in sorted(ours | {"name", "aliasing"}):
        result = report(column)
        key = f"`{column}`" if column in ours else column
        assert result.apa(key).startswith("The mean y was")
        assert result.statistic().startswith("F(1, 4)")
        assert result.statistic("`model`" if column == "model" else column).startswith("b = ")
        both = combine({"a": result.document, "b": result.document}, title=None, about="")
        keys = [getattr(block, "key", None) for block in walk(both.blocks)]
        assert keys.count("a.`name`" if column == "name" else f"a.{key}") == 1
        shown = [str(getattr(block, "text", "")) for block in in_brief(both)]
        assert sum(text.startswith("The mean y was") for text in shown) == 2, column
