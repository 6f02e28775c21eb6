"""twicefit power"""

from typing import Annotated

from cyclopts import Parameter

import twicefit
from twicefit.formulas.calculators.options import PowerOptions

from .common import OutputPaths, Replace, command, deliver

app = command(
    "power --slope 0.15 --sd-x 2 --sd-y 3 --alpha 0.01 --power 0.9",
    "power --slope 1 --se 2 --n 102 --alpha 0.1",
    "power --r 0.3 --power 0.8 -o power.docx",
    "power --delta-r2 0.05 --base-r2 0.2 --predictors 5 --n 150",
    "power --predictors 3 --n 120 --power 0.8",
)


@app.default
def power(
    *,
    options: Annotated[PowerOptions, Parameter(name="*")] = PowerOptions(),  # noqa: B008
    output: OutputPaths = (),
    replace: Replace = False,
) -> None:
    """Solve for power, sample size or the smallest detectable effect."""
    deliver(lambda: twicefit.power(**vars(options)), output, "power", replace)
