"""The bootstrap of indirect effects, against plain refits of the very same resamples."""

import numpy as np
import pytest

import twicefit
from support.mediations import effects, media, mediate
from twicefit.formulas.resampling import batches, draws, refits
from twicefit.formulas.resampling.indirect import resample_paths

COUNT, SEED = 200, 5


def refitted(rows, covariates, *, cluster=None, weights=None):
    """Yield each resample's indirect effect of `import`, as it is and standardized."""
    codes = np.unique(rows[cluster], return_inverse=True)[1] if cluster else np.arange(len(rows))
    cases = int(codes.max()) + 1
    for batch in batches.split(COUNT, cases):
        for counts in draws.case_counts(cases, batch, SEED):
            drawn = rows.loc[rows.index.repeat(counts[codes].astype(int))]
            w = drawn[weights].to_numpy() if weights else np.ones(len(drawn))
            x, m, y = (drawn[name].to_numpy() for name in ("import", "pmi", "reaction"))
            design = np.column_stack([x, np.ones(len(x)), drawn[covariates]])
            a, b = (
                np.linalg.lstsq(np.sqrt(w)[:, None] * left, np.sqrt(w) * right)[0][0]
                for left, right in ((design, m), (np.column_stack([m, design]), y))
            )
            yield a * b, a * b * np.sqrt(np.cov(x, aweights=w) / np.cov(y, aweights=w))


@pytest.mark.parametrize(
    ("covariates", "options"),
    [
        ([], {}),
        (["cond", "gender"], {}),
        (["cond"], {"weights": "age"}),
        (["cond"], {"cluster": "site"}),
        (["cond"], {"cluster": "site", "weights": "age"}),
        (["rare"], {}),  # A third of the resamples lack its one case, and lose no path by that.
    ],
)
def test_the_limits_are_those_of_refitting(covariates, options):
    rows = media()
    rows = rows.assign(site=rows.index % 40, rare=(rows.index == 7) * 1.0)
    formula = " + ".join(["reaction ~ import", *covariates])
    staged = twicefit.fit(formula, rows, mediator="pmi", focal="import", **options).analysis
    from_refits = np.array(list(refitted(rows, covariates, **options)))
    found = resample_paths(staged.decomposition, COUNT, seed=SEED)
    row = list(found.rows.values())[-1]
    limits = [[row.conf_low, row.standardized_low], [row.conf_high, row.standardized_high]]
    assert found.lost_rank == 0
    np.testing.assert_allclose(limits, np.quantile(from_refits, [0.025, 0.975], axis=0), rtol=1e-8)
    assert row.std_error == pytest.approx(from_refits[:, 0].std(ddof=1), rel=1e-8)


def test_data_too_large_for_a_table_give_the_same_limits(monkeypatch):
    tabled = effects(mediate("serial", bootstrap=COUNT))
    monkeypatch.setattr(refits, "TABLE_CELLS", 1000)
    for term, row in effects(mediate("serial", bootstrap=COUNT)).items():
        for key in ("conf_low", "conf_high", "std_error"):
            assert row[key] == pytest.approx(tabled[term][key], rel=1e-8)


def test_resamples_without_one_of_the_groups_are_counted_and_left_out():
    rows = media()
    rows["cond"] = (rows.index < 3) * 1.0
    counts = np.vstack([draws.case_counts(123, batch, SEED) for batch in batches.split(5000, 123)])
    method = mediate("basic", rows, seed=SEED).to_dict()["mediation_method"]
    assert method["lost_rank"] == np.sum(counts[:, :3].sum(axis=1) == 0) > 0


def test_the_count_seed_and_level_govern_the_interval():
    def limits(**options):
        row = effects(mediate("basic", **options))["pmi"]
        return row["conf_low"], row["conf_high"]

    usual, narrow = limits(), limits(level=0.9)
    assert usual == limits(bootstrap=5000) != limits(bootstrap=1000)
    assert usual != limits(seed=1)
    assert usual[0] < narrow[0] < narrow[1] < usual[1]
