"""The factors after `|` in a formula, whose effects are removed rather than estimated."""

from dataclasses import dataclass

from twicefit.formulas.sample.variables import FactorVariable


@dataclass(frozen=True, kw_only=True, eq=False)
class FixedEffects:
    factors: tuple[FactorVariable, ...]
    """In the formula's order."""
    nested: tuple[FactorVariable, ...]
    """Those whose every level lies within one cluster."""

    @property
    def units(self) -> FactorVariable:
        """What a panel follows over time: the factor within the clusters, else the first named."""
        return (self.nested or self.factors)[0]

    @property
    def largest(self) -> FactorVariable:
        """Its means are removed directly."""
        return max(self.factors, key=n_levels)

    @property
    def largest_nested(self) -> FactorVariable | None:
        return max(self.nested, key=n_levels, default=None)

    def apart_from(self, factor: FactorVariable | None) -> tuple[FactorVariable, ...]:
        return tuple(other for other in self.factors if other is not factor)


def n_levels(factor: FactorVariable) -> int:
    return len(factor.levels)
