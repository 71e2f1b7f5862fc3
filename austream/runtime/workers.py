"""Worker processes that are quiet, keep to one core each, and never outlive their parent."""

import multiprocessing.connection
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TypeAlias

from austream.runtime.crew import Crew, Helper
from austream.runtime.startup import prepare_process

_Connection: TypeAlias = "multiprocessing.connection._ConnectionBase[Any, Any]"


@contextmanager
def process_pool(workers: int) -> Iterator[ProcessPoolExecutor]:
    """Leaving the block, for whatever reason, stops the work that is still running."""
    # Forking would copy the state of threads that LiteRT and OpenBLAS have started.
    context = multiprocessing.get_context("spawn")
    lifeline, held_end = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(workers, context, _start_worker, (lifeline,))
    try:
        yield pool
    finally:
        held_end.close()
        pool.shutdown(cancel_futures=True)


class ProcessCrew(Crew):
    """Its helpers are processes, which do not share an interpreter and so can fill any cores."""

    def __init__(self, cores: int, warm_up: Callable[[], object]) -> None:
        super().__init__(cores)
        self._warm_up, self._stack, self._helpers = warm_up, ExitStack(), list[Helper]()

    def helpers(self, jobs: int) -> list[Helper]:
        """Start any that are missing. Asking early lets them load while the caller does."""
        wanted = min(self.cores, jobs) - 1
        while len(self._helpers) < wanted:
            self._helpers.append(self._start_helper())
        return self._helpers[:wanted]

    def close(self) -> None:
        self._helpers.clear()
        self._stack.close()

    def _start_helper(self) -> Helper:
        context = multiprocessing.get_context("spawn")
        (lifeline, held_end), (ours, theirs) = context.Pipe(duplex=False), context.Pipe()
        process = context.Process(target=_serve, args=(lifeline, theirs, self._warm_up))
        process.start()
        theirs.close()
        for end in (held_end.close, process.join, process.kill):
            self._stack.callback(end)

        def helper(work: Callable[[Any], Iterable[Any]], job: Any) -> Iterator[Any]:
            ours.send((work, job))
            while (value := ours.recv()) is not None:
                yield value

        return helper


def _serve(lifeline: _Connection, jobs: _Connection, warm_up: Callable[[], object]) -> None:
    _start_worker(lifeline)
    warm_up()
    while True:
        work, job = jobs.recv()
        with suppress(Exception):
            for value in work(job):
                jobs.send(value)
        jobs.send(None)


def _start_worker(lifeline: _Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    prepare_process()

    def leave_with_parent() -> None:
        multiprocessing.connection.wait([lifeline])
        os._exit(0)

    threading.Thread(target=leave_with_parent, daemon=True).start()
