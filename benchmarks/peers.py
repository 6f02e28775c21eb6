"""CSV to report, whole process: twicefit beside a hand-written script and R's easystats.

python benchmarks/peers.py [ROWS ...]

R is included if RSCRIPT names an Rscript that has rmarkdown, report, performance and see.
"""

import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import FORMULA, TWICEFIT, costs, table, write_csv

PEERS = Path(__file__).with_name("peer_scripts")
MOST_ROWS = {"script": 1_000_000, "R": 100_000}


def commands(data, rows, folder, ending):
    found = {"twicefit": [TWICEFIT, "report", data, FORMULA, "-o", folder / f"ours.{ending}"]}
    if rows <= MOST_ROWS["script"]:
        found["script"] = [
            sys.executable,
            PEERS / "script.py",
            data,
            FORMULA,
            folder / f"s.{ending}",
        ]
    if rows <= MOST_ROWS["R"] and ending == "html" and "RSCRIPT" in os.environ:
        source = shutil.copy(PEERS / "easystats.Rmd", folder)
        call = (
            f"rmarkdown::render('{source}', params = list(data = '{data}', formula = '{FORMULA}'))"
        )
        found["R"] = [os.environ["RSCRIPT"], "-e", call]
    return found


def main(sizes):
    print(
        f"{'rows':>10} {'format':6} {'program':9} {'seconds':>8} {'MB':>6}  time and memory over "
        "ours"
    )
    for rows in sizes:
        with TemporaryDirectory() as name:
            folder = Path(name)
            data = write_csv(table(rows).drop_columns(["w", "unit"]), folder / "data.csv")
            for ending in ("html", "pdf") if rows <= 1000 else ("html",):
                measured = costs(commands(data, rows, folder, ending), 5 if rows <= 1000 else 3)
                ours = measured["twicefit"]
                for program, cost in measured.items():
                    ratios = (
                        f"{cost.seconds / ours.seconds:5.2f}x "
                        f"{cost.megabytes / ours.megabytes:5.2f}x"
                    )
                    size = f"report {(folder / f'ours.{ending}').stat().st_size / 1e6:.2f} MB"
                    row = (
                        f"{rows:10,} {ending:6} {program:9} {cost.seconds:8.2f} "
                        f"{cost.megabytes:6.0f}"
                    )
                    print(f"{row}  {size if cost is ours else ratios}", flush=True)


if __name__ == "__main__":
    main([int(rows) for rows in sys.argv[1:]] or [1000, 100_000, 1_000_000, 10_000_000])
