"""Independent pieces of linear algebra, one on each core."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Final, TypeVar

from threadpoolctl import threadpool_limits

from austream.runtime.cores import core_count
from austream.runtime.threads import ahead

Item = TypeVar("Item")
Value = TypeVar("Value")

_MOST_THREADS: Final = 6  # Each holds a few Gram matrices.


def one_blas_thread() -> threadpool_limits:
    """BLAS's own threads spin as they wait, so on a busy machine a fit all but stops."""
    return threadpool_limits(1, "blas")


def streamed(work: Callable[[Item], Value], items: Iterable[Item]) -> Iterator[Value]:
    """For items that are too large to hold all at once."""
    with one_blas_thread():
        yield from ahead(work, items, min(core_count(), _MOST_THREADS))


def in_parallel(work: Callable[[Item], Value], items: Sequence[Item]) -> list[Value]:
    with one_blas_thread():
        return list(ahead(work, items, min(core_count(), _MOST_THREADS), spare=len(items)))
