"""Coefficients that a table leaves out, because they would mislead or bury the rest."""

from typing import Literal, TypeAlias

from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.inference.term_tests import columns_by_term
from twicefit.formulas.inference.topics import without_aliased_terms
from twicefit.formulas.model.records import DesignColumn

Withholding: TypeAlias = Literal["cluster", "arbitrary", "many"]

_MOST_OF_A_TERM = 24


def withheld(fit: Inference) -> dict[DesignColumn, Withholding]:
    """Clustered errors do not hold for a cluster's own coefficient, as the intercept then is."""
    reasons: dict[DesignColumn, Withholding] = {}
    model, lean = fit.model, without_aliased_terms(fit)
    if len(lean.estimable) < len(lean.model.columns):
        flags = zip(lean.estimable, lean.are_determined(lean.estimable), strict=True)
        reasons |= {column: "arbitrary" for column, is_determined in flags if not is_determined}
    own_terms = model.cluster_terms
    for term, columns in columns_by_term(fit.estimable).items():
        if term in own_terms or (own_terms and not term.variables):
            reasons |= dict.fromkeys(columns, "cluster")
        elif len(columns) > _MOST_OF_A_TERM and len(model.variables) > 1:
            reasons |= dict.fromkeys(columns, "many")
    return reasons
