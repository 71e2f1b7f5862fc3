"""Work done ahead on other threads, and handed back in order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")


def ahead(
    work: Callable[[Item], Value], items: Iterable[Item], threads: int, spare: int = 0
) -> Generator[Value]:
    """Like `map`, with `spare` more items waiting than the threads can take.

    With no threads it is `map`.
    """
    if not threads:
        yield from map(work, items)
        return
    pool, pending = ThreadPoolExecutor(threads), deque[Future[Value]]()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > threads + spare:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
