"""twicefit simulate"""

from typing import Annotated

from cyclopts import Parameter

import twicefit
from twicefit.formulas.calculators.options import SimulateOptions
from twicefit.formulas.data.settings import ReadSettings

from .common import OutputPaths, Replace, command, deliver

app = command(
    "simulate --slope 0 --sigma 1 --min-x 18 --max-x 21 --n 20 --n 200",
    "simulate --slope 0.3 --sigma 1 --sd-x 1 --n 50 -o slopes.html",
    'simulate penguins.csv "body_mass_g ~ bill_length_mm" --n 10 --n 40',
)


@app.default
def simulate(
    population: str | None = None,
    formula: str | None = None,
    /,
    *,
    options: Annotated[SimulateOptions, Parameter(name="*")] = SimulateOptions(),  # noqa: B008
    output: OutputPaths = (),
    replace: Replace = False,
    reading: Annotated[
        ReadSettings, Parameter(name="*", group="Reading the file")
    ] = ReadSettings(),  # noqa: B008
) -> None:
    """Simulate the sampling distribution of a regression line.

    Parameters
    ----------
    population
        A data file to draw rows from, in place of a stated model.
    formula
        The line to fit to its rows, such as "y ~ x".
    """
    deliver(
        lambda: twicefit.simulate(population, formula, **vars(reading), **vars(options)),
        output,
        "simulate",
        replace,
        [population],
    )
