"""The one table of action units (AUs)."""

from enum import StrEnum
from typing import Final, NamedTuple


class Region(StrEnum):
    """The facial groups of the paper's Table 4. AUs in one group are learned together."""

    EYE = "eye"
    CHEEK = "cheek and nose"
    MOUTH = "mouth and chin"


class Part(StrEnum):
    """What can be hidden by itself."""

    BROWS = "brows"
    EYES = "eyes"
    MOUTH = "mouth"


class Unit(NamedTuple):
    name: str
    region: Region
    part: Part | None = None  # without which it cannot be coded


UNITS: Final = {
    1: Unit("Inner brow raiser", Region.EYE, Part.BROWS),
    2: Unit("Outer brow raiser", Region.EYE, Part.BROWS),
    4: Unit("Brow lowerer", Region.EYE, Part.BROWS),
    5: Unit("Upper lid raiser", Region.EYE, Part.EYES),
    6: Unit("Cheek raiser", Region.CHEEK),
    7: Unit("Lid tightener", Region.EYE, Part.EYES),
    9: Unit("Nose wrinkler", Region.CHEEK),
    10: Unit("Upper lip raiser", Region.MOUTH, Part.MOUTH),
    12: Unit("Lip corner puller", Region.MOUTH, Part.MOUTH),
    14: Unit("Dimpler", Region.MOUTH, Part.MOUTH),
    15: Unit("Lip corner depressor", Region.MOUTH, Part.MOUTH),
    17: Unit("Chin raiser", Region.MOUTH, Part.MOUTH),
    18: Unit("Lip pucker", Region.MOUTH, Part.MOUTH),
    20: Unit("Lip stretcher", Region.MOUTH, Part.MOUTH),
    23: Unit("Lip tightener", Region.MOUTH, Part.MOUTH),
    24: Unit("Lip pressor", Region.MOUTH, Part.MOUTH),
    25: Unit("Lips part", Region.MOUTH, Part.MOUTH),
    26: Unit("Jaw drop", Region.MOUTH, Part.MOUTH),
    27: Unit("Mouth stretch", Region.MOUTH, Part.MOUTH),
    28: Unit("Lip suck", Region.MOUTH, Part.MOUTH),
    43: Unit("Eyes closed", Region.EYE, Part.EYES),
    45: Unit("Blink", Region.EYE, Part.EYES),
}

BROW_LOWERER: Final = 4
EYES_CLOSED: Final = 43
BLINK: Final = 45
BLINK_SECONDS: Final = 0.5
# A blink is a matter of time, so it is derived from AU43 and never learned.
LEARNED_UNITS: Final = tuple(number for number in UNITS if number != BLINK)
SIDED_UNITS: Final = (2, 6, 7, 10, 12, 14, 20, 43)  # those that people make on one side
# Speech and blinks move these for a frame or two at a time.
QUICK_UNITS: Final = (18, 25, 26, 27, 43)

# FACS grades A to E, stored as 1 to 5.
TRACE_INTENSITY: Final = 1.0
SLIGHT_INTENSITY: Final = 2.0
MAX_INTENSITY: Final = 5.0

UNPROVEN_MARK: Final = "?"
UNPROVEN_SUFFIX: Final = " (unproven)"
UNPROVEN_MEANING: Final = "not shown to work on real faces"


def code(number: int) -> str:
    """Return an AU's name in columns and tables, such as AU06."""
    return f"AU{number:02d}"
