"""Warm processes that do one job each at a time.

Apart, two tabs cannot share matplotlib's settings or the BLAS limit, and a job that will not stop
can be killed. A job and each of its events are one line of JSON.
"""

import asyncio
import json
import os
import sys
from collections.abc import AsyncIterator, Coroutine, Mapping
from contextlib import suppress
from typing import Any

from .mistakes import mistake

END = b"\n"
"""The line with which a worker says that it is free, and with which it is told to stop a job."""

_WARM, _MOST = 2, 6
_SECONDS_TO_STOP = 1.5
_LONGEST_EVENT = 2**31 - 1
_DIED = "The work stopped, probably for lack of memory. Use fewer rows or terms, or try again."


class _Worker:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin
        assert process.stdout
        self.process, self.jobs, self.events = process, process.stdin, process.stdout

    async def becomes_free(self) -> bool:
        while line := await self.events.readline():
            if line == END:
                return True
        return False


class Workers:
    def __init__(self) -> None:
        self._all: set[_Worker] = set()
        self._count = 0
        """With those that are still starting."""
        self._busy = 0
        """Jobs that have a worker or wait for one."""
        self._free: asyncio.LifoQueue[_Worker | None] = asyncio.LifoQueue()
        self._tasks: set[asyncio.Task[None]] = set()
        self._is_stopped = False

    def start(self) -> None:
        """Start enough workers that a new job need not wait for another tab's."""
        while not self._is_stopped and self._count < min(max(_WARM, self._busy), _MOST):
            self._count += 1
            self._in_background(self._add())

    async def stop(self) -> None:
        self._is_stopped = True
        for _ in range(self._busy):
            self._free.put_nowait(None)
        await asyncio.gather(*map(self._remove, list(self._all)))
        await asyncio.gather(*self._tasks)

    async def run(self, job: Mapping[str, Any]) -> AsyncIterator[bytes]:
        """Yield the job's events. Leaving early cancels it."""
        self._busy += 1
        worker, line = None, None
        try:
            if worker := await self._take():
                worker.jobs.write(json.dumps(job).encode() + b"\n")
                while (line := await worker.events.readline()).strip():
                    yield line
            if line != END and not self._is_stopped:
                yield json.dumps(mistake(_DIED) | {"is_accident": True}).encode() + b"\n"
        finally:
            self._busy -= 1
            if worker and line == END:
                self._free.put_nowait(worker)
            elif worker:
                self._in_background(self._reclaim(worker))

    async def _take(self) -> _Worker | None:
        while not self._is_stopped:
            self.start()
            worker = await self._free.get()
            if not (worker and worker.events.at_eof()):
                return worker
            await self._remove(worker)
        return None

    async def _add(self) -> None:
        process = await asyncio.create_subprocess_exec(
            # -P keeps the user's own scripts in the current folder from shadowing a library.
            *(sys.executable, "-P", "-m", "twicefit.app.work"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            limit=_LONGEST_EVENT,
            env={**os.environ, "MPLBACKEND": "agg"},
            start_new_session=True,  # Ctrl+C is for the server, which then ends its workers.
        )
        self._all.add(worker := _Worker(process))
        if not self._is_stopped and await worker.becomes_free():
            self._free.put_nowait(worker)
            return
        await self._remove(worker)
        if self._busy:  # A waiting job is told, rather than left to wait for ever.
            self._free.put_nowait(None)

    async def _reclaim(self, worker: _Worker) -> None:
        """Ask the worker to drop its job, which keeps it warm; failing that, replace it."""
        with suppress(TimeoutError):
            if not worker.events.at_eof():
                worker.jobs.write(END)
                if await asyncio.wait_for(worker.becomes_free(), _SECONDS_TO_STOP):
                    self._free.put_nowait(worker)
                    return
        await self._remove(worker)
        self.start()

    async def _remove(self, worker: _Worker) -> None:
        if worker in self._all:
            self._all.remove(worker)
            self._count -= 1
            with suppress(ProcessLookupError):
                worker.process.kill()
            await worker.process.wait()

    def _in_background(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
