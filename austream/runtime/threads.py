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

    With no threads it is `map`. If `items` raises, the values before that still come first.
    """
    if not threads:
        yield from map(work, items)
        return
    pool, pending = ThreadPoolExecutor(threads), deque[Future[Value]]()
    remaining, failure = iter(items), None
    try:
        while True:
            try:
                pending.append(pool.submit(work, next(remaining)))
            except StopIteration:
                break
            except Exception as error:
                failure = error
                break
            if len(pending) > threads + spare:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
    if failure:
        raise failure
