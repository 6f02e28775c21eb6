"""A panel from CSV, whole process: our checked report beside pyfixest's and fixest's bare tables.

python benchmarks/panels.py [UNITS ...]

Each unit has 20 years. pyfixest is included if PYFIXEST names a Python that has it, and fixest if
RSCRIPT names an Rscript that has it and data.table.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
from measuring import COSTS_HEAD, TWICEFIT, costs, print_costs, write_csv

FORMULA, YEARS = "y ~ x1 + x2 | unit + year", 20


def panel(units):
    random = np.random.default_rng(units)
    unit, year = np.divmod(np.arange(units * YEARS), YEARS)
    effects = random.normal(size=units)[unit] + random.normal(size=YEARS)[year]
    x1, x2, noise = random.normal(size=(3, len(unit))) + effects
    columns = {"y": 0.5 * x1 - 0.2 * x2 + noise, "x1": x1, "x2": x2}
    rounded = {name: values.round(6) for name, values in columns.items()}
    return pa.table({"unit": unit + 1, "year": year + 2000, **rounded})


def commands(data, folder):
    ours = [TWICEFIT, "report", data, FORMULA, "--cluster", "unit", "-o", folder / "ours.html"]
    found = {"twicefit": ours}
    if python := os.environ.get("PYFIXEST"):
        fit = f"pf.feols('{FORMULA}', pd.read_csv('{data}'), vcov={{'CRV1': 'unit'}}).summary()"
        found["pyfixest"] = [python, "-c", f"import pandas as pd, pyfixest as pf; {fit}"]
    if rscript := os.environ.get("RSCRIPT"):
        fit = f"fixest::feols({FORMULA}, data.table::fread('{data}'), cluster = ~unit)"
        found["fixest"] = [rscript, "-e", f"summary({fit})"]
    return found


def main(sizes):
    print(COSTS_HEAD)
    for units in sizes:
        with TemporaryDirectory() as name:
            data = write_csv(panel(units), Path(name) / "panel.csv")
            measured = costs(commands(data, Path(name)), 3)
            print_costs(units * YEARS, measured)


if __name__ == "__main__":
    main([int(units) for units in sys.argv[1:]] or [500, 50_000])
