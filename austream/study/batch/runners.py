"""Runs calls on local processes or on a Dask cluster, so that a crash costs only its own call."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, suppress
from typing import Any, Final, Protocol, TypeVar

from austream import __version__
from austream.errors import AustreamError
from austream.io.text import say
from austream.runtime.workers import process_pool

Key = TypeVar("Key")

_CRASHED: Final = "its worker process crashed"
_CONNECT_SECONDS: Final = 10
_LEAST_CLUSTER_CORES: Final = 2  # since more workers may join
_AWAITED_CORES: Final = 64  # of a cluster whose workers are still in a queue


class Runner(Protocol):
    cores: int

    def run(self, calls: Mapping[Key, Callable[[], Any]]) -> Iterator[tuple[Key, Any]]:
        """Yield each key with its call's value or exception, in the order they finish."""

    def close(self) -> None: ...


class LocalRunner:
    """Each worker has a pool to itself, since a crash breaks a whole pool.

    A worker's process starts only when it first gets a call.
    """

    def __init__(self, cores: int) -> None:
        self.cores, self._stack = cores, ExitStack()
        self._idle = [self._new_worker() for _ in range(cores)]

    def run(self, calls: Mapping[Key, Callable[[], Any]]) -> Iterator[tuple[Key, Any]]:
        waiting, retried = deque(calls), set()
        running: dict[Future[Any], tuple[Key, ProcessPoolExecutor]] = {}
        while waiting or running:
            while waiting and self._idle:
                worker = self._idle.pop()
                try:
                    future = worker.submit(calls[waiting[0]])
                except BrokenProcessPool:  # It died between two calls.
                    self._idle.append(self._new_worker())
                else:
                    running[future] = waiting.popleft(), worker
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                key, worker = running.pop(future)
                crashed = isinstance(future.exception(), BrokenProcessPool)
                self._idle.append(self._new_worker() if crashed else worker)
                if crashed and key not in retried:  # The file may have had nothing to do with it.
                    retried.add(key)
                    waiting.append(key)
                else:
                    yield (
                        key,
                        RuntimeError(_CRASHED)
                        if crashed
                        else future.exception() or future.result(),
                    )

    def close(self) -> None:
        self._stack.close()

    def _new_worker(self) -> ProcessPoolExecutor:
        return self._stack.enter_context(process_pool(1))


class ClusterRunner:
    """Dask itself gives a dead worker's calls to the others."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError as error:
            raise AustreamError(
                '--scheduler needs Dask; in the checkout, run pip install ".[cluster]"'
            ) from error
        try:
            self._client: Any = distributed.Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise AustreamError(f"{address}: no Dask scheduler answers there") from error
        self._as_completed: Any = distributed.as_completed
        threads = sum(self._client.nthreads().values())
        self.cores = max(threads, _LEAST_CLUSTER_CORES) if threads else _AWAITED_CORES
        if not threads:
            say(f"{address} has no workers yet; waiting for some.")

    def run(self, calls: Mapping[Key, Callable[[], Any]]) -> Iterator[tuple[Key, Any]]:
        futures = {
            self._client.submit(_on_cluster, call, __version__, pure=False): key
            for key, call in calls.items()
        }
        for future in self._as_completed(futures, loop=self._client.loop):
            try:
                yield futures[future], future.result()
            except Exception as error:
                yield futures[future], error
            future.release()

    def close(self) -> None:
        with suppress(OSError):
            self._client.close()


def _on_cluster(call: Callable[[], Any], version: str) -> Any:
    if version != __version__:
        raise RuntimeError(f"its worker has austream {__version__}, not {version}")
    return call()
