"""The intermediate quantities of a simple regression worked by hand."""

import math
from dataclasses import dataclass

from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.distributions import tails
from twicefit.formulas.fit.protocols import LeastSquaresFit
from twicefit.formulas.sample.variables import NumericVariable


@dataclass(frozen=True, kw_only=True)
class WorkedSolution:
    sum_x: float
    sum_y: float
    mean_x: float
    mean_y: float
    sxx: float
    sxy: float
    syy: float
    sd_x: float
    sd_y: float
    r: float
    ms_model: float
    ms_error: float
    critical_t: float
    margin: float


def work_through(fit: LeastSquaresFit) -> WorkedSolution:
    """Take each quantity from the checked fit, so that the steps end in the published numbers."""
    model, summary = fit.model, fit.summary()
    is_simple = model.has_intercept and len(model.columns) == summary.rank == 2
    predictor = model.variables[0] if is_simple and len(model.variables) == 1 else None
    if (
        not isinstance(predictor, NumericVariable)
        or not fit.errors.is_classical
        or model.sample.weights
        or fit.is_perfect
    ):
        raise ModelError(
            "A worked solution needs a simple regression: one numeric predictor and an intercept, "
            "classical errors, no weights and an imperfect fit. Simplify the model, or leave out "
            "--show-work."
        )
    n, slope = summary.n, fit.coefficients()[1]
    sum_x, sum_y = math.fsum(predictor.values[:, 0]), math.fsum(model.outcome.values[:, 0])
    sxx = (summary.sigma / slope.std_error) ** 2
    critical = tails.t_quantile((1 - fit.level) / 2, summary.df_residual)
    return WorkedSolution(
        sum_x=sum_x,
        sum_y=sum_y,
        mean_x=sum_x / n,
        mean_y=sum_y / n,
        sxx=sxx,
        sxy=slope.estimate * sxx,
        syy=summary.ss_total,
        sd_x=math.sqrt(sxx / (n - 1)),
        sd_y=math.sqrt(summary.ss_total / (n - 1)),
        r=math.copysign(math.sqrt(summary.r_squared), slope.estimate),
        ms_model=summary.ss_model,
        ms_error=summary.sigma**2,
        critical_t=critical,
        margin=critical * slope.std_error,
    )
