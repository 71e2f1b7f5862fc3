"""Worker processes that are quiet, keep to one core each, and never outlive their parent."""

import multiprocessing.connection
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

from austream.runtime.startup import prepare_process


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


def _start_worker(lifeline: "multiprocessing.connection._ConnectionBase[Any, Any]") -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    prepare_process()

    def leave_with_parent() -> None:
        multiprocessing.connection.wait([lifeline])
        os._exit(0)

    threading.Thread(target=leave_with_parent, daemon=True).start()
