"""Time one mediation in PyProcessMacro and pingouin: DATA.csv RESAMPLES RUNS. Prints JSON."""

import contextlib
import io
import json
import sys
import time

import pandas as pd
import pingouin
from pyprocessmacro import Process

frame, count, runs = pd.read_csv(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])


def with_process():
    with contextlib.redirect_stdout(io.StringIO()):
        Process(data=frame, model=4, x="x", y="y", m=["m"], boot=count, percent=True).summary()


def with_pingouin():
    pingouin.mediation_analysis(frame, x="x", m="m", y="y", n_boot=count, seed=1)


found = {}
for name, work in (("PyProcessMacro", with_process), ("pingouin", with_pingouin)):
    times = []
    for _ in range(runs):
        start = time.perf_counter(), time.process_time()
        work()
        times.append((time.perf_counter() - start[0], time.process_time() - start[1]))
    found[name] = [min(each) for each in zip(*times, strict=True)]
print(json.dumps(found))
