"""Compare the two engines' records, quantity by quantity. docs/rounding.md has the bounds."""

import math
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from twicefit.formulas.common.arrays import Flags, Floats
from twicefit.formulas.common.errors import CrossCheckError
from twicefit.formulas.fit.answers import (
    Estimate,
    JointTest,
    LeastSquaresSummary,
    Predictions,
    SquaresTest,
)

AGREEING_DIGITS = 10
MOST_DIGITS = 15.0

SCIPY_TAILS = 1e-9
"""The relative error that SciPy's tails and quantiles may have at extreme df."""


@dataclass
class Agreement:
    """A running account of how well the engines agree. A gap beyond rounding raises."""

    compared: int = 0
    min_digits: float = MOST_DIGITS
    weakest: str | None = None
    """The quantity on which they agree least."""

    @property
    def is_close(self) -> bool:
        return self.min_digits >= AGREEING_DIGITS

    def exact(self, quantity: str, first: object, reference: object) -> None:
        self.compared += 1
        if first != reference:
            raise disagreement(quantity, first, reference)

    def number(
        self,
        quantity: str,
        first: float | None,
        reference: float | None,
        leeway: float,
        *,
        least_size: float = 0.0,
    ) -> None:
        """Compare two numbers that rounding could have moved apart by `leeway`."""
        if first is None or reference is None:
            self.exact(quantity, first, reference)
            return
        self.compared += 1
        gap = abs(first - reference)
        size = max(abs(reference), least_size)
        if not gap <= max(leeway, size * 10.0**-AGREEING_DIGITS):
            raise disagreement(quantity, first, reference)
        if gap:
            self.note(quantity, math.log10(max(size, gap) / gap))

    def numbers(
        self, quantity: str, first: Floats, reference: Floats, leeway: Floats, least_size: Floats
    ) -> None:
        """Compare arrays through two entries: the least explained, and the least accurate."""
        if not first.size:
            return
        gaps, sizes = np.abs(first - reference), np.maximum(np.abs(reference), least_size)
        tiny = np.finfo(float).tiny
        allowed = np.maximum(leeway, sizes * 10.0**-AGREEING_DIGITS)
        entries = {
            int(np.argmax(gaps - allowed)),
            int(np.argmax(gaps / (np.maximum(sizes, gaps) + tiny))),
        }
        self.compared += first.size - len(entries)
        for i in sorted(entries):
            self.number(
                quantity,
                float(first.flat[i]),
                float(reference.flat[i]),
                float(leeway.flat[i]),
                least_size=float(least_size.flat[i]),
            )

    def note(self, quantity: str, digits: float) -> None:
        if digits < self.min_digits:
            self.min_digits, self.weakest = digits, quantity

    def estimate(
        self,
        first: Estimate,
        reference: Estimate,
        leeway: float,
        error_leeway: float,
        *,
        vanishes: bool = False,
    ) -> None:
        """An estimate that `vanishes` is judged beside its SE, and so its t beside 1."""
        of, least_t = f"of {reference.term}", 1.0 if vanishes else 0.0
        if not (vanishes and reference.statistic is None):
            least = least_t * reference.std_error
            self.number(
                f"the estimate {of}", first.estimate, reference.estimate, leeway, least_size=least
            )
        self.number(f"the standard error {of}", first.std_error, reference.std_error, error_leeway)
        if reference.statistic is None or first.statistic is None:
            return
        self.degrees(of, first.df, reference.df, error_leeway / reference.std_error)
        t, smaller_error = abs(reference.statistic), min(first.std_error, reference.std_error)
        t_leeway = (leeway + t * error_leeway + math.ulp(reference.null)) / smaller_error
        self.number(
            f"the t statistic {of}",
            first.statistic,
            reference.statistic,
            t_leeway,
            least_size=least_t,
        )
        self.p_value(of, first, reference, t_leeway * (1 + t + t_leeway))
        for end, one, other in [
            ("lower", first.conf_low, reference.conf_low),
            ("upper", first.conf_high, reference.conf_high),
        ]:
            margin = 0.0 if other is None else abs(other - reference.estimate)
            slack = leeway + margin * (error_leeway / reference.std_error + SCIPY_TAILS)
            self.number(f"the {end} confidence limit {of}", one, other, slack)

    def joint(
        self,
        first: SquaresTest,
        reference: SquaresTest,
        rounding: float,
        summary: LeastSquaresSummary,
        *,
        robust_rounding: float,
    ) -> None:
        of = f"of {reference.term}"
        self.exact(f"the degrees of freedom {of}", first.df, reference.df)
        self._sum_of_squares(
            f"the sum of squares {of}", first.sum_sq, reference.sum_sq, rounding, summary
        )
        if None in (first.statistic, reference.statistic) and robust_rounding > 1e-7:
            # Rounding this coarse hides whether the robust covariance is singular.
            self.note(
                f"the F statistic {of}",
                MOST_DIGITS if first.statistic == reference.statistic else 0,
            )
            return
        self.degrees(of, first.df_error, reference.df_error, robust_rounding)
        wald = (reference.statistic or 0) * reference.df
        slip = robust_rounding * (math.sqrt(summary.n) + math.sqrt(wald))
        leeway = slip * (2 * math.sqrt(wald) + slip)
        self.number(
            f"the F statistic {of}",
            first.statistic,
            reference.statistic,
            leeway / (reference.df or 1),
        )
        self.p_value(of, first, reference, leeway + slip)

    def summary(
        self,
        first: LeastSquaresSummary,
        reference: LeastSquaresSummary,
        rounding: float,
        *,
        robust_rounding: float,
    ) -> None:
        for count in ("n", "rank", "df_model", "df_residual"):
            self.exact(f"the model's {count}", getattr(first, count), getattr(reference, count))
        self.number("the residual SD", first.sigma, reference.sigma, rounding * reference.sigma)
        self.joint(
            first.overall_test,
            reference.overall_test,
            rounding,
            reference,
            robust_rounding=robust_rounding,
        )
        for quantity, name in [
            ("the error sum of squares", "ss_error"),
            ("the total sum of squares", "ss_total"),
        ]:
            self._sum_of_squares(
                quantity, getattr(first, name), getattr(reference, name), rounding, reference
            )
        shrinkage = reference.n / reference.df_residual
        for quantity, name, leeway in [
            ("R²", "r_squared", 4 * rounding),
            ("within R²", "within_r_squared", 4 * rounding),
            ("adjusted R²", "adj_r_squared", 4 * rounding * shrinkage),
            ("the log-likelihood", "log_likelihood", rounding * reference.n),
            ("AIC", "aic", 2 * rounding * reference.n),
            ("BIC", "bic", 2 * rounding * reference.n),
        ]:
            self.number(quantity, getattr(first, name), getattr(reference, name), leeway)

    def predictions(
        self,
        first: Predictions,
        reference: Predictions,
        leeway: Floats,
        relative: Floats,
        rows: Flags,
    ) -> None:
        for field in fields(Predictions):
            one, other = getattr(first, field.name)[rows], getattr(reference, field.name)[rows]
            margin = np.abs(other - (0 if field.name == "std_error" else reference.estimate[rows]))
            slack = leeway[rows] + margin * (relative[rows] + SCIPY_TAILS)
            self.numbers(f"a prediction's {field.name}", one, other, slack, np.zeros_like(other))

    def derived(self, name: str, first: Any, reference: Any, rounding: float) -> None:
        """Compare two records field by field, within a relative `rounding`."""
        for field in fields(reference):
            one, other = getattr(first, field.name), getattr(reference, field.name)
            quantity = f"{name} ({field.name})"
            if isinstance(other, np.ndarray):
                is_finite = np.isfinite(other)
                self.exact(quantity, np.isfinite(one).tolist(), is_finite.tolist())
                one, other = one[is_finite], other[is_finite]
                self.numbers(quantity, one, other, rounding * np.abs(other), np.zeros_like(other))
            elif isinstance(other, float):
                least_size = getattr(reference, "std_error", 0.0)
                self.number(quantity, one, other, rounding * abs(other), least_size=least_size)
            else:
                self.exact(quantity, one, other)

    def degrees(self, of: str, first: float, reference: float, rounding: float) -> None:
        """Whole degrees of freedom are counts, and only approximated ones are rounded."""
        if isinstance(reference, int) or math.isinf(reference):
            self.exact(f"the degrees of freedom {of}", first, reference)
        else:
            self.number(f"the degrees of freedom {of}", first, reference, rounding * reference)

    def _sum_of_squares(
        self,
        quantity: str,
        first: float,
        reference: float,
        rounding: float,
        summary: LeastSquaresSummary,
    ) -> None:
        # In a perfect fit no residual sets the scale of rounding; the outcome itself does.
        slip = rounding * (math.sqrt(summary.ss_error or summary.ss_total) + math.sqrt(reference))
        self.number(quantity, first, reference, slip * (2 * math.sqrt(reference) + slip))

    def p_value(
        self,
        of: str,
        first: Estimate | JointTest,
        reference: Estimate | JointTest,
        leeway: float,
    ) -> None:
        if first.p_value is None or reference.p_value is None or reference.log_p is None:
            self.exact(f"the p value {of}", first.p_value, reference.p_value)
            return
        leeway += SCIPY_TAILS * max(1, -reference.log_p)
        if reference.p_value > 1e-10:
            slack = leeway * max(first.p_value, reference.p_value)
            self.number(f"the p value {of}", first.p_value, reference.p_value, slack)
        else:
            self.number(f"the log p value {of}", first.log_p, reference.log_p, leeway)


def disagreement(quantity: str, first: object, reference: object) -> CrossCheckError:
    return CrossCheckError(
        f"The cross-check failed on {quantity}: statsmodels gives {first}, the reference engine "
        f"gives {reference}, and rounding cannot explain the gap. No report was written. Run "
        "'twicefit accuracy' to test this installation, and send its output with a bug report."
    )
