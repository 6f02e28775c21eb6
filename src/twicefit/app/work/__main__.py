"""A worker: it reads jobs from standard input, and writes their events to standard output."""

import gc
import json
import os
import threading
import time
from collections.abc import Mapping
from queue import SimpleQueue
from typing import Any

from twicefit.app.workers import END
from twicefit.formulas.common.progress import listening

_SECONDS_BETWEEN_PROGRESS = 0.1


class _Cancelled(BaseException):
    """No `except Exception` on the way up may take it for a fault."""


class _Line:
    """The worker's end of its two pipes."""

    def __init__(self) -> None:
        # The pipes move out of the libraries' way: what one prints must not pass for an event,
        # and on Windows a waiting read of standard input keeps one from loading.
        self._orders, self._events = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._jobs: SimpleQueue[dict[str, Any]] = SimpleQueue()
        self._cancelled = threading.Event()
        self._last_progress = ("", 0.0)

    def listen(self) -> None:
        for line in self._orders:
            if line == END:
                self._cancelled.set()
            else:
                self._cancelled.clear()
                self._jobs.put(json.loads(line))
        os._exit(0)  # The server has gone.

    def next_job(self) -> dict[str, Any]:
        self._write(END)
        return self._jobs.get()

    def send(self, event: Mapping[str, Any]) -> None:
        self._write(json.dumps(event, allow_nan=False).encode() + b"\n")
        self._stop_if_cancelled()

    def progress(self, activity: str, share: float | None) -> None:
        self._stop_if_cancelled()
        last_activity, last_time = self._last_progress
        if activity != last_activity or time.monotonic() > last_time + _SECONDS_BETWEEN_PROGRESS:
            self._last_progress = activity, time.monotonic()
            self.send({"event": "progress", "activity": activity, "share": share})

    def _stop_if_cancelled(self) -> None:
        if self._cancelled.is_set():
            raise _Cancelled

    def _write(self, line: bytes) -> None:
        try:
            self._events.write(line)
            self._events.flush()
        except OSError:
            os._exit(0)


def main() -> None:
    line = _Line()
    threading.Thread(target=line.listen, daemon=True).start()
    gc.disable()  # Imports make objects by the million and next to no garbage.
    from .jobs import events_of, warm_up

    warm_up()
    gc.freeze()
    gc.enable()
    while True:
        events = events_of(line.next_job())
        try:
            with listening(line.progress):
                for event in events:
                    line.send(event)
        except _Cancelled:
            events.close()


if __name__ == "__main__":
    main()
