from dataclasses import replace

import numpy as np
import pytest

from support.resampled import fitted, survey
from twicefit.formulas.resampling import bootstrap, permute
from twicefit.reporting.document.assembly import assemble
from twicefit.reporting.sections.resampling import bootstrap_blocks, permutation_blocks
from twicefit.reporting.style.names import Names

NAMES = Names(labels={"y": "stress", "x": "*sleep* {a} (hours)"}, cases="nurses")


def permuted(fit, count=999, **changes):
    result = permute(fit, count, seed=7)
    result = replace(result, rows=tuple(replace(row, **changes) for row in result.rows))
    return assemble("", permutation_blocks(result, NAMES)).blocks


def bootstrapped(fit, count=1000, **changes):
    result = bootstrap(fit, count, seed=7)
    result = replace(result, rows=tuple(replace(row, **changes) for row in result.rows))
    return assemble("", bootstrap_blocks(result, NAMES)).blocks


def test_a_close_permutation_result_says_so():
    numbers = {"estimate": 0.014, "std_error": 0.012, "extreme_count": 472, "p_value": 0.0473}
    numbers |= {"p_value_mc_error": 0.0021, "theory_p_value": 0.06, "could_cross_alpha": True}
    assert str(permuted(fitted("y ~ x", survey()), 9999, **numbers)[0].text) == (
        "A permutation test used 9,999 random permutations of stress (seed 7). For *sleep* {a}, "
        "472 of them gave a slope at least as far from zero as the observed b = 0.014, p = .047, "
        "Monte Carlo SE = .002. At α = .05, the decision differed from that of the classical "
        "test. In another run, p could fall on either side of .05. Table 1 sets this test beside "
        "the classical one, and Figure 1 shows the null distribution."
    )


def test_a_bootstrap_states_its_scheme_and_what_was_lost():
    numbers = {"estimate": 0.081, "std_error": 0.0077, "theory_std_error": 0.0076, "lost_rank": 12}
    numbers |= {"conf_low": 0.06601, "conf_high": 0.096, "could_cross_zero": False}
    numbers |= {"theory_conf_low": 0.066, "theory_conf_high": 0.096}
    assert str(bootstrapped(fitted("y ~ x", survey(60), "hc3"), **numbers)[0].text) == (
        "A bootstrap drew 1,000 resamples of the 60 nurses (seed 7). Of these, 12 could not "
        "estimate every coefficient and were left out. For *sleep* {a}, the bootstrap standard "
        "error was 0.0077 and the 95% percentile interval was [0.0660, 0.0960], the same at this "
        "precision as the HC3 interval. Table 1 compares the methods, and Figure 1 shows the "
        "bootstrap distribution."
    )


def test_few_clusters_are_named_with_what_they_cannot_show():
    fit = fitted("y ~ x", survey().assign(site=np.arange(48) % 5), "cr1")
    text = str(permuted(fit)[0].text)
    assert "all 32 possible sign flips" in text
    assert "one sign for each of the five clusters of site" in text
    assert "p cannot fall below .05" in text
    text = str(bootstrapped(fit)[0].text)
    assert "five whole clusters (one per site)" in text
    assert "too narrow" in text


@pytest.mark.parametrize("blocks", [permuted, bootstrapped])
def test_twenty_predictors_get_a_short_passage(blocks):
    frame = {f"v{j}": v for j, v in enumerate(np.random.default_rng(1).normal(size=(21, 100)))}
    frame["v0"] += sum(frame[f"v{j}"] for j in range(1, 11))
    paragraph, table, figure = blocks(fitted("v0 ~ .", frame))
    assert len(str(paragraph.text).split()) < 110
    assert len(table.rows) >= 20
    assert len(figure.plot.panels) == 4
    assert "The first four of 20 results are shown." in str(figure.note)


@pytest.mark.parametrize("formula", ["y ~ x", "y ~ g", "y ~ 1"])
def test_the_shaded_bars_hold_the_extreme_draws_even_with_ties(formula):
    frame = {"x": [1, 1, 2, 2, 3, 3], "g": list("aabbcc"), "y": [-1, 2, -2, 3, 2, 1]}
    fit = fitted(formula, frame)
    every, shaded = permuted(fit)[2].plot.panels[0].layers[:2]
    hidden = permute(fit, 999, seed=7).rows[0].count - every.heights.sum()
    assert shaded.heights.sum() + hidden == permute(fit, 999, seed=7).rows[0].extreme_count
    assert ((shaded.heights == 0) | (shaded.heights == every.heights)).all()


def test_the_bootstrap_histogram_shades_the_interval():
    every, shaded = bootstrapped(fitted("y ~ x", survey()))[2].plot.panels[0].layers[:2]
    assert shaded.heights.sum() == 950
    assert ((shaded.heights == 0) | (shaded.heights == every.heights)).all()


@pytest.mark.parametrize("seed", range(20))
def test_tiny_and_discrete_samples_give_clean_tables(seed):
    random = np.random.default_rng(seed)
    n, count = random.integers(4, 9), random.choice([1, 2, 50, 6000])
    frame = {"x": np.arange(n) // 2, "y": [0, 1, *random.integers(2, size=n - 2)]}
    fit = fitted(random.choice(["y ~ x", "y ~ 1", "y ~ 0 + x"]), frame, "hc1")
    for paragraph, table, *_ in (permuted(fit, count), bootstrapped(fit)):
        words = " ".join(map(str, [paragraph.text, *(c for r in table.rows for c in r.cells)]))
        assert not {"nan", "None", "inf"} & set(words.split())
        assert "× 10" not in words


def test_a_theory_test_that_does_not_exist_has_no_decision_to_differ_from():
    paragraph, table, _ = permuted(fitted("y ~ z", survey()), p_value=0.01, theory_p_value=None)
    assert "differed" not in str(paragraph.text)
    assert "A dash marks" in str(table.note)


@pytest.mark.parametrize(
    ("method", "blocks_of"), [(permute, permutation_blocks), (bootstrap, bootstrap_blocks)]
)
def test_a_paper_sets_the_histogram_aside(method, blocks_of):
    result = method(fitted("y ~ x", survey()), 99, seed=1)
    paragraph, _, supplement = assemble("", blocks_of(result, NAMES, is_paper=True)).blocks
    assert "Figure" not in str(paragraph.text)
    assert supplement.is_supplement
    assert str(supplement.blocks[0].text).startswith("Figure 1 shows the")
