"""Names for points of MediaPipe's 478-point mesh. Left and right are the person's own."""

from typing import Final

LANDMARK_COUNT: Final = 478
SURFACE_COUNT: Final = 468  # the rest are the irises

# Eye corners barely move with expression, so they anchor the alignment.
RIGHT_EYE_CORNERS: Final = (33, 133)  # outer, inner
LEFT_EYE_CORNERS: Final = (263, 362)
# Centre first, then four points on the rim.
RIGHT_IRIS: Final = (468, 469, 470, 471, 472)
LEFT_IRIS: Final = (473, 474, 475, 476, 477)

# Contours run from the image's left to its right. Lids include the corners; lips do not.
RIGHT_UPPER_LID: Final = (33, 246, 161, 160, 159, 158, 157, 173, 133)
RIGHT_LOWER_LID: Final = (33, 7, 163, 144, 145, 153, 154, 155, 133)
LEFT_UPPER_LID: Final = (362, 398, 384, 385, 386, 387, 388, 466, 263)
LEFT_LOWER_LID: Final = (362, 382, 381, 380, 374, 373, 390, 249, 263)
MOUTH_CORNERS: Final = (61, 291)
UPPER_LIP_INNER: Final = (191, 80, 81, 82, 13, 312, 311, 310, 415)
LOWER_LIP_INNER: Final = (95, 88, 178, 87, 14, 317, 402, 318, 324)
UPPER_LIP_OUTER: Final = (185, 40, 39, 37, 0, 267, 269, 270, 409)
LOWER_LIP_OUTER: Final = (146, 91, 181, 84, 17, 314, 405, 321, 375)
RIGHT_BROW: Final = (70, 63, 105, 66, 107)
LEFT_BROW: Final = (336, 296, 334, 293, 300)
NOSE_RIDGE: Final = (168, 6, 197, 195, 5, 4, 1)
NOSE_BASE: Final = (64, 98, 2, 327, 294)
JAW: Final = (
    *(234, 93, 132, 58, 172, 136, 150, 149, 176, 148),
    *(152, 377, 400, 378, 379, 365, 397, 288, 361, 323, 454),
)

MIDLINE: Final = (0, 1, 2, 4, 5, 6, *range(8, 20), 94, 151, 152, 164, 168, 175, 195, 197, 199, 200)
# The mesh numbers its right half and midline first, then the left half in the same order.
_FIRST_LEFT: Final = (SURFACE_COUNT + len(MIDLINE)) // 2
_RIGHT_HALF: Final = tuple(i for i in range(_FIRST_LEFT) if i not in MIDLINE)
# The twin of each point on the right half or the midline.
MIRROR: Final = {
    **{i: i for i in MIDLINE},
    **dict(zip(_RIGHT_HALF, range(_FIRST_LEFT, SURFACE_COUNT), strict=True)),
    **dict(zip(RIGHT_IRIS, (473, 476, 475, 474, 477), strict=True)),
}
_TWIN: Final = MIRROR | {left: right for right, left in MIRROR.items()}


def both_sides(points: tuple[int, ...]) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Return the points, and their twins across the midline."""
    return points, tuple(_TWIN[point] for point in points)
