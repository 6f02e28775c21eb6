"""Draw on other cores. Only the command starts workers; without them, drawing happens here.

A worker imports matplotlib while the command imports statsmodels and fits. It then answers each
pickled plot on its standard input with pickled pictures, and ends when that input closes.
"""

from __future__ import annotations

import atexit
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from twicefit.reporting.document.plots import Plot

    from . import Picture

    _Jobs = dict[Plot, Future[list[Picture] | None]]

_MOST_WORKERS = 2
_workers: list[subprocess.Popen[bytes]] = []
_idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
_ahead: _Jobs = {}


def start(*, leave_a_core: bool = False) -> None:
    cores = os.cpu_count() or 1
    if _workers or cores == 1:
        return
    atexit.register(stop)
    with suppress(OSError):
        for _ in range(min(_MOST_WORKERS, cores - 1 if leave_a_core else cores)):
            worker = subprocess.Popen(
                # -P keeps the user's own scripts in the current folder from shadowing a library.
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env={**os.environ, "OPENBLAS_NUM_THREADS": "1", "MPLBACKEND": "agg"},
            )
            _workers.append(worker)
            _idle.put(worker)


def stop() -> None:
    global _idle
    _idle = SimpleQueue()
    _ahead.clear()
    for worker in _workers:
        worker.kill()
    while _workers:
        with suppress(OSError), _workers.pop():
            pass  # Leaving closes its pipes and waits for it.


def are_running() -> bool:
    return bool(_workers)


def draw_ahead(plots: Sequence[Plot]) -> None:
    """Begin on plots that a document will probably hold. One that it lacks only costs time."""
    _ahead.update(_begun(plots))


def draw_all(plots: Sequence[Plot]) -> Callable[[], list[list[Picture]]]:
    """Begin drawing, and return a function that waits for each plot's pictures."""
    from twicefit.reporting.document.plots import is_alike

    from .reduction import reduced

    if not _workers:
        return lambda: [_draw_here(reduced(plot)) for plot in plots]
    jobs = {plot: job for plot in plots for early, job in _ahead.items() if is_alike(plot, early)}
    _ahead.clear()
    jobs |= _begun([plot for plot in plots if plot not in jobs])

    def finish() -> list[list[Picture]]:
        try:
            return [jobs[plot].result() or _draw_here(reduced(plot)) for plot in plots]
        finally:
            for job in jobs.values():
                job.cancel()

    return finish


def _begun(plots: Sequence[Plot]) -> _Jobs:
    from .reduction import reduced

    threads = ThreadPoolExecutor(len(_workers) + 1)
    largest_first = sorted(plots, key=lambda plot: -len(plot.panels))
    jobs = {plot: threads.submit(lambda p: _ask(reduced(p)), plot) for plot in largest_first}
    threads.shutdown(wait=False)
    return jobs


def _draw_here(plot: Plot) -> list[Picture]:
    from .canvas import pictures

    return pictures(plot)


def _ask(plot: Plot) -> list[Picture] | None:
    """Return None if the worker has died; drawing the plot here then shows any real fault."""
    idle = _idle
    worker = idle.get()
    assert worker.stdin
    assert worker.stdout
    try:
        pickle.dump(plot, worker.stdin)
        worker.stdin.flush()
        drawn: list[Picture] = pickle.load(worker.stdout)
    except (OSError, EOFError, ValueError, pickle.UnpicklingError):
        worker.kill()
        return None
    finally:
        idle.put(worker)
    return drawn


def _serve() -> None:
    import gc

    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    gc.disable()
    if hasattr(os, "nice"):
        os.nice(5)  # The command waits for its own imports first, so those go ahead of ours.
    from twicefit.reporting.document.plots import Axis, Panel, Plot, Rule

    # The first drawing loads fonts and fills caches, so it is done while there is time to spare.
    rule = Rule(axis="x", at=0, label="x")
    _draw_here(Plot(panels=(Panel(x=Axis(label="x"), y=Axis(label="y"), layers=(rule,)),)))
    gc.freeze()
    with suppress(EOFError):
        while True:
            pickle.dump(_draw_here(pickle.load(sys.stdin.buffer)), answers)
            answers.flush()
            gc.collect()  # A figure's parts refer to one another, and hold its pixels.


if __name__ == "__main__":
    _serve()
