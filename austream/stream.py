"""The threads: one tracks, while the caller's decodes, measures and writes."""

import queue
import threading
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from typing import Final, TypeVar

from austream.analyzer import Analyzer
from austream.errors import AustreamError
from austream.results import FrameResult
from austream.sources.frame import Frame
from austream.tracking.tracker import Sighting

Item = TypeVar("Item")

_AHEAD: Final = 3  # frames that a decoding thread may get ahead
# Threads that meet once a batch, and not once a frame, wait less for each other.
_BATCH_BYTES: Final = 8 * 2**20
_LEAST_BATCH, _MOST_BATCH = 4, 8
_BATCHES_AHEAD: Final = 2


def analyze(frames: Iterable[Frame], analyzer: Analyzer, threads: bool) -> Generator[FrameResult]:
    """Yield one result for each frame, in order. Threads change the speed, and no result."""
    with closing(tracked(frames, analyzer, threads)) as sightings:
        for frame, sighting in sightings:
            yield analyzer.measure(frame, sighting)


def tracked(
    frames: Iterable[Frame], analyzer: Analyzer, threads: bool
) -> Generator[tuple[Frame, Sighting]]:
    def track(batch: Iterable[Frame]) -> list[tuple[Frame, Sighting]]:
        return [(frame, analyzer.track(frame)) for frame in batch]

    remaining = iter(frames)
    for frame in remaining:
        yield from track([frame])
        if threads:
            break
    else:
        return
    with ExitStack() as stack:
        size = _BATCH_BYTES // frame.image.nbytes
        if size < _LEAST_BATCH:  # Decoding large frames is work enough for a thread of its own.
            size, remaining = 1, stack.enter_context(closing(ahead(remaining)))
        tracker = stack.enter_context(ThreadPoolExecutor(1))
        pending: deque[Future[list[tuple[Frame, Sighting]]]] = deque()
        batch: list[Frame] = []
        failure = None
        try:
            for frame in remaining:
                batch.append(frame)
                # Photos differ in size, so the first says little about the memory they need.
                if len(batch) >= min(size, _MOST_BATCH) or frame.image.nbytes * size > _BATCH_BYTES:
                    pending.append(tracker.submit(track, batch))
                    batch = []
                if len(pending) > _BATCHES_AHEAD:
                    yield from pending.popleft().result()
        except AustreamError as error:  # The frames before it still get their rows.
            failure = error
        pending.append(tracker.submit(track, batch))
        while pending:
            yield from pending.popleft().result()
        if failure:
            raise failure


def ahead(items: Iterable[Item]) -> Generator[Item]:
    """Iterate on another thread. Its errors are raised here, and closing this stops it."""
    ready: queue.SimpleQueue[tuple[Item] | BaseException | None] = queue.SimpleQueue()
    wanted: queue.SimpleQueue[bool] = queue.SimpleQueue()
    stopping = threading.Event()

    def produce() -> None:
        iterator = iter(items)
        try:
            for item in iterator:
                ready.put((item,))
                if not wanted.get() or stopping.is_set():
                    break
            ready.put(None)
        except BaseException as error:
            ready.put(error)
        finally:
            if isinstance(iterator, Generator):
                iterator.close()

    for _ in range(_AHEAD - 1):
        wanted.put(True)
    thread = threading.Thread(target=produce, daemon=True)
    thread.start()
    try:
        while (entry := ready.get()) is not None:
            if isinstance(entry, BaseException):
                raise entry
            wanted.put(True)
            yield entry[0]
    finally:
        stopping.set()
        wanted.put(False)
        thread.join()
