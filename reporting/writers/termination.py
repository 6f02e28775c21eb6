"""Let temporary files be removed when the system tells the process to end."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def cleaning_up_if_terminated() -> Iterator[None]:
    """Unwind the block first, and then end by the signal. A program's own handlers are left."""
    is_main = threading.current_thread() is threading.main_thread()
    fatal = [
        number for number in _SIGNALS if is_main and signal.getsignal(number) == signal.SIG_DFL
    ]
    received: list[int] = []

    def unwind(number: int, _: object) -> None:
        received.append(number)
        if len(received) == 1:  # A second signal must not break off the cleaning.
            raise SystemExit(128 + number)

    try:
        for number in fatal:
            signal.signal(number, unwind)
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])
