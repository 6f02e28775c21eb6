"""Where robust standard errors do not exist, and what to do instead."""

from collections.abc import Sequence
from functools import partial

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.errors import ModelError, some
from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.language.evaluation import rows_text
from twicefit.formulas.model.fixed_effects import n_levels
from twicefit.formulas.model.records import DesignColumn, Model
from twicefit.validation.reference.irls import Irls
from twicefit.validation.reference.solution import Solution

from .solutions import Solutions
from .together import together

MOST_CR2_CLUSTERS = 1000
_MOST_CR2_CELLS = 4 * 10**7
"""CR2 holds a matrix of the coefficients by themselves for each cluster."""


def require_existence(solutions: Solutions, errors: Covariance) -> None:
    """Have both engines compute the errors, and refuse those that divide by 0."""
    reference = solutions.reference
    model = reference.design.model
    require_clusters_and_lags(reference, errors)
    if errors.kind == "cr2":
        require_cr2(reference, model)
    together(model, partial(solutions.first.results, errors), partial(reference.meat, errors))
    if errors.divides_by_leverage and reference.least_residual_share <= tolerances.FULL_LEVERAGE:
        leverage = solutions.rows().leverage
        rows = model.sample.row_numbers[1 - leverage <= 2 * tolerances.FULL_LEVERAGE]
        raise ModelError(
            f"{errors.kind.upper()} errors do not exist here: the model fits {rows_text(rows)} "
            "exactly (leverage 1), as it does the only case of a group. Merge or drop that group, "
            "or use classical or HC1 errors."
        )


def require_clusters_and_lags(reference: Solution | Irls, errors: Covariance) -> None:
    if errors.is_clustered and reference.clusters < 2:
        raise ModelError(
            "All rows belong to one cluster, so clustered errors do not exist. "
            "Cluster by another column."
        )
    if errors.lags >= reference.n:
        raise ModelError(
            f"There are {reference.n:,} rows, too few for {errors.lags:,} lags. Give fewer --lags."
        )


def require_variation(
    model: Model, errors: Covariance, vanishing: Sequence[DesignColumn], rank: int
) -> None:
    if not vanishing:
        return
    terms, clusterings = some(column.name for column in vanishing), model.sample.clusterings
    if errors.is_clustered:
        # Slopes within clusters keep their errors, though the clusters' own means have none.
        if model.cluster_terms and len(vanishing) < rank:
            return
        if len(clusterings) == 2:
            raise ModelError(
                f"Two-way clusters give no positive variance for {terms}, as when one way has few "
                "clusters or the model gives each its own mean. Cluster by one column."
            )
        raise ModelError(
            f"Clustering by {clusterings[0].name!r} leaves no variation from which to estimate the "
            f"error of {terms}, as when the model gives each cluster its own mean, or the outcome "
            "is the same in all of a cluster's rows. Drop that term, keep one row for each "
            "cluster, or cluster by another column."
        )
    raise ModelError(
        f"The {errors.kind.upper()} standard error of {terms} vanishes, as when the outcome does "
        "not vary in the reference group, or one extreme value dwarfs the rest. Choose another "
        "reference level, check the extreme values, or use classical errors."
    )


def require_cr2(reference: Solution | Irls, model: Model) -> None:
    count, width = reference.clusters, reference.rank
    if effects := model.absorbed:
        width += sum(map(n_levels, effects.apart_from(effects.largest_nested)))
    if count > MOST_CR2_CLUSTERS or count * width**2 > _MOST_CR2_CELLS:
        raise ModelError(
            f"CR2 errors are limited to {MOST_CR2_CLUSTERS:,} clusters, and to {_MOST_CR2_CELLS:,} "
            "for the clusters times the square of the coefficients, among which count any fixed "
            f"effects that reach across clusters. Here those are {count:,} and {width:,}. "
            "Cluster by a column that contains the effects, such as the units, or use --se cr1, "
            "which is too small with few clusters."
        )
    if not reference.cr2.is_clear_cut:
        raise ModelError(
            "CR2 errors cannot be computed here, since the model fits one cluster almost exactly, "
            "as when a value is extreme. Check the extreme values, or use --se cr1."
        )
