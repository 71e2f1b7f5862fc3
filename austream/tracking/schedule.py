"""When and where to run the detector, which costs twice what following a face does."""

import math
from typing import Final

import numpy as np

from austream.arrays import Floats, Picture
from austream.imaging.crops import Crop, overview
from austream.tracking.views import close_views, leaning, turned, views

_EAGER_SECONDS: Final = 0.2  # after a loss, every frame is searched for this long
_SECONDS_WHEN_EMPTY: Final = 0.1
_SECONDS_WITH_ROOM: Final = 0.3
_SECONDS_WHEN_FULL: Final = 1.0  # only to notice who else is in view
_CHANGED_LEVELS: Final = 30
_CHANGED_SHARE: Final = 0.04
_DARK_LEVEL: Final = 20
_TURNED_EVERY: Final = 3  # searches


class SearchSchedule:
    def __init__(self) -> None:
        self._last_search = self._last_loss = -math.inf
        self._searches = 0
        self._thumbnail: Floats | None = None
        self._leaning = 0.0  # of the latest face, since the next is likely to lie the same way

    @property
    def dark(self) -> bool:
        """Whether the latest frame had room for a face, and was too dark to show one."""
        return self._thumbnail is not None and bool(self._thumbnail.mean() < _DARK_LEVEL)

    def views(
        self, picture: Picture, now: float, lost: bool, followed: list[Crop], room: int
    ) -> list[Crop]:
        """Return the views to search in this frame, if any."""
        if lost:
            self._last_loss = now
        if followed:
            self._leaning = leaning(followed[0])
        if room:
            interval = _SECONDS_WITH_ROOM if followed else _SECONDS_WHEN_EMPTY
            changed = self._changed(picture)
        else:
            interval, changed, self._thumbnail = _SECONDS_WHEN_FULL, False, None
        eager = room > len(followed) and now - self._last_loss < _EAGER_SECONDS
        if not (lost or eager or changed or now - self._last_search >= interval):
            return []
        height, width = picture.shape[:2]
        whole, *others = views(width, height, self._leaning)
        self._last_search = now
        if lost:
            return [whole, *others, *turned([whole])]
        self._searches += 1
        if followed:
            # A face that is too close for the whole view leaves no room for one that is followed.
            others = [view for view in others if view.step < whole.step]
            others += close_views(width, height, followed[0]) if room else []
        turn, whole_is_due = divmod(self._searches, 2)
        due = [whole] if whole_is_due or changed else _in_turn(others, turn)
        turn, rest = divmod(self._searches, _TURNED_EVERY)
        if room and not rest:
            # Every other one shows the whole frame.
            due += _in_turn(turned([whole] if turn % 2 else others), turn // 2)
        return due

    def _changed(self, picture: Picture) -> bool:
        """Tell whether the scene jumped since the last frame, as when a face cuts in."""
        previous, self._thumbnail = self._thumbnail, overview(picture).astype(np.float32)
        if previous is None or previous.shape != self._thumbnail.shape:
            return False
        return bool((np.abs(self._thumbnail - previous) > _CHANGED_LEVELS).mean() > _CHANGED_SHARE)


def _in_turn(views: list[Crop], turn: int) -> list[Crop]:
    return [views[turn % len(views)]] if views else []
