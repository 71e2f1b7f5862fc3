"""Jobs that yield values, run side by side and read in order. The caller's thread works too."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, Final, Generic, TypeAlias, TypeVar

Job = TypeVar("Job")
Value = TypeVar("Value")
# Runs a function on a job, here or elsewhere. It raises if it can take no more.
Helper: TypeAlias = Callable[[Callable[[Any], Iterable[Any]], Any], Iterable[Any]]

MOST_THREADS: Final = 6  # More would only wait for the interpreter.
_JOBS_AHEAD: Final = 3  # for each core; their values wait in memory


class Crew:
    """The cores that a run may use. This one's helpers are threads, which suit any host."""

    def __init__(self, cores: int = 1) -> None:
        self.cores = cores

    def helpers(self, jobs: int) -> list[Helper]:
        return [lambda work, job: work(job)] * (min(self.cores, jobs) - 1)

    def close(self) -> None:
        """Stop the helpers at once, where that can be done."""


ALONE: Final = Crew()


class Shift(Generic[Job, Value]):
    """A job that fails just ends early, so its last value must tell that it did not."""

    def __init__(
        self,
        crew: Crew,
        jobs: Sequence[Job],
        own_work: Callable[[Job], Generator[Value]],
        helpers_work: Callable[[Job], Iterable[Value]],
    ) -> None:
        self._crew, self._jobs, self._own_work = crew, jobs, own_work
        helpers = crew.helpers(len(jobs))
        self._values = [deque[Value]() for _ in jobs]
        self._ended: set[int] = set()
        self._reading, self._begun, self._ahead = 0, 1, _JOBS_AHEAD * (1 + len(helpers))
        self._changed = threading.Condition()
        self._own: tuple[int, Generator[Value]] | None = 0, own_work(jobs[0])
        self._threads = [
            threading.Thread(target=self._help, args=(helper, helpers_work), daemon=True)
            for helper in helpers
        ]
        for thread in self._threads:
            thread.start()

    def waiting(self) -> list[Value]:
        """Return the values that are ready, and not yet read."""
        with self._changed:
            return [value for own in self._values[self._reading : self._begun] for value in own]

    def values(self, index: int) -> Iterator[Value]:
        """Yield a job's values. Whatever is left of earlier jobs is dropped."""
        self._read(index)
        own = self._values[index]

        def can_go_on() -> bool:
            return bool(own or index in self._ended or self._own or self._may_begin())

        while True:
            with self._changed:
                self._changed.wait_for(can_go_on)
                ready, ended = [own.popleft()] if own else [], index in self._ended
            if ready:
                yield ready[0]
            elif ended:
                return
            else:
                self._work_a_little()

    def close(self) -> None:
        self._read(len(self._jobs))
        self._crew.close()
        for thread in self._threads:
            thread.join()

    def _read(self, index: int) -> None:
        with self._changed:
            for dropped in self._values[self._reading : index]:
                dropped.clear()
            self._reading, self._begun = index, max(self._begun, index)
            self._changed.notify_all()
        if self._own and self._own[0] < index:
            self._own[1].close()
            self._own = None

    def _may_begin(self) -> bool:
        return self._begun < min(len(self._jobs), self._reading + self._ahead)

    def _begin(self) -> int | None:
        with self._changed:
            if not self._may_begin():
                return None
            self._begun += 1
            return self._begun - 1

    def _work_a_little(self) -> None:
        if not self._own and (index := self._begin()) is not None:
            self._own = index, self._own_work(self._jobs[index])
        if self._own:
            index, values = self._own
            try:
                self._hand_in(index, next(values))
            except Exception:  # StopIteration among them
                self._own = None
                self._end(index)

    def _help(self, helper: Helper, work: Callable[[Job], Iterable[Value]]) -> None:
        with suppress(Exception):
            while True:
                with self._changed:
                    self._changed.wait_for(lambda: self._may_begin() or self._all_begun())
                    if (index := self._begin()) is None:
                        return
                try:
                    for value in helper(work, self._jobs[index]):
                        if self._reading == len(self._jobs):
                            return
                        self._hand_in(index, value)
                finally:
                    self._end(index)

    def _all_begun(self) -> bool:
        return self._begun == len(self._jobs)

    def _hand_in(self, index: int, value: Value) -> None:
        with self._changed:
            if index >= self._reading:
                self._values[index].append(value)
                self._changed.notify_all()

    def _end(self, index: int) -> None:
        with self._changed:
            self._ended.add(index)
            self._changed.notify_all()
