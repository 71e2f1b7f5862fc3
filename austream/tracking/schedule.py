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
_SECONDS_WHEN_UNCHANGED: Final = 5.0
_STIRRED_LEVELS: Final = 6  # of a cell's mean, which noise does not reach
_CLOSE_UP_SHARE: Final = 0.2
_CHANGED_LEVELS: Final = 20
_CHANGED_SHARE: Final = 0.04
_DARK_LEVEL: Final = 20
_TURNED_EVERY: Final = 3  # searches


class SearchSchedule:
    def __init__(self) -> None:
        self._last_search = self._last_loss = -math.inf
        self._searches = 0
        self._thumbnail: Floats | None = None
        self._searched: dict[Crop, tuple[float, Floats]] = {}  # when, and what the scene was like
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
        return self._worth_a_look(due, picture, now, followed, at_once=eager or changed)

    def _worth_a_look(
        self, due: list[Crop], picture: Picture, now: float, followed: list[Crop], at_once: bool
    ) -> list[Crop]:
        """Leave out the views that have been searched lately, if they still show the same."""
        scene = overview(picture).astype(np.float32) if self._thumbnail is None else self._thumbnail
        self._searched = {
            view: (then, earlier)
            for view, (then, earlier) in self._searched.items()
            if now - then < _SECONDS_WHEN_UNCHANGED and earlier.shape == scene.shape and not at_once
        }
        worth = [
            view
            for view in due
            if view not in self._searched
            or _may_show_a_newcomer(
                view, picture, np.abs(scene - self._searched[view][1]), followed
            )
        ]
        self._searched |= dict.fromkeys(worth, (now, scene))
        return worth

    def _changed(self, picture: Picture) -> bool:
        """Tell whether the scene jumped since the last frame, as when a face cuts in."""
        previous, self._thumbnail = self._thumbnail, overview(picture).astype(np.float32)
        if previous is None or previous.shape != self._thumbnail.shape:
            return False
        return bool((np.abs(self._thumbnail - previous) > _CHANGED_LEVELS).mean() > _CHANGED_SHARE)


def _may_show_a_newcomer(
    view: Crop, picture: Picture, change: Floats, followed: list[Crop]
) -> bool:
    """A view from further back is only for a face that fills much of the frame."""
    cell = picture.shape[0] / len(change)

    def cells(crop: Crop) -> tuple[slice, ...]:
        reach = crop.step * crop.width / 2
        ends = ((centre - reach, centre + reach) for centre in (crop.y, crop.x))
        return tuple(slice(*(max(0, round(end / cell)) for end in own)) for own in ends)

    for face in followed:
        change[cells(face)] = 0
    stirred = change[cells(view)] > _STIRRED_LEVELS
    from_further_back = view.step * view.width > max(picture.shape[:2]) + 1
    return bool(stirred.sum() > _CLOSE_UP_SHARE * from_further_back * stirred.size)


def _in_turn(views: list[Crop], turn: int) -> list[Crop]:
    return [views[turn % len(views)]] if views else []
