"""Keep BLAS to one thread while twicefit computes."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)
_limiting = threading.Lock()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """NumPy's and SciPy's pools would fight each other, and our own threads, for the cores.

    Small fits are three times faster without them, and no result depends on the number of cores.
    """
    # The limit is the whole process's, and threadpoolctl lets only the thread that set it lift it.
    # So one call at a time owns it, and calls that overlap with that one leave it alone.
    if not _limiting.acquire(blocking=False):
        yield
        return
    try:
        with _controller().limit(limits=1, user_api="blas"):
            yield
    finally:
        _limiting.release()
