"""twicefit summary"""

from typing import Annotated

from cyclopts import Parameter

import twicefit
from twicefit.formulas.calculators.options import SummaryOptions
from twicefit.formulas.data.settings import ReadSettings

from .common import OutputPaths, Replace, command, deliver

app = command(
    "summary --b 1.893 --se 0.267 --n 28",
    "summary --r -0.385 --n 100 --alternative less",
    "summary table1.csv --n 120 --outcome stress -o stress.docx",
    'summary table1.csv --n 120 --formula "stress ~ sleep + age"',
)


@app.default
def summary(
    table: str | None = None,
    /,
    *,
    options: Annotated[SummaryOptions, Parameter(name="*")] = SummaryOptions(),  # noqa: B008
    output: OutputPaths = (),
    replace: Replace = False,
    reading: Annotated[
        ReadSettings, Parameter(name="*", group="Reading the file")
    ] = ReadSettings(),  # noqa: B008
) -> None:
    """Test and report from printed statistics, without the data.

    Parameters
    ----------
    table
        A file with a row for each variable: its name, M, SD and correlations 1, 2, 3, ...
    """
    deliver(
        lambda: twicefit.summary(table, **vars(reading), **vars(options)),
        output,
        "summary",
        replace,
        [table],
    )
