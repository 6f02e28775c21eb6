"""Look up t, F and normal tails and quantiles."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from twicefit.formulas.calculators.lookup import Lookup, look_up
from twicefit.formulas.calculators.options import DistOptions
from twicefit.formulas.common.keywords import configured, typed
from twicefit.reporting.document.blocks import Document
from twicefit.reporting.sections.calculators.lookup import lookup_report

from .calculation import Calculation


@dataclass(repr=False, eq=False)
class DistResult(Calculation):
    lookup: Lookup

    def _numbers(self) -> Mapping[str, Any]:
        symbol, df = self.lookup.distribution.symbol, self.lookup.distribution.df
        names = {"t": ["df"], "F": ["df1", "df2"], "z": []}[symbol]
        distribution = "normal" if symbol == "z" else symbol
        return {
            **vars(self.lookup),
            "distribution": distribution,
            **dict(zip(names, df, strict=True)),
        }

    def _compose(self) -> Document:
        return lookup_report(self.lookup)


def dist(distribution: str, value: float | None = None, **options: Any) -> DistResult:
    """Look up the tails beyond a value, or the quantile for `p`, of "t", "F" or "normal".

    The keywords are `df` (for t), `df1` and `df2` (for F), `p`, and `tail`, which is "lower",
    "upper" or "two-sided".

    >>> round(dist("t", -1.5, df=198).to_dict()["two_sided"], 7)
    0.1352072
    >>> round(dist("normal", p=0.05, tail="two-sided").to_dict()["value"], 2)
    1.96
    """
    options |= {"distribution": typed("distribution", distribution, str), "value": value}
    chosen = configured(DistOptions, options)
    return DistResult(look_up(chosen)).recorded("dist", chosen)
