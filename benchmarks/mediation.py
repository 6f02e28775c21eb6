"""Time a simple mediation beside PyProcessMacro and pingouin.

    python benchmarks/mediation.py [--peers PYTHON] [--wide]

PYTHON is an interpreter that has both packages. Imports and reading the data are not timed.
twicefit is timed twice, each time with both engines: for the mediation, which is what the peers
give, and for the whole analysis behind a report, with its assumption checks and refits.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import timed

import twicefit

ROWS, COUNT, RUNS = 2_500, 5_000, 5
PEERS = Path(__file__).with_name("peer_scripts") / "with_mediation_packages.py"


def sample(rows: int) -> pd.DataFrame:
    x, e, f = np.random.default_rng(1).normal(size=(3, rows))
    return pd.DataFrame({"x": x, "m": 0.4 * x + e, "y": 0.3 * x + 0.4 * e + f})


def mediated(frame: pd.DataFrame) -> object:
    return twicefit.fit("y ~ x", frame, mediator="m").mediation()


def analysed(frame: pd.DataFrame) -> object:
    return twicefit.fit("y ~ x", frame, mediator="m").to_dict()


def beside_peers(python: str) -> None:
    frame = sample(ROWS)
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(data := Path(folder, "data.csv"), index=False)
        printed = subprocess.check_output([python, PEERS, data, str(COUNT), str(RUNS)], text=True)
    elapsed, cpu = timed(partial(mediated, frame), RUNS)
    print(f"{COUNT:,} resamples, n = {ROWS:,}: least seconds elapsed (CPU) of {RUNS} runs")
    print(f"{'twicefit':15} {elapsed:.3f} ({cpu:.3f})")
    others = {"whole analysis": timed(partial(analysed, frame), RUNS), **json.loads(printed)}
    for name, (peer, peer_cpu) in others.items():
        print(
            f"{name:15} {peer:.3f} ({peer_cpu:.3f}): {peer / elapsed:.1f}x ({peer_cpu / cpu:.1f}x)"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", default=sys.executable, metavar="PYTHON")
    parser.add_argument("--wide", action="store_true", help="time other sizes too")
    arguments = parser.parse_args()
    beside_peers(arguments.peers)
    for rows in (100, 25_000, 250_000) if arguments.wide else ():
        print(
            "n = {:>7,}: {:.2f} ({:.2f})".format(rows, *timed(partial(mediated, sample(rows)), 1))
        )
