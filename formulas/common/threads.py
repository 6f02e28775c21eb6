"""Keep BLAS to one thread while twicefit computes."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)
# The limit is the whole process's, so the first call in sets it and the last one out lifts it.
_lock, _limit, _calls = threading.Lock(), ExitStack(), 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """NumPy's and SciPy's pools would fight each other, and our own threads, for the cores.

    Small fits are three times faster without them, and no result depends on the number of cores.
    """
    global _calls
    with _lock:
        if not _calls:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _calls += 1
    try:
        yield
    finally:
        with _lock:
            _calls -= 1
            if not _calls:
                _limit.close()
