"""What the speed benchmarks share: data, and timing a call or a whole process."""

import os
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.csv

TWICEFIT = Path(sys.executable).with_name("twicefit")
FORMULA = "y ~ " + " + ".join(f"x{j}" for j in range(1, 9)) + " + g"


def table(rows, *, numbers=8, levels=4, clusters=50, decimals=None):
    """Return an outcome, numeric predictors, a factor, weights and clusters."""
    rng = np.random.default_rng(rows)
    x, group = rng.normal(size=(numbers, rows)), rng.integers(levels, size=rows)
    y = np.linspace(0.5, 0, numbers) @ x + group % 4 / 4 + rng.normal(size=rows)
    columns = {"y": y, **{f"x{j}": column for j, column in enumerate(x, 1)}}
    if decimals is not None:
        columns = {name: column.round(decimals) for name, column in columns.items()}
    columns["g"] = pa.array([f"level{i}" for i in range(levels)]).take(group)
    columns["w"], columns["unit"] = rng.integers(1, 5, rows), rng.integers(clusters, size=rows)
    return pa.table(columns)


def write_csv(data, path):
    pyarrow.csv.write_csv(data, path, pyarrow.csv.WriteOptions(quoting_style="none"))
    return path


def timed(work, runs):
    """Return the least elapsed time and the least CPU time, in seconds."""
    times = []
    for _ in range(runs):
        start = time.perf_counter(), time.process_time()
        work()
        times.append((time.perf_counter() - start[0], time.process_time() - start[1]))
    return min(t[0] for t in times), min(t[1] for t in times)


def cpu_seconds(command, *, check=False):
    """Return the processor time of a whole process and its children."""
    before = os.times()
    subprocess.run(command, capture_output=True, check=check)
    after = os.times()
    user = after.children_user - before.children_user
    return user + after.children_system - before.children_system


@dataclass
class Cost:
    seconds: float
    megabytes: float
    """The peak of the process and its children together."""


def _seconds(command):
    start = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{done.stderr}")
    return time.perf_counter() - start


def _megabytes(command):
    peak = 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.005)
    return peak / 1e6


def costs(commands, repeats):
    """Run the commands in turn: once for memory, which warms the caches, then for median times."""
    commands = {name: [str(word) for word in command] for name, command in commands.items()}
    memory = {name: _megabytes(command) for name, command in commands.items()}
    rounds = [{name: _seconds(c) for name, c in commands.items()} for _ in range(repeats)]
    return {
        name: Cost(statistics.median(r[name] for r in rounds), memory[name]) for name in commands
    }


COSTS_HEAD = f"{'rows':>10} {'program':9} {'seconds':>8} {'MB':>6}  time over ours"


def print_costs(rows, measured):
    for program, cost in measured.items():
        ratio = cost.seconds / measured["twicefit"].seconds
        row = f"{rows:10,} {program:9} {cost.seconds:8.2f} {cost.megabytes:6.0f}"
        print(f"{row}  {ratio:5.2f}x", flush=True)
