"""Which source a user's paths stand for."""

import math
from collections.abc import Sequence
from pathlib import Path

from austream.errors import Argument, AustreamError, UsageError
from austream.io.paths import is_photo, naturally_sorted, photos_in
from austream.settings import AUTO, RUNNING, Settings
from austream.sources.frame import Source, Span


def open_source(paths: Sequence[Path], settings: Settings, cores: int = 1) -> Source:
    """Open one video, any number of photos, or one folder of photos. `cores` read photos."""
    span = Span(settings.start, math.inf if settings.end is None else settings.end)
    if len(paths) == 1 and paths[0].is_dir():
        folder, paths = paths[0], photos_in(paths[0])
        if not paths:
            raise AustreamError(f"{folder}: holds no photos")
    if all(map(is_photo, paths)):
        from austream.sources.photos import Photos

        if settings.fps:
            return Photos(naturally_sorted(paths), settings.fps, span, cores)
        timed = {
            "start": span.start,
            "end": settings.end,
            "baseline": settings.baseline in (AUTO, RUNNING),
        }
        for name in filter(timed.get, timed):
            value = f" {settings.baseline}" if name == "baseline" else ""
            raise UsageError(
                Argument(name), f"{value} needs a video, or photos with ", Argument("fps")
            )
        return Photos(paths, cores=cores)
    if len(paths) > 1:
        raise UsageError(f"expected one video or only photos, not {', '.join(map(str, paths[:3]))}")
    if settings.fps:
        raise UsageError(
            f"{paths[0]}: ", Argument("fps"), " is for photos; a video has its own times"
        )
    from austream.sources.video import Video  # Photos need not wait for PyAV to load.

    return Video(paths[0], span)
