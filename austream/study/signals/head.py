"""The head's speed, its nods and shakes, and looking away. Angles are in degrees."""

from typing import Final

import numpy as np

from austream.arrays import Floats
from austream.facs.units import BLINK, EYES_CLOSED
from austream.study.episodes import stretches
from austream.study.signals.strokes import Rhythm, bouts, flags
from austream.study.timeline import Timeline
from austream.tables.names import GAZE, ROTATION

_PITCH, _YAW, _ = ROTATION
# Between single frames, most of the speed would be jitter, and it would grow with the frame rate.
SPEED_SECONDS: Final = 0.2
NODDING: Final = Rhythm(least_size=3, longest_stroke=0.5, longest_pause=0.25, least_strokes=2)
# There and back is only a glance, so a shake takes a third stroke.
SHAKING: Final = NODDING._replace(least_strokes=3)
AWAY_DEGREES: Final = 15


def head_speed(timeline: Timeline) -> Floats:
    """Return degrees a second, about all three axes together."""
    angles = np.column_stack([timeline.values(column) for column in ROTATION])
    speeds = np.full(len(angles), np.nan)
    for start, end in zip(*stretches(timeline, np.isfinite(angles.sum(1)) * 1.0), strict=True):
        times = timeline.times[start : end + 1]
        if times[-1] > times[0]:
            before = np.maximum(times - SPEED_SECONDS / 2, times[0])
            after = np.minimum(times + SPEED_SECONDS / 2, times[-1])
            turns = [
                np.interp(after, times, axis) - np.interp(before, times, axis)
                for axis in np.unwrap(angles[start : end + 1].T)
            ]
            speeds[start : end + 1] = np.degrees(np.linalg.norm(turns, axis=0)) / (after - before)
    return speeds


def nods(timeline: Timeline) -> Floats:
    return _gestures(timeline, _PITCH, _YAW, NODDING)


def shakes(timeline: Timeline) -> Floats:
    return _gestures(timeline, _YAW, _PITCH, SHAKING)


def gaze_away(timeline: Timeline) -> Floats:
    """Away is measured from where the person looks most, since that is seldom the camera."""
    gaze = np.degrees([timeline.values(column) for column in GAZE])
    known = np.isfinite(gaze[0] + gaze[1])
    closed = (timeline.presence(EYES_CLOSED) == 1) | (timeline.presence(BLINK) == 1)
    if not (seen := known & ~closed).any():
        return np.full(len(known), np.nan)
    off = np.linalg.norm(gaze[:, seen] - np.median(gaze[:, seen], axis=1, keepdims=True), axis=0)
    # Closed eyes have no gaze, and a blink must neither start nor end a look.
    off = np.interp(timeline.times, timeline.times[seen], off)
    return np.where(known, off > AWAY_DEGREES, np.nan)


def _gestures(timeline: Timeline, along: str, across: str, rhythm: Rhythm) -> Floats:
    main, other = np.degrees(timeline.values(along)), np.degrees(timeline.values(across))
    spans = bouts(timeline, main, rhythm)
    return flags(main, [span for span in spans if np.ptp(main[span]) > np.ptp(other[span])])
