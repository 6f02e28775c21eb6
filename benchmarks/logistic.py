"""CSV to a logistic report, whole process: twicefit beside R's easystats.

RSCRIPT=$(which Rscript) python benchmarks/logistic.py [ROWS ...]

R needs rmarkdown, report, performance and see.
"""

import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
from measuring import COSTS_HEAD, FORMULA, TWICEFIT, costs, print_costs, table, write_csv

PEER = Path(__file__).with_name("peer_scripts") / "easystats.Rmd"


def with_events(rows):
    data = table(rows).drop_columns(["w", "unit"])
    noise = np.random.default_rng(1).logistic(size=rows)
    return data.set_column(0, "y", pa.array((data["y"].to_numpy() + noise > 1).astype(int)))


def commands(data, folder):
    ours = [TWICEFIT, "report", data, FORMULA, "--family", "binomial", "-o", folder / "ours.html"]
    settings = f"data = '{data}', formula = '{FORMULA}', family = 'binomial'"
    call = f"rmarkdown::render('{shutil.copy(PEER, folder)}', params = list({settings}))"
    return {"twicefit": ours, "R": [os.environ["RSCRIPT"], "-e", call]}


def main(sizes):
    print(COSTS_HEAD)
    for rows in sizes:
        with TemporaryDirectory() as name:
            data = write_csv(with_events(rows), Path(name) / "data.csv")
            measured = costs(commands(data, Path(name)), 3 if rows <= 1000 else 1)
            print_costs(rows, measured)


if __name__ == "__main__":
    main([int(rows) for rows in sys.argv[1:]] or [1000, 100_000])
