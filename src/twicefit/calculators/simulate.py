"""Simulate the sampling distribution of a regression line."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from twicefit.formulas.calculators.arguments import take_reading
from twicefit.formulas.calculators.options import SimulateOptions
from twicefit.formulas.calculators.populations import DataPopulation, data_population, stated_model
from twicefit.formulas.calculators.simulation import Simulation, run
from twicefit.formulas.common.errors import InputError
from twicefit.formulas.common.keywords import configured, typed
from twicefit.reporting.document.blocks import Document
from twicefit.reporting.sections.calculators.simulation import simulation_report

from .calculation import Calculation


@dataclass(repr=False, eq=False)
class SimulationResult(Calculation):
    simulation: Simulation
    columns: tuple[str, ...] = ()
    """Those of the population that were used."""

    def _columns_used(self) -> tuple[str, ...]:
        return self.columns

    def _numbers(self) -> Mapping[str, Any]:
        options, population = self.simulation.options, self.simulation.population
        described = vars(population)
        if isinstance(population, DataPopulation):
            described = {
                "data": population.source.name,
                "checksum": population.source.checksum,
                "n": len(population.x),
                **{key: described[key] for key in ("n_dropped", "formula", "intercept", "slope")},
            }
        settings = ("count", "seed", "level", "null", "beyond", "decimals")
        return {
            **{key: getattr(options, key) for key in settings},
            "population": described,
            "null_is_true": self.simulation.null_is_true,
            "sizes": self.simulation.sizes,
        }

    def _compose(self) -> Document:
        return simulation_report(self.simulation)


def simulate(
    population: Any = None,
    formula: str | None = None,
    **options: Any,
) -> SimulationResult:
    """Draw `count` samples of each size in `n`, and fit a line to every one.

    They come from `population`, a file or data frame, with a `formula` such as "y ~ x"; or from a
    model with `slope`, `intercept`, `sigma`, and either `mean_x` and `sd_x` or `min_x` and `max_x`.
    The other keywords are `decimals`, `beyond`, `null`, `level` and `seed`,
    and those for reading a file.

    >>> result = simulate(slope=0, sigma=1, min_x=18, max_x=21, n=[40, 200])
    >>> [round(size["slope"]["sd"], 2) for size in result.to_dict()["sizes"]]
    [0.19, 0.08]
    """
    reading = take_reading(options, population)
    chosen = configured(SimulateOptions, options)
    if population is None and formula is None:
        return SimulationResult(run(stated_model(chosen), chosen)).recorded("simulate", chosen)
    if population is None or formula is None:
        raise InputError("A population and a formula go together. Give both, as in 'y ~ x'.")

    from twicefit.formulas.data.sources import open_table
    from twicefit.formulas.model.binding import bind

    model = bind(typed("formula", formula, str), open_table(population, reading))[0]
    result = SimulationResult(
        run(data_population(model, chosen), chosen), tuple(model.sample.every_column)
    )
    return result.recorded("simulate", chosen, reading, source=model.sample.source, formula=formula)
