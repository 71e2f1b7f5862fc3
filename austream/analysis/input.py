"""An input that is open, and divided among the cores. Importing this loads no kernels."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from austream.analysis.segments.job import NO_EXTRAS, Extras, SegmentJob, segment_jobs
from austream.runtime.crew import ALONE, Crew
from austream.settings import Settings
from austream.sources.frame import Kind, Source
from austream.sources.opening import open_source
from austream.sources.photos import photo_threads


class Input(NamedTuple):
    paths: Sequence[Path]
    source: Source
    extras: Extras
    jobs: list[SegmentJob]
    crew: Crew

    @property
    def photo_threads(self) -> int:
        """Photos have nothing to do with each other, so several can be tracked at once."""
        return photo_threads(self.crew.cores) if self.source.kind is Kind.PHOTOS else 0


@contextmanager
def open_input(
    paths: Sequence[Path],
    settings: Settings,
    crew: Crew = ALONE,
    extras: Extras = NO_EXTRAS,
    checkpoints: Path | None = None,
) -> Iterator[Input]:
    """Open what `open_source` does. Finished segments are kept in the folder `checkpoints`."""
    with closing(open_source(paths, settings, crew.cores)) as source:
        jobs = segment_jobs(source, settings, extras, checkpoints)
        crew.helpers(len(jobs))
        yield Input(paths, source, extras, jobs, crew)
