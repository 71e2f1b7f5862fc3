"""Where a recording's pixels come from. Each kind can be sent to a worker process."""

from collections.abc import Generator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import ClassVar

from austream.errors import AustreamError
from austream.settings import NONE, Settings
from austream.sources.frame import Frame, Source
from austream.sources.photo_file import read_photo
from austream.sources.video import Video
from austream.tables.sidecar import fingerprint
from austream.tracking.finder import Finder


@dataclass(frozen=True, kw_only=True)
class Footage:
    moving: ClassVar[bool] = False  # whether faces are followed, and a baseline is learned
    first_is_neutral: ClassVar[bool] = False
    baseline: Path | str | None = None  # as --baseline takes it
    # By frame: the pose's x, y and z of the face that is meant, where there may be several.
    places: Mapping[int, tuple[float, ...]] = field(default_factory=dict, hash=False)

    @property
    def neutral(self) -> Path | None:
        return Settings(baseline=self.baseline).baseline_file

    @property
    def video(self) -> Path | None:
        """The file whose frames these are just as they stand, if there is one."""
        return None

    def frames(self) -> Generator[Frame]:
        raise NotImplementedError

    def files(self) -> list[Path]:
        raise NotImplementedError

    def file_of(self, frame: int) -> Path:
        return self.files()[0]

    def identity(self) -> str:
        """Return text that changes whenever the pixels would."""
        files = [*self.files(), *filter(None, [self.neutral])]
        names = [str(path.absolute()) for path in files]
        state = f"{fingerprint(files)} {self.baseline == NONE}{self.places or ''}"
        return f"{type(self).__name__} {names!a} {state}"


@dataclass(frozen=True)
class Stills(Footage):
    """Unrelated photos, numbered from 1."""

    paths: tuple[Path, ...]

    def frames(self) -> Generator[Frame]:
        for number, path in enumerate(self.paths, 1):
            yield Frame(read_photo(path), number, 0.0, str(path))

    def files(self) -> list[Path]:
        return list(self.paths)

    def file_of(self, frame: int) -> Path:
        return self.paths[frame - 1]


@dataclass(frozen=True)
class NumberedPhotos(Footage):
    """A video stored as one photo for each frame."""

    moving = True
    paths: dict[int, Path]
    rate: float

    def frames(self) -> Generator[Frame]:
        for number, path in sorted(self.paths.items()):
            yield Frame(read_photo(path), number, (number - 1) / self.rate)

    def files(self) -> list[Path]:
        return [path for _, path in sorted(self.paths.items())]

    def file_of(self, frame: int) -> Path:
        return self.paths[frame]


@dataclass(frozen=True)
class Clip(Footage):
    moving = True
    path: Path

    def frames(self) -> Generator[Frame]:
        with closing(Video(self.path)) as video:
            yield from video
        check_whole(video)

    @property
    def video(self) -> Path | None:
        return self.path

    def files(self) -> list[Path]:
        return [self.path]


def check_whole(source: Source) -> None:
    """A lost frame would shift every later label."""
    if source.problems:
        raise AustreamError(f"{source.problems[0]}, so its labels cannot be matched to them")


@cache
def shared_finder() -> Finder:
    """A worker loads the networks once, for all its recordings."""
    return Finder()


def count_frames(path: Path) -> int:
    with closing(Video(path)) as video:
        return video.count_frames()
