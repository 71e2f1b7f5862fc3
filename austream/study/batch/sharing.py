"""How a batch's work is shared among the workers."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from austream.analysis.segments.job import SegmentJob
from austream.study.batch.plan import Task
from austream.study.batch.work import segments_of

Unit: TypeAlias = tuple[Task, ...]
Work: TypeAlias = Unit | SegmentJob


def units_of_work(tasks: Sequence[Task], pending: Sequence[Task]) -> list[Unit]:
    """Recordings that share a baseline go to one worker, so that each is decoded only once.

    A recording of two people joins the recordings of both.
    """
    sharing: dict[tuple[str, str], list[Task]] = {}
    for task in tasks:
        for baseline in task.shared_baselines:
            sharing.setdefault(baseline, []).append(task)
    units, taken = [], set[Task]()
    for task in pending:
        if task not in taken:
            unit = [task]
            taken.add(task)
            for member in unit:  # It grows meanwhile.
                for baseline in member.shared_baselines:
                    joining = [other for other in sharing.pop(baseline, []) if other not in taken]
                    unit += joining
                    taken.update(joining)
            units.append(tuple(unit))
    return units


def share_out(units: Sequence[Unit], cores: int, results: Path) -> tuple[list[Work], list[Work]]:
    """Return what to do first, and what once all of that is done.

    A unit that is more than an even share of what remains would keep the other cores waiting. So
    all of them take its segments, and the unit itself then only joins those.
    """
    sizes = [sum(task.source.stat().st_size for task in unit if task.exists) for unit in units]
    whole, segments, joined, remaining = list[Work](), list[Work](), list[Work](), sum(sizes)
    for unit, size in zip(units, sizes, strict=True):
        large, remaining = size * cores > remaining, remaining - size
        own = [job for task in unit for job in segments_of(task, results)] if large else []
        segments += own
        (joined if own else whole).append(unit)
    return whole + segments, joined
