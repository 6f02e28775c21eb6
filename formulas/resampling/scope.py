"""Which fits and terms can be resampled, and how many times."""

from collections.abc import Sequence
from numbers import Integral

from twicefit.formulas.common.errors import InputError, ModelError, nearest
from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.fit.protocols import LeastSquaresFit
from twicefit.formulas.inference.overlap import confounded
from twicefit.formulas.model.focal import terms_named
from twicefit.formulas.model.records import DesignColumn, Model, Term
from twicefit.formulas.sample.records import Sample

MOST_RESAMPLES = 10_000_000
_MOST_DRAWS = 50_000_000
"""Resamples times statistics: these are kept."""
_MOST_WORK = 2e13
"""In multiplications, roughly: a quarter of an hour on one core."""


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
    most = int(min(_MOST_DRAWS / statistics, _MOST_WORK / work))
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


def n_cases(sample: Sample) -> int:
    """Count what is drawn or rearranged: the clusters, or else the rows."""
    return len(sample.clusters.levels) if sample.clusters else sample.n


def chosen_columns(fit: LeastSquaresFit, focal: Sequence[str]) -> list[DesignColumn]:
    """Return the columns of the focal terms, or of all, that are estimable and not confounded."""
    arbitrary = confounded(fit)
    usable = [column for column in fit.estimable if column.term not in arbitrary]
    terms = dict.fromkeys(column.term for column in usable)
    wanted: set[Term] = set()
    for name in focal:
        named = terms_named(name, fit.model)
        if named.isdisjoint(terms):
            raise ModelError(
                f"{name!r} is not an estimable term of the model, so it cannot be resampled. "
                + nearest(name, [term.name for term in terms], kind="terms")
            )
        wanted |= named
    return [column for column in usable if not focal or column.term in wanted]


def _is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)
