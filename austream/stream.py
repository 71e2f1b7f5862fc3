"""The threads: one decodes, one tracks, and the caller's measures and writes."""

import queue
import threading
from collections.abc import Generator, Iterable
from contextlib import closing
from typing import Final, TypeVar

from austream.analyzer import Analyzer
from austream.results import FrameResult
from austream.sources.frame import Frame
from austream.tracking.tracker import Sighting

Item = TypeVar("Item")

_AHEAD: Final = 6  # frames between two stages


def analyze(frames: Iterable[Frame], analyzer: Analyzer, threads: bool) -> Generator[FrameResult]:
    """Yield one result for each frame, in order. Threads change the speed, and no result."""
    with closing(tracked(frames, analyzer, threads)) as sightings:
        for frame, sighting in sightings:
            yield analyzer.measure(frame, sighting)


def tracked(
    frames: Iterable[Frame], analyzer: Analyzer, threads: bool
) -> Generator[tuple[Frame, Sighting]]:
    if not threads:
        return ((frame, analyzer.track(frame)) for frame in frames)

    def track() -> Generator[tuple[Frame, Sighting]]:
        with closing(ahead(frames)) as decoded:
            yield from tracked(decoded, analyzer, threads=False)

    return ahead(track())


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
