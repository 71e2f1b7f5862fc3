"""Independent pieces of linear algebra, one on each core."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Final, TypeVar

from threadpoolctl import threadpool_limits

from austream.cores import core_count

Item = TypeVar("Item")
Value = TypeVar("Value")

_MOST_THREADS: Final = 6  # Each holds a few Gram matrices.


def one_blas_thread() -> threadpool_limits:
    """BLAS's own threads spin as they wait, so on a busy machine a fit all but stops."""
    return threadpool_limits(1, "blas")


def in_parallel(work: Callable[[Item], Value], items: Iterable[Item]) -> list[Value]:
    pool = ThreadPoolExecutor(min(core_count(), _MOST_THREADS))
    try:
        with one_blas_thread():
            return list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)
