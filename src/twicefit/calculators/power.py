"""Solve for power, sample size or the smallest detectable effect."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from twicefit.formulas.calculators.options import PowerOptions
from twicefit.formulas.calculators.power import PowerAnalysis, solve
from twicefit.formulas.common.keywords import configured
from twicefit.reporting.document.blocks import Document
from twicefit.reporting.sections.calculators.power import power_report

from .calculation import Calculation


@dataclass(repr=False, eq=False)
class PowerResult(Calculation):
    analysis: PowerAnalysis

    def _numbers(self) -> Mapping[str, Any]:
        found = self.analysis
        test, name = found.effect.test, found.effect.name
        null = test.null(found.n)
        return {
            **{key: value for key, value in vars(found.options).items() if value is not None},
            **vars(test),
            "solved_for": name if found.solved_for == "effect" else found.solved_for,
            "n": found.n,
            "power": found.power,
            "target_power": found.options.power,
            "type_ii_rate": found.type_ii_rate,
            "f2": found.f**2,
            name: found.size,
            "test": null.symbol,
            "df": null.df[-1],
            "critical_value": test.critical_value(found.n),
            "noncentrality": test.noncentrality(found.f, found.n),
        }

    def _compose(self) -> Document:
        return power_report(self.analysis)


def power(**options: Any) -> PowerResult:
    """Solve for whichever of `n`, `power` and the effect is left out. The effect is one of:

    - `slope`, with `sd_x` and `sd_y`;
    - `slope`, with `se` and, to carry that error to other sample sizes, `pilot_n`;
    - `r`;
    - `r2`, with `predictors`;
    - `delta_r2`, with `base_r2`, `predictors` and `tested`;
    - `f2`, with `predictors` and `tested`.

    All take `alpha`; a slope or `r` also takes `alternative`.

    >>> power(slope=0.15, sd_x=2, sd_y=3, alpha=0.01, power=0.9).to_dict()["n"]
    1477
    """
    chosen = configured(PowerOptions, options)
    return PowerResult(solve(chosen)).recorded("power", chosen)
