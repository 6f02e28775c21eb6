"""Judge a fit that the user made with statsmodels against the checked fit of the same design."""

from dataclasses import dataclass

from twicefit.formulas.common.arrays import Floats
from twicefit.validation.crosscheck.checked_fit import CheckedFit

_TOLERANCE = 1e-6
"""Beyond this, a printed table could differ."""


@dataclass(frozen=True, kw_only=True)
class Discrepancy:
    quantity: str
    theirs: float
    right: float


@dataclass(frozen=True, kw_only=True)
class OriginalFit:
    correct: bool
    aliased: tuple[str, ...]
    """Columns that got a coefficient although the data cannot determine one."""
    discrepancies: tuple[Discrepancy, ...]
    """The worst first."""
    used_z: bool
    formula_differs: bool = False
    """Their design is not what their formula means in R."""


def judge_original_fit(
    fit: CheckedFit, coefficients: Floats, *, df_residual: float, ss_error: float, used_z: bool
) -> OriginalFit:
    """`coefficients` holds their estimate and SE for each of the design's columns."""
    summary, rows = fit.settled(lambda fit: (fit.summary(), fit.coefficients()))
    claims = [
        ("the residual degrees of freedom", df_residual, summary.df_residual, 0.0),
        (
            "the residual sum of squares",
            ss_error,
            summary.ss_error,
            summary.ss_total * _TOLERANCE**2,
        ),
    ]
    largest = max(abs(row.estimate) for row in rows) * _TOLERANCE if fit.is_perfect else 0.0
    # With aliased columns, their coefficients are one choice among many and cannot be compared.
    pairs = [] if fit.aliased else list(zip(rows, coefficients, strict=True))
    for row, (estimate, error) in pairs:
        claims.append(
            (f"the estimate of {row.term}", estimate, row.estimate, row.std_error + largest)
        )
        if row.std_error:
            claims.append((f"the standard error of {row.term}", error, row.std_error, 0.0))
    wrong = []
    for quantity, theirs, right, least_size in claims:
        gap = abs(theirs - right) / (max(abs(right), least_size) or 1)
        if not gap <= _TOLERANCE:
            wrong.append((gap, Discrepancy(quantity=quantity, theirs=float(theirs), right=right)))
    return OriginalFit(
        correct=not (wrong or fit.aliased),
        aliased=tuple(column.name for column in fit.aliased),
        discrepancies=tuple(found for _, found in sorted(wrong, key=lambda pair: -pair[0])),
        used_z=used_z,
    )
