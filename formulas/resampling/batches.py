"""What is resampled, within which limits, and in which seeded batches."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from numbers import Integral

import numpy as np
from numpy.random import Generator
from scipy.sparse import csc_array

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.errors import InputError, ModelError, nearest
from twicefit.formulas.common.progress import announce
from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.fit.protocols import LeastSquaresFit
from twicefit.formulas.inference.overlap import confounded
from twicefit.formulas.model.records import DesignColumn, Model
from twicefit.formulas.sample.variables import FactorVariable

MOST_RESAMPLES = 10_000_000
MOST_DRAWS = 50_000_000
"""Resamples times statistics: these are kept."""
MOST_WORK = 2e13
"""In multiplications, roughly: a quarter of an hour on one core."""
TABLE_CELLS = 2**24
"""How many numbers may be worked out in advance to make each resample cheap."""
TIE = 1e-10
"""Resampled values this close, beside their spread, differ only by rounding."""
CROSSING = 3
"""Another run could cross a threshold that lies within this many Monte Carlo errors."""

_CACHED_CELLS = 2**17
_BATCH_CELLS = 2**21
_BATCHES_AT_ONCE = 256
_MOST_THREADS = 4


def check_request(fit: LeastSquaresFit, count: int, seed: int, *, least: int, noun: str) -> None:
    if not _is_whole(count) or not least <= count <= MOST_RESAMPLES:
        raise InputError(
            f"The number of {noun} must be a whole number from {least:,} to {MOST_RESAMPLES:,}, "
            f"not {count!r}. A usual choice is 10000."
        )
    if not _is_whole(seed) or seed < 0:
        raise InputError(f"The seed must be a whole number, 0 or more, not {seed!r}.")
    if fit.model.absorbed:
        raise ModelError(
            f"The {noun} would each need their own fixed effects, which '|' absorbs once. Use "
            "--cluster instead, or enter the groups as terms: y ~ x + factor(group)."
        )
    if len(fit.model.sample.clusterings) > 1:
        raise ModelError(
            f"The {noun} keep each cluster whole, which cannot be done for two ways of clustering "
            "at once. Give --cluster for one column only."
        )
    if fit.errors.kind == "hac":
        raise ModelError(
            f"The {noun} would break up the order of the rows, on which Newey-West errors rest. "
            "Leave out the resampling (--permute, --bootstrap, --mediator), or use --cluster with "
            "a column that marks long stretches of time, in place of --se hac and --ordered."
        )
    if fit.is_perfect:
        raise ModelError(
            f"The model fits every row exactly, so there is no error for {noun} to describe. "
            "Check that the outcome was not computed from the predictors."
        )


def can_resample(model: Model, errors: Covariance) -> bool:
    """Say whether `check_request` would allow it, so that no report advises what is refused."""
    return errors.kind != "hac" and len(model.sample.clusterings) < 2 and not model.absorbed


def check_size(count: int, *, statistics: int, work: float, noun: str) -> None:
    """Refuse a run that is too large, given what one resample yields and costs."""
    most = int(min(MOST_DRAWS / statistics, MOST_WORK / work))
    if count > most:
        raise InputError(
            f"{count:,} {noun} are too many for a model of this size. "
            f"Ask for at most {most:,}, or for fewer terms."
        )


def respecting_clusters(fit: LeastSquaresFit) -> LeastSquaresFit:
    """Return the fit with clustered errors if its rows have clusters, as every resample will."""
    if fit.errors.is_clustered or not fit.model.sample.clusters:
        return fit
    return fit.with_errors(Covariance("cr1"))


def chosen_columns(fit: LeastSquaresFit, terms: Sequence[str]) -> list[DesignColumn]:
    """Return the estimable columns that belong to the named terms or use the named data columns."""
    wanted = [terms] if isinstance(terms, str) else terms
    arbitrary = confounded(fit)
    names = {
        column: [column.term.name, *(s for v in column.term.variables for s in v.sources)]
        for column in fit.estimable
        if column.term not in arbitrary
    }
    known = dict.fromkeys(name for own in names.values() for name in own)
    for name in wanted:
        if name not in known:
            raise ModelError(
                f"{name!r} is not an estimable term of the model, so it cannot be resampled. "
                + nearest(name, known, kind="terms")
            )
    return [column for column, own in names.items() if not wanted or set(own) & set(wanted)]


def cluster_totals(clusters: FactorVariable, factor: Floats, columns: Floats) -> Floats:
    """Add up `factor` times each of the columns within each cluster."""
    n = len(factor)
    adder = csc_array((factor, clusters.codes, np.arange(n + 1)), (len(clusters.levels), n))
    return np.asarray(adder @ columns)


def generator(seed: int, batch: range) -> Generator:
    """Give each batch its own stream, so that it does not matter which thread runs it."""
    return Generator(np.random.SFC64(np.random.SeedSequence(int(seed), spawn_key=(batch.start,))))


def split(count: int, cells: int) -> list[range]:
    """Split the resamples, of `cells` numbers each, so that a batch stays in the CPU's cache."""
    size = max(_CACHED_CELLS // cells, min(_BATCH_CELLS // cells, 16), 1)
    return [range(start, min(start + size, count)) for start in range(0, count, size)]


def run(parts: list[range], compute: Callable[[range], Floats], activity: str) -> Floats:
    """Compute each batch's statistics, a row for each statistic and a column for each resample."""
    results: list[Floats] = []
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        for start in range(0, len(parts), _BATCHES_AT_ONCE):
            # Leaving `map` early, as Ctrl-C does, cancels the batches that have not begun.
            for result in pool.map(compute, parts[start : start + _BATCHES_AT_ONCE]):
                results.append(result)
                announce(activity, len(results) / len(parts))
    return np.hstack(results)


def _is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)
