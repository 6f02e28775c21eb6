"""How far do the predictors overlap? Generalized variance inflation factors (Fox & Monette)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np
from scipy.linalg import solve_triangular

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.fit.requests import JointHypothesis, coefficient
from twicefit.formulas.inference.effects import is_significant
from twicefit.formulas.model.records import DesignColumn, Term
from twicefit.formulas.sample.variables import NumericVariable

from .grading import Grade
from .residuals import Residuals

NOTICEABLE_VIF, LARGE_VIF = 5.0, 10.0
LEAST_HIDING_VIF, _MOST_RIVALS = 2.5, 4
_LARGEST_LOG = 700.0


@dataclass(frozen=True, kw_only=True)
class Inflation:
    term: str
    df: int
    gvif: float
    vif: float
    """GVIF^(1/df), which is on the scale of a single column's VIF."""


@dataclass(frozen=True, kw_only=True)
class Collinearity:
    verdict: Grade
    terms: tuple[Inflation, ...]
    """In the model as fitted, the largest first."""
    predictors: tuple[Inflation, ...]
    """Without products and powers, whose overlap depends on where 0 is. These are judged."""
    inflated: tuple[str, ...]
    aliased: tuple[str, ...]
    is_centred: bool


def check_collinearity(residuals: Residuals, *, legacy: bool = False) -> Collinearity:
    """`legacy` goes by the size of the factors alone, as analyses stored in format 1 did."""
    fit = residuals.fit
    columns, design = _compact_design(residuals)
    terms = _inflation(columns, design)
    plain = {
        term
        for term in fit.model.terms
        if len(term.variables) == 1 and term.variables[0] in residuals.predictors
    }
    if terms and terms[0].vif >= NOTICEABLE_VIF:
        plain -= _ready_made_products(plain, {t.term for t in terms if t.vif >= NOTICEABLE_VIF})
    kept = [j for j, column in enumerate(columns) if column.term in plain]
    is_plain = len(kept) == len(columns)
    predictors = terms if is_plain else _inflation([columns[j] for j in kept], design[:, kept])

    estimable = set(fit.estimable)
    aliased = tuple(column.name for column in fit.model.columns if column not in estimable)
    inflated = tuple(row.term for row in predictors if row.vif >= NOTICEABLE_VIF)
    if is_plain and not (inflated or legacy):
        inflated = _hidden_by_a_rival(fit, predictors)
    verdict: Grade = "caution" if inflated or aliased else "no clear sign"
    # Overlap costs only precision, so it is a problem only where it may have hidden something.
    severe = {row.term for row in predictors if row.vif >= LARGE_VIF}
    if severe and any(
        column.term.name in severe and row.p_value and not is_significant(row, fit.level)
        for column, row in zip(fit.estimable, fit.coefficients(), strict=True)
    ):
        verdict = "problem"
    return Collinearity(
        verdict=verdict,
        terms=terms,
        predictors=predictors,
        inflated=inflated,
        aliased=aliased,
        is_centred=residuals.spans_constant or bool(residuals.absorption),
    )


def _hidden_by_a_rival(fit: Inference, predictors: Sequence[Inflation]) -> tuple[str, ...]:
    """Find terms that are significant only without another, which is not significant either."""
    own = {term.name for term in fit.model.cluster_terms}
    names = [r.term for r in predictors if r.gvif >= LEAST_HIDING_VIF and r.term not in own]
    if len(names) < 2:
        return ()

    def matters(name: str, without: str | None = None) -> bool:
        tested, given = (
            tuple(coefficient(column) for column in fit.estimable if column.term.name == each)
            for each in (name, without)
        )
        test = fit.joint(JointHypothesis(name=name, tested=tested, given=given))
        return is_significant(test, fit.level)

    rivals = [name for name in names[:_MOST_RIVALS] if not matters(name)]
    hidden = {name for name, other in permutations(rivals, 2) if matters(name, other)}
    return tuple(r.term for r in predictors if r.term in hidden and r.vif >= LEAST_HIDING_VIF)


def _compact_design(residuals: Residuals) -> tuple[Sequence[DesignColumn], Floats]:
    """Return a small matrix with the cross-products of the columns, centred if the model is."""
    columns, transform = list(residuals.fit.estimable), residuals.rows.to_coefficients
    if residuals.model.has_intercept:
        columns, transform = columns[1:], transform[1:, 1:]
    if not columns:
        return columns, transform
    transform = transform / np.linalg.norm(transform, axis=1, keepdims=True)
    design = solve_triangular(transform, np.eye(len(columns)))
    if residuals.spans_constant and not residuals.model.has_intercept:
        # Columns that add up to a constant, as in `0 + group`, stand in for the intercept.
        constant = residuals.constant
        spare = int(np.abs(transform @ constant * np.linalg.norm(design, axis=0)).argmax())
        design = np.delete(design - np.outer(constant, constant @ design), spare, axis=1)
        del columns[spare]
    return columns, design


def _inflation(columns: Sequence[DesignColumn], design: Floats) -> tuple[Inflation, ...]:
    """A term's GVIF is det(its block of X'X) times det(its block of the inverse)."""
    positions: dict[Term, list[int]] = {}
    for j, column in enumerate(columns):
        positions.setdefault(column.term, []).append(j)
    if len(positions) < 2:
        return ()
    triangle = _triangle(design)
    inverse = solve_triangular(triangle, np.eye(len(columns)))
    found = []
    for term, own in positions.items():
        log = max(0.0, _log_determinant(triangle[:, own]) + _log_determinant(inverse[own].T))
        gvif, vif = math.exp(min(log, _LARGEST_LOG)), math.exp(log / len(own))
        found.append(Inflation(term=term.name, df=len(own), gvif=gvif, vif=vif))
    # Rounded, so that equal values keep the model's order on every machine.
    return tuple(sorted(found, key=lambda row: -round(math.log(row.vif), 7)))


def _log_determinant(columns: Floats) -> float:
    """Of the columns' cross-products."""
    return 2 * float(np.log(np.abs(_triangle(columns).diagonal())).sum())


def _triangle(columns: Floats) -> Floats:
    return np.asarray(np.linalg.qr(columns, mode="r"))


def _ready_made_products(terms: set[Term], suspects: set[str]) -> set[Term]:
    """Find squares and products that were computed in the data file, such as `age_squared`."""
    values = {
        term: variable.values[:, 0]
        for term in terms
        if isinstance(variable := term.variables[0], NumericVariable)
    }
    columns, found = list(values.values()), set()
    for own, (term, column) in enumerate(values.items()):
        if term.name not in suspects:
            continue
        # One row leaves few pairs that are worth trying on all the rows.
        row = np.abs(column).argmax()
        cells = np.array([other[row] for other in columns])
        cells[own] = 0
        tolerance = 1e-6 * abs(column[row])
        pairs = np.argwhere(np.triu(np.abs(np.outer(cells, cells) - column[row]) <= tolerance))
        if any(np.abs(columns[a] * columns[b] - column).max() <= tolerance for a, b in pairs[:20]):
            found.add(term)
    return found
