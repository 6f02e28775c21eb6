"""What a simulation draws its samples from: a stated model, or the rows of a data set."""

from dataclasses import dataclass

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.errors import InputError, ModelError
from twicefit.formulas.data.table import Source
from twicefit.formulas.model.records import Model
from twicefit.formulas.sample.variables import NumericVariable

from .arguments import LARGEST, given, location, refuse_unused, spread, within
from .options import SimulateOptions

_SHARED = "n count beyond null level seed decimals"
_FINEST = 1e-9
"""A spread below this share of the values' size would drown in float64's rounding."""


@dataclass(frozen=True, kw_only=True)
class StatedModel:
    intercept: float
    slope: float
    sigma: float
    mean_x: float | None = None
    sd_x: float | None = None
    min_x: float | None = None
    max_x: float | None = None

    def draw(self, random: np.random.Generator, shape: tuple[int, int]) -> tuple[Floats, Floats]:
        if self.sd_x:
            x = random.normal(self.mean_x or 0, self.sd_x, shape)
        else:
            x = random.uniform(self.min_x or 0, self.max_x or 0, shape)
        return x, random.normal(self.intercept, self.sigma, shape) + self.slope * x


@dataclass(frozen=True, kw_only=True, eq=False)
class DataPopulation:
    """Rows are drawn with replacement, so their own least-squares line is the true one."""

    intercept: float
    slope: float
    x: Floats
    y: Floats
    x_name: str
    y_name: str
    formula: str
    source: Source
    n_dropped: int

    def draw(self, random: np.random.Generator, shape: tuple[int, int]) -> tuple[Floats, Floats]:
        rows = random.integers(len(self.x), size=shape)
        return self.x[rows], self.y[rows]


def stated_model(options: SimulateOptions) -> StatedModel:
    if not given(options, "slope sigma"):
        raise InputError(
            "There is nothing to sample from. Give a population file and a formula such as "
            "'y ~ x', or state a model with slope, sigma, and either sd_x or min_x and max_x."
        )
    used = f"{_SHARED} slope intercept sigma"
    if given(options, "min_x max_x"):
        refuse_unused(options, f"{used} min_x max_x", "a uniform predictor")
        low, high = location("min_x", options.min_x), location("max_x", options.max_x)
        width = spread("max_x - min_x", high - low)
        size, predictor = abs(low) + width, {"min_x": low, "max_x": high}
    elif options.sd_x is None:
        raise InputError("The predictor is missing. Give sd_x, or min_x and max_x for a uniform.")
    else:
        mean, width = location("mean_x", options.mean_x or 0.0), spread("sd_x", options.sd_x)
        size, predictor = abs(mean) + width, {"mean_x": mean, "sd_x": width}
    model = StatedModel(
        intercept=location("intercept", options.intercept or 0.0),
        slope=location("slope", options.slope),
        sigma=spread("sigma", options.sigma),
        **predictor,
    )
    size_y = abs(model.intercept) + abs(model.slope) * size
    if width < _FINEST * size or model.sigma < _FINEST * size_y:
        raise InputError(
            "The spread of x or of the errors is under a billionth of the values, too fine to "
            "simulate. Centre the variables, or give a larger spread."
        )
    return model


def data_population(model: Model, options: SimulateOptions) -> DataPopulation:
    refuse_unused(options, _SHARED, "a population file")
    if not (
        model.has_intercept
        and len(model.columns) == 2
        and len(model.variables) == 1
        and isinstance(predictor := model.variables[0], NumericVariable)
    ):
        raise ModelError(
            f"{model.formula!r} is not a straight line. Give an intercept and one numeric "
            "predictor, as in 'y ~ x'."
        )
    x, y = predictor.values[:, 0], model.outcome.values[:, 0]
    for name, values in ((predictor.name, x), (model.outcome.name, y)):
        if not np.ptp(values):
            raise ModelError(f"{name!r} has only one value. Choose a variable that varies.")
        spread(f"The range of {name!r}", float(np.ptp(values)))
        within(f"The largest {name!r}", float(np.abs(values).max()), 0, LARGEST)
    centred = x - x.mean()
    slope = float(centred @ (y - y.mean()) / (centred @ centred))
    return DataPopulation(
        intercept=float(y.mean() - slope * x.mean()),
        slope=slope,
        x=x,
        y=y,
        x_name=predictor.name,
        y_name=model.outcome.name,
        formula=model.formula,
        source=model.sample.source,
        n_dropped=model.sample.n_missing,
    )
