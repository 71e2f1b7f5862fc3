"""What goes into a feature vector. Each model stores its own copy, so these defaults may change.

Points are numbers of the mesh, on the face's right half or its midline. Every feature is taken a
second time from their twins on the left.
"""

from dataclasses import dataclass
from typing import Any, Final, Self

from austream.features import hog
from austream.features.alignment import WIDTH
from austream.features.gabor import MAX_SCALE, ORIENTATIONS
from austream.tracking.landmarks import both_sides

_POINTS: Final = (
    *(70, 63, 105, 66, 107, 46, 53, 52, 65, 55, 9, 8, 168, 108, 69, 104),  # brow, forehead
    *(33, 133, 161, 160, 159, 158, 157, 163, 144, 145, 153, 154, 27, 223, 23, 230, 468),  # eye
    *(117, 118, 119, 101, 50, 205, 36, 206, 216, 212, 202),  # cheek
    *(197, 4, 2, 129, 64, 98, 209, 164),  # nose
    *(61, 40, 39, 37, 0, 78, 80, 82, 13, 88, 87, 14, 91, 181, 84, 17),  # lips
    *(18, 200, 199, 152, 194, 149, 172, 43),  # chin, jaw
)
# Two points, and the lengths in mm past which their distance also counts by itself. Those bends
# let a linear model tell shut from narrow, or parted from wide open.
_SPANS: Final = (
    (159, 145, (1.5, 3, 5, 7, 9, 11)),  # eye opening
    (13, 14, (1, 2, 4, 8, 14, 22)),  # lip gap
    (81, 178, (1, 4)),
    (61, 291, (45, 52, 58)),  # mouth width
    *((a, b, ()) for a, b in ((160, 144), (158, 153), (33, 133), (468, 159), (468, 145))),  # eye
    *((a, b, ()) for a, b in ((468, 33), (468, 133), (145, 118))),
    *((a, b, ()) for a, b in ((105, 159), (107, 133), (55, 133), (70, 33), (107, 336), (55, 285))),
    *((a, b, ()) for a, b in ((0, 13), (14, 17), (0, 17), (2, 0), (2, 152), (17, 152), (168, 0))),
    *((61, other, ()) for other in (33, 64, 17, 0, 152)),  # lip corner
    *((64, other, ()) for other in (294, 133)),  # wing of the nose
)
# Each Gabor site lies at the mean of its points. The paper's five regions come first.
_SITES: Final = (
    *((151,), (108,), (69,), (104,)),  # forehead
    *((9,), (8,), (107,), (55,)),  # between the brows
    *((168,), (193,), (197,), (188,)),  # between the eyes
    *((33,), (35,), (228,)),  # outer eye corner
    *((18,), (194,), (200,), (199,), (208,)),  # lower jaw
    *((105,), (66,), (27,), (159, 145), (133,), (230,)),  # brow and lids
    *((217,), (120,), (118,), (101,), (50,)),  # side of the nose, cheek
    *((142,), (203,), (206,), (216,), (212,), (202,)),  # nasolabial fold
    *((61,), (43,), (165,), (39,), (0,), (13, 14), (81, 178), (181,), (17,)),  # lips
)
_GRIDS: Final = (
    hog.Grid((33, 133), 0, -7, columns=6, rows=7, cell=8),  # forehead, brow and eye
    hog.Grid((33, 133), 0, -1, columns=6, rows=4, cell=4),  # lids
    hog.Grid((2, 0, 17, 61), -11, 2, columns=5, rows=8, cell=8),  # nose, mouth and chin
)
_GRID_MARGIN: Final = 2  # pixels on either side, for the gradients and a cell's partial border
_WIDEST_GRID: Final = WIDTH / hog.SCALE - 2 * _GRID_MARGIN
POSE_TERMS: Final = 5


@dataclass(frozen=True)
class FeatureSettings:
    points: tuple[int, ...] = _POINTS
    spans: tuple[tuple[int, int, tuple[float, ...]], ...] = _SPANS
    sites: tuple[tuple[int, ...], ...] = _SITES
    # By which the face is downsampled for each Gabor scale.
    scales: tuple[float, ...] = (2.0, 4.0, 8.0)
    grids: tuple[hog.Grid, ...] = _GRIDS
    # Weights are penalised alike, so these factors set how far each kind of feature is trusted.
    # Standardising each feature instead would blow up those that are mostly noise.
    point_gain: float = 0.45  # per mm
    span_gain: float = 0.6  # per mm
    pose_gain: float = 10.0  # per radian
    gabor_gain: float = 12.0
    brightness_gain: float = 5.0
    hog_gain: float = 1.3

    @property
    def geometry_size(self) -> int:
        lengths = sum(1 + len(bends) for _, _, bends in self.spans)
        return 2 * len(self.points) + lengths + POSE_TERMS

    @property
    def gabor_size(self) -> int:
        return len(self.sites) * (len(self.scales) * ORIENTATIONS + 1)

    @property
    def size(self) -> int:
        return self.geometry_size + self.gabor_size + sum(grid.size for grid in self.grids)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        fields = {name: _frozen(value) for name, value in stored.items()}
        fields["grids"] = tuple(hog.Grid(*own) for own in fields["grids"])
        settings = cls(**fields)
        # Kernels index with these numbers, and do not check bounds.
        ends = [end for start, stop, _ in settings.spans for end in (start, stop)]
        anchors = [grid.points for grid in settings.grids]
        for points in (settings.points, tuple(ends), *settings.sites, *anchors):
            if not both_sides(points)[0]:
                raise ValueError("a list of landmarks is empty")
        if not (settings.scales and all(1 <= s <= MAX_SCALE for s in settings.scales)):
            raise ValueError(f"Gabor scales must be from 1 to {MAX_SCALE}")
        for *_, columns, rows, cell in settings.grids:
            if min(columns, rows, cell) < 1 or max(columns, rows) * cell > _WIDEST_GRID:
                raise ValueError("a grid of gradients does not fit the face")
        return settings


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
