"""Where "zero apart from rounding" begins. Both engines apply these, each to its own numbers."""

ALIASING = 8e-15
"""A column adds nothing if its residual is this small beside the columns that cancelled to give it.

Saving to 15 digits leaves at most 5e-15; the tenth power in NIST's Filip has about 1e-11.
"""

REDUNDANT_EFFECT = 1e-11
"""A combination of dummies adds nothing if the others leave this little of its square."""

SLIGHT_EFFECTS = 1e-8
"""Removing fixed effects that are this share of a column's squares needs no second pass."""

FULL_LEVERAGE = 1e-6
"""A row whose leverage is this close to 1 is fitted exactly, and has no usable residual."""

VANISHING_ERROR = 1e-6
"""A robust standard error this small beside the classical one is 0."""

REDUNDANCY = 1e-11
"""A hypothesis repeats earlier ones, or a new row is estimable, to this relative precision."""

LEAST_DF = 0.999
"""A joint test needs one approximated error df, less rounding. Below it, p is near 1 regardless."""

ROTATED_INFLATION = 100
"""Past this variance inflation, statsmodels is given uncorrelated combinations of the columns."""

TIED_LOG_ODDS = 1e-9
"""Rows whose fitted log odds are this close are tied, as those with equal predictors are."""

DIFFERENCING = 1e-11
"""The relative error of a curve's slope, from two nearby values of its columns."""

MAGNITUDES = (1e-70, 1e70)
"""The sizes that a column may have, so that every variance fits a float."""


def is_perfect(independence: float, unexplained: float) -> bool:
    """Say whether residuals are only rounding, and nothing beside the outcome's own spread."""
    return bool(independence <= ALIASING and unexplained <= 1e-7)
