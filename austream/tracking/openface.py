"""Where OpenFace's 68 landmarks lie on the mesh."""

from typing import Final

import numpy as np

from austream.arrays import Floats
from austream.tracking.landmarks import LANDMARK_COUNT, MIRROR

# Points of the 68 on the right half and the midline: (its twin, the mesh points it lies among).
_MATCHES: Final = {
    **{0: (16, (127,)), 1: (15, (234,)), 2: (14, (93,)), 3: (13, (132, 58)), 4: (12, (172,))},
    **{5: (11, (136, 150)), 6: (10, (149,)), 7: (9, (148, 176)), 8: (8, (152,))},
    **{17: (26, (70,)), 18: (25, (63,)), 19: (24, (105,)), 20: (23, (66,)), 21: (22, (107,))},
    **{27: (27, (168, 6)), 28: (28, (197,)), 29: (29, (195, 5)), 30: (30, (4, 5))},
    **{31: (35, (240,)), 32: (34, (97,)), 33: (33, (2,))},
    **{36: (45, (33,)), 37: (44, (160,)), 38: (43, (158,)), 39: (42, (133,))},
    **{40: (47, (153,)), 41: (46, (144,))},
    **{48: (54, (61,)), 49: (53, (40, 39)), 50: (52, (37,)), 51: (51, (0,))},
    **{57: (57, (17,)), 58: (56, (84, 181)), 59: (55, (91,))},
    **{60: (64, (78,)), 61: (63, (81, 82)), 62: (62, (13,)), 66: (66, (14,)), 67: (65, (178, 87))},
}
OPENFACE_POINTS: Final = 68


def _weights() -> Floats:
    weights = np.zeros((OPENFACE_POINTS, LANDMARK_COUNT))
    for point, (twin, among) in _MATCHES.items():
        weights[point, list(among)] = 1 / len(among)
        weights[twin, [MIRROR[i] for i in among]] = 1 / len(among)
    return weights


_WEIGHTS: Final = _weights()


def openface_points(landmarks: Floats) -> Floats:
    """Return the (68, 2) positions."""
    return _WEIGHTS @ landmarks[:, :2]
