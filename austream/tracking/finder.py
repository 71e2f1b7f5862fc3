"""Finds faces in a picture that nothing is yet known about."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Final

from austream.arrays import Picture
from austream.imaging.crops import Crop
from austream.settings import DIRECTIONS, FacePosition
from austream.tracking.attention import CROP_MARGIN
from austream.tracking.detector import Detector
from austream.tracking.mesh import Mesh, MeshFit
from austream.tracking.views import close_views, leaning, turned, views

_SAME_PLACE_WIDTHS: Final = 0.4
_SAME_HEAD_WIDTHS: Final = 0.7  # a fit that is the wrong way up is also out of place
# The mesh fits many a face the wrong way up, but always with a lower logit than the right way.
# Of 250 everyday photos, none reached these.
_NOT_INVERTED_LOGIT: Final = 20.0
_NOT_SIDEWAYS_LOGIT: Final = 10.0
# A face that is not upright is rare, so it takes more evidence.
_TURNED_FACE_LOGIT: Final = 8.0


class Finder:
    def __init__(self) -> None:
        self.detector, self.mesh = Detector(), Mesh()

    def find(
        self,
        picture: Picture,
        wanted: int = 1,
        position: FacePosition = "largest",
        within: Iterable[Crop] | None = None,
        taken: Sequence[MeshFit] = (),
    ) -> list[MeshFit]:
        """Search view after view until `wanted` new faces are found. Return all, in order."""
        height, width = picture.shape[:2]
        found = list(taken)
        for view in _search_order(width, height, found) if within is None else within:
            for crop in self.detector.detect(picture, view):
                if not is_among(crop, found):
                    fit = self.mesh.settle(picture, crop)
                    fit = fit and self.right_way_up(picture, fit)
                    if fit and not is_among(fit.next_crop, found):
                        found.append(fit)
            # A face that only a closer view finds is not the largest, but may be the leftmost.
            if len(found) - len(taken) >= wanted and position == "largest":
                break
        return sorted(found[len(taken) :], key=_ranking(position, width, height))

    def right_way_up(self, picture: Picture, fit: MeshFit) -> MeshFit | None:
        """Return the fit, or a better one of the same face turned another way."""
        crop = fit.next_crop
        left, right, inverted = turned([crop._replace(step=2 * crop.step)])
        around = [inverted] * (fit.logit < _NOT_INVERTED_LOGIT)
        around += [left, right] * (fit.logit < _NOT_SIDEWAYS_LOGIT)
        for other in [own for view in around for own in self.detector.detect(picture, view)]:
            same_head = widths_apart(other, crop) < _SAME_HEAD_WIDTHS
            better = self.mesh.settle(picture, other) if same_head else None
            if better and better.logit > max(_TURNED_FACE_LOGIT, fit.logit):
                fit = better
        return None if leaning(fit.next_crop) and fit.logit < _TURNED_FACE_LOGIT else fit


def _search_order(width: int, height: int, found: list[MeshFit]) -> Iterator[Crop]:
    """Yield every view that is worth a look, given the faces that are `found` meanwhile."""
    whole, *others = views(width, height)
    yield from (whole, *others, *turned([whole]))
    if not found:
        yield from turned(others)
    if found:
        yield from close_views(width, height, min((f.next_crop for f in found), key=_size))


def _size(crop: Crop) -> float:
    return crop.step


def widths_apart(a: Crop, b: Crop) -> float:
    """Return the distance between two faces, in widths of the larger."""
    return math.hypot(a.x - b.x, a.y - b.y) * CROP_MARGIN / (max(a.step, b.step) * a.width)


def is_among(crop: Crop, fits: list[MeshFit]) -> bool:
    return any(widths_apart(crop, fit.next_crop) < _SAME_PLACE_WIDTHS for fit in fits)


def _ranking(position: FacePosition, width: int, height: int) -> Callable[[MeshFit], float]:
    def rank(fit: MeshFit) -> float:
        x, y, step = fit.next_crop[:3]
        if position in DIRECTIONS:
            across, down = DIRECTIONS[position]
            return -(across * x + down * y)
        return -step if position == "largest" else math.hypot(x - width / 2, y - height / 2)

    return rank
