"""twicefit dist"""

from typing import Annotated

from cyclopts import Parameter

import twicefit
from twicefit.formulas.calculators.options import DistOptions

from .common import OutputPaths, Replace, command, deliver

app = command(
    "dist t -2.7 --df 198",
    "dist t --df 198 --p 0.05 --tail two-sided",
    "dist F 6.56 --df1 3 --df2 116 -o f.html",
    "dist normal --p 0.975 --tail lower",
)


@app.default
def dist(
    options: Annotated[DistOptions, Parameter(name="*")],
    *,
    output: OutputPaths = (),
    replace: Replace = False,
) -> None:
    """Look up t, F and normal tails and quantiles."""
    deliver(lambda: twicefit.dist(**vars(options)), output, "dist", replace)
