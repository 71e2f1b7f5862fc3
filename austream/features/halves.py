"""The upper and the lower face. An AU is measured from its own half, and not the other."""

from enum import IntEnum
from typing import Final

import numpy as np

from austream.arrays import Ints
from austream.facs.units import Region
from austream.features.gabor import ORIENTATIONS
from austream.features.settings import POSE_TERMS, FeatureSettings


class Half(IntEnum):
    UPPER = 0
    LOWER = 1


# Raised cheeks and a wrinkled nose show in both.
HALVES: Final = {
    Region.EYE: (Half.UPPER,),
    Region.CHEEK: (Half.UPPER, Half.LOWER),
    Region.MOUTH: (Half.LOWER,),
}
# Points of the mesh. The band between the lower lids and the middle of the nose is in both halves.
_DOWN_TO_THE_LIDS: Final = {
    *(8, 9, 46, 52, 53, 55, 63, 65, 66, 69, 70, 104, 105, 107, 108, 151, 285, 336),
    *(23, 27, 33, 35, 133, 144, 145, 153, 154, 157, 158, 159, 160, 161, 163, 223, 228, 468),
    *(168, 188, 193, 197),
}
_BAND: Final = {117, 118, 119, 120, 217, 230}


def half_columns(settings: FeatureSettings, half: Half) -> Ints:
    """Return the features of one half. Those of the pose are in both."""
    points_of = [
        *((point,) for point in settings.points for _ in "xy"),
        *((a, b) for a, b, bends in settings.spans for _ in range(1 + len(bends))),
        *[()] * POSE_TERMS,
        *settings.sites * (len(settings.scales) * ORIENTATIONS + 1),
        *(grid.points for grid in settings.grids for _ in range(grid.size)),
    ]
    if half is Half.UPPER:
        return np.flatnonzero([{*own} <= _DOWN_TO_THE_LIDS | _BAND for own in points_of])
    return np.flatnonzero([not own or not {*own} <= _DOWN_TO_THE_LIDS for own in points_of])
