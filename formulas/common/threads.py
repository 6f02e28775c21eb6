"""Keep BLAS to one thread while twicefit computes."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """NumPy's and SciPy's pools would fight each other, and our own threads, for the cores.

    Small fits are three times faster without them, and no result depends on the number of cores.
    """
    with _controller().limit(limits=1, user_api="blas"):
        yield
