"""A recording as the browser's timelines take it. `browser/types.d.ts` describes the fields."""

import base64
import math
from collections.abc import Sequence
from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from austream.arrays import Floats
from austream.facs.units import UNITS, Region, code
from austream.study.measures import FaceSummary
from austream.study.results import Result
from austream.study.signals.measure import Measure
from austream.study.timeline import Timeline
from austream.study.trials.event_table import Event

_COLOURS: Final = {Region.EYE: "#1878a8", Region.CHEEK: "#a8449c", Region.MOUTH: "#2c8a48"}
_OTHER_COLOUR: Final = "#b4622d"
# Values travel as one byte each, which is a fiftieth of a grade.
_FULL, _MISSING = 250, 255
_UNTRUSTED, _EXCLUDED = 1, 2
_GRADES_PER_RADIAN: Final = 4.0  # how much a turned head counts against a picture of rest
_ASIDE: Final = 0.1  # from the camera's axis, in radians


class Judged(NamedTuple):
    """An episode. Its frames are positions in the timeline."""

    first: int
    last: int
    apex: int
    peak: float | None
    doubt: float
    note: str


def recording_view(
    result: Result, faces: Sequence[FaceSummary], events: Sequence[Event]
) -> dict[str, Any]:
    timeline = faces[0].timeline
    end = float(timeline.ends[-1])
    return {
        "name": result.name,
        "frames": _packed(timeline.frames, "<i4"),
        "times": _packed(timeline.times, "<f8"),
        "durations": _packed(timeline.durations, "<f4"),
        "faces": [_face(result, face, len(faces) > 1) for face in faces],
        "trials": [
            {
                "onset": event.onset,
                "offset": min(event.onset + event.duration, end),
                "condition": ": ".join(filter(None, (event.person, event.condition))),
            }
            for event in events
        ],
    }


def face_title(result: Result, timeline: Timeline, among_others: bool) -> str:
    """Say who a face is: by name if it has one, and by its place if there are several."""
    if not (timeline.rows >= 0).any():
        return "No face was found"
    name, place = result.cells(timeline.face_id).get("person"), face_place(timeline) * among_others
    return ", ".join(filter(None, (f"Face {timeline.face_id}", name, place)))


def face_place(timeline: Timeline) -> str:
    direction = timeline.raw("pose_Tx") / timeline.raw("pose_Tz")
    if np.isnan(direction).all():
        return ""
    if abs(aside := np.nanmedian(direction)) < _ASIDE:
        return "in the middle"
    return "on the left" if aside < 0 else "on the right"


def length(timeline: Timeline) -> float:
    """From the first frame to the end of the last, with any holes."""
    return float(timeline.ends[-1] - timeline.times[0])


def rest_frame(face: FaceSummary) -> int | None:
    """Return the position of the calmest frame that shows the whole face from the front."""
    timeline = face.timeline
    if not timeline.tracked.any():
        return None
    cost = np.where(timeline.tracked, 0, np.inf)
    for unit in face.units:
        cost += np.nan_to_num(face.measure(code(unit)).values, nan=1)
    for angle in ("pose_Rx", "pose_Ry"):
        cost += _GRADES_PER_RADIAN * np.nan_to_num(np.abs(timeline.raw(angle)))
    return int(cost.argmin())


def judged_episodes(measure: Measure) -> list[Judged]:
    """Doubt runs from 0 to 1, and rises as the probability and the confidence fall."""
    timeline, name = measure.timeline, measure.name
    if not (episodes := measure.episodes):
        return []
    firsts = timeline.times.searchsorted([episode.onset for episode in episodes])
    peaks = timeline.frames.searchsorted([episode.apex_frame for episode in episodes])
    lasts = timeline.ends.searchsorted([episode.offset for episode in episodes])
    sureness = np.nan_to_num(2 * timeline.raw(f"{name}_p") - 1, nan=1).clip(0)
    sureness *= np.nan_to_num(timeline.values("confidence")) / (1 + measure.unproven)
    before = np.r_[0, sureness.cumsum()]
    doubts = 1 - (before[lasts + 1] - before[firsts]) / (lasts + 1 - firsts)
    by_hand, accepted = (
        timeline.raw(f"{name}_{how}")[peaks] == 1 for how in ("by_hand", "accepted")
    )
    judged = []
    for n, episode in enumerate(episodes):
        checked = "by hand" if by_hand[n] else "accepted" * bool(accepted[n])
        note = checked or "unproven" * measure.unproven
        note = note or "cut short" * (episode.onset_cut or episode.offset_cut)
        frames = int(firsts[n]), int(lasts[n]), int(peaks[n])
        peak = None if math.isnan(episode.peak) else round(episode.peak, 2)
        judged.append(Judged(*frames, peak, 0 if checked else round(float(doubts[n]), 3), note))
    return judged


def _face(result: Result, face: FaceSummary, among_others: bool) -> dict[str, Any]:
    timeline = face.timeline
    seen, confidence = np.flatnonzero(timeline.rows >= 0), timeline.raw("confidence")
    states = np.where(np.isnan(confidence), _EXCLUDED, _UNTRUSTED * ~timeline.tracked)
    if timeline.left_out is not None:
        states[timeline.left_out] = _EXCLUDED
    regions = [*Region, None]
    measures = sorted(face.measures.values(), key=lambda own: regions.index(_region(own)))
    return {
        "id": timeline.face_id,
        "name": result.cells(timeline.face_id).get("person", ""),
        "title": face_title(result, timeline, among_others),
        "seen": _packed(seen, "<i4"),
        "confidence": _shares(np.nan_to_num(confidence[seen])),
        "states": _packed(states[seen], "u1"),
        "lanes": [_lane(measure, measure.values[seen]) for measure in measures],
        "episodes": [
            (lane, *episode)
            for lane, measure in enumerate(measures)
            for episode in judged_episodes(measure)
        ],
    }


def _region(measure: Measure) -> Region | None:
    return UNITS[measure.unit].region if measure.unit in UNITS else None


def _lane(measure: Measure, values: Floats) -> dict[str, Any]:
    top, region = measure.top or math.ceil(np.fmax.reduce(values, initial=1)), _region(measure)
    return {
        "name": measure.label if measure.unit is None else measure.name,
        "label": measure.title,
        "unit": measure.unit,
        "colour": _COLOURS[region] if region else _OTHER_COLOUR,
        "top": top,
        "values": _shares(values / top),
    }


def _shares(shares: Floats) -> str:
    return _packed(np.nan_to_num(np.rint(shares.clip(0, 1) * _FULL), nan=_MISSING), "u1")


def _packed(values: ArrayLike, dtype: str) -> str:
    return base64.b64encode(np.asarray(values).astype(dtype).tobytes()).decode()
