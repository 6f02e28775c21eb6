"""The tests that a study can be planned for. An effect is Cohen's f, signed for t tests."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.choices import Alternative
from twicefit.formulas.distributions import noncentral
from twicefit.formulas.distributions.central import Distribution

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(16)


@dataclass(frozen=True, kw_only=True)
class SlopeTest:
    """A t test with the predictors fixed, so that t is noncentral."""

    predictors: int
    alpha: float
    alternative: Alternative

    def null(self, n: int) -> Distribution:
        return Distribution("t", (n - self.predictors - 1,))

    def critical_value(self, n: int) -> float:
        return self.null(n).critical_value(self.alpha, self.alternative)

    def noncentrality(self, f: float, n: int) -> float | None:
        return f * math.sqrt(n)

    def chances(self, f: float, n: int) -> tuple[float, float]:
        """Return the type II error rate and the power."""
        critical, (df,) = abs(self.critical_value(n)), self.null(n).df
        if self.alternative == "two-sided":
            return noncentral.f_tails(critical**2, 1, df, f * f * n)
        return noncentral.t_tails(critical, df, abs(f) * math.sqrt(n))

    def density(self, values: Floats, f: float, n: int) -> Floats:
        """Return the density of the statistic when the effect is real."""
        return noncentral.t_density(values, self.null(n).df[0], f * math.sqrt(n))

    def typical(self, f: float, n: int) -> tuple[float, float]:
        """Return roughly the centre and spread of that density."""
        return f * math.sqrt(n), math.sqrt(1 + f * f * n / (2 * self.null(n).df[0]))


@dataclass(frozen=True, kw_only=True)
class ModelTest(SlopeTest):
    """An F test of `tested` of the predictors, with noncentrality f²n as in G*Power."""

    tested: int

    def null(self, n: int) -> Distribution:
        return Distribution("F", (self.tested, n - self.predictors - 1))

    def noncentrality(self, f: float, n: int) -> float:
        return f * f * n

    def chances(self, f: float, n: int) -> tuple[float, float]:
        df1, df2 = self.null(n).df
        return noncentral.f_tails(self.critical_value(n), df1, df2, f * f * n)

    def density(self, values: Floats, f: float, n: int) -> Floats:
        df1, df2 = self.null(n).df
        return noncentral.f_density(values, df1, df2, f * f * n)

    def typical(self, f: float, n: int) -> tuple[float, float]:
        df1, df2 = self.null(n).df
        centre = 1 + f * f * n / df1
        return centre, math.sqrt((4 * centre - 2) / df1 + 2 * centre**2 / df2)


@dataclass(frozen=True, kw_only=True)
class PearsonTest(SlopeTest):
    """The t test of r when both variables are sampled, from r's exact distribution."""

    def noncentrality(self, f: float, n: int) -> None:
        return None

    def chances(self, f: float, n: int) -> tuple[float, float]:
        critical = math.asinh(abs(self.critical_value(n)) / math.sqrt(n - 2))
        z, mass = _fisher_grid(math.asinh(abs(f)), n, cuts=[-critical, critical])
        rejects = (np.abs(z) if self.alternative == "two-sided" else z) > critical
        missed, found = float(mass[~rejects].sum()), float(mass[rejects].sum())
        return missed / (missed + found), found / (missed + found)

    def density(self, values: Floats, f: float, n: int) -> Floats:
        z = np.arcsinh(values / math.sqrt(n - 2))
        total = _fisher_grid(math.asinh(f), n, cuts=[])[1].sum()
        density: Floats = _fisher_shape(z, math.asinh(f), n) / total / np.sqrt(n - 2 + values**2)
        return density

    def typical(self, f: float, n: int) -> tuple[float, float]:
        return f * math.sqrt(n), math.sqrt(1 + f * f * n / (n - 2))


def _fisher_grid(centre: float, n: int, cuts: list[float]) -> tuple[Floats, Floats]:
    """Return Gauss-Legendre nodes in z = atanh r, in panels that end at the cuts, and masses."""
    reach = 10 / math.sqrt(n - 2) + 45 / (n - 2)
    edges = centre + np.linspace(-reach, reach, 81)
    edges = np.union1d(edges, np.clip(cuts, edges[0], edges[-1]))[:, None]
    halves = np.diff(edges, axis=0) / 2
    z = edges[:-1] + halves * (1 + _NODES)
    return z, halves * _WEIGHTS * _fisher_shape(z, centre, n)


def _fisher_shape(z: Floats, centre: float, n: int) -> Floats:
    """Return Hotelling's (1953) density of r, carried over to atanh r, up to a constant."""
    log_cosh = np.log1p(2 * np.sinh((z - centre) / 2) ** 2)
    # SciPy's series is NaN within 1e-13 of 1, where the function is flat.
    argument = np.minimum((1 + math.tanh(centre) * np.tanh(z)) / 2, 1 - 1e-12)
    series = special.hyp2f1(0.5, 0.5, n - 0.5, argument)
    shape: Floats = np.sqrt(np.cosh(z)) * np.exp(-(n - 1.5) * log_cosh) * series
    return shape
