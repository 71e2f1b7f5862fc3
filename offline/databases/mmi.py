"""MMI: clips from neutral to an expression and back, with AUs for the clip and sometimes phases."""

import re
from collections import Counter
from pathlib import Path
from typing import Final, NamedTuple, TypeAlias
from xml.parsers import expat

import numpy as np

from austream.arrays import Floats, Ints
from austream.errors import AustreamError, naming
from austream.text import counted
from austream.units import BLINK, EYES_CLOSED, LEARNED_UNITS
from offline.databases.mmi_footage import TurnedClip
from offline.databases.reading import (
    all_files,
    line_error,
    matching,
    same_labels_twice,
    wrong_folder,
)
from offline.footage import count_frames
from offline.samples import UNCODED, UNGRADED, Database, Labels, Recording

TITLE: Final = "MMI"
_CLIP: Final = r"(S\d{3}-\d{3})"
_NEUTRAL, _ONSET, _APEX, _OFFSET = range(4)
_PROFILE_VIEW: Final = "1"

# Each AU's entries, of which it may have several, each a list of markers as (phase, frame).
_Phases: TypeAlias = dict[int, list[list[tuple[int, int]]]]

_NO_VIDEO: Final = "with labels but no AVI, such as stills: skipped"
_NO_LABELS: Final = "with no AU in any XML file: skipped"
_PROFILE: Final = "in profile: skipped"
_NO_PHASES: Final = (
    "without phases: their AUs are taken to hold in the middle third, and no other frame is used"
)
_OVERRUN: Final = "with markers past the last frame: cut to the video's length"


class _Element(NamedTuple):
    tag: str
    attributes: dict[str, str]
    line: int


def read(root: Path) -> Database:
    files = all_files(root)
    # Downloads made subject by subject overlap, so a clip is known by its name.
    videos = {match[1].upper(): path for path, match in matching(files, _CLIP + r"\.avi")}
    whole: dict[str, Path] = {}
    phased: dict[str, Path] = {}
    for path, match in matching(files, _CLIP + r"(-oao_aucs)?\.xml"):
        same_labels_twice((phased if match[2] else whole).setdefault(match[1].upper(), path), path)

    recordings, decisions = (
        [],
        Counter({_NO_VIDEO: len((whole.keys() | phased.keys()) - videos.keys())}),
    )
    for clip, video in sorted(videos.items()):
        listed = _phases(whole[clip]) if clip in whole else {}
        phases = _phases(phased[clip]) if clip in phased else {}
        if _view(video.with_name("session.xml")) == _PROFILE_VIEW:
            decisions[_PROFILE] += 1
        elif not (listed or phases):
            decisions[_NO_LABELS] += 1
        else:
            count = count_frames(video)
            decisions[_NO_PHASES] += not phases
            decisions[_OVERRUN] += any(
                frame > count for entries in phases.values() for own in entries for _, frame in own
            )
            labels = _by_phase(listed | phases, count) if phases else _by_clip(set(listed), count)
            at_apex = sum(
                (_states(markers, count) == _APEX for own in phases.values() for markers in own),
                np.zeros(count),
            )
            coded = (labels.presence != UNCODED).any(1)
            frames, labels = np.flatnonzero(coded) + 1, labels.rows(coded)
            if len(frames):
                source, key = (
                    str(phased.get(clip) or whole[clip]),
                    frames == frames[_peak(at_apex[coded])],
                )
                recordings.append(
                    Recording(
                        f"mmi/{clip[:4]}", clip, TurnedClip(video), frames, labels, source, key
                    )
                )
    if not recordings:
        raise wrong_folder(root, TITLE, "Sessions/1830/S034-006.avi and S034-006.xml")
    notes = [
        f"{counted(count, 'clip')} {decision}" for decision, count in decisions.items() if count
    ]
    return Database("mmi", TITLE, recordings, notes)


def _by_phase(phases: _Phases, count: int) -> Labels:
    """An AU is present from its onset through its offset, and absent while neutral."""
    labels = Labels.uncoded(count)
    for unit in LEARNED_UNITS:
        entries = phases.get(unit, []) + phases.get(BLINK, []) * (unit == EYES_CLOSED)
        states = np.reshape([_states(markers, count) for markers in entries], (-1, count))
        labels.set(np.asarray((states == _NEUTRAL).all(0)), unit, 0.0)
        labels.set(np.asarray((states > _NEUTRAL).any(0)), unit, UNGRADED)
    return labels


def _states(markers: list[tuple[int, int]], count: int) -> Ints:
    """Hold each phase until the next marker. What comes before an onset is neutral."""
    markers = sorted(markers, key=lambda marker: marker[1])
    starts_at_rest = bool(markers) and markers[0][0] == _ONSET
    states = np.full(count, _NEUTRAL if starts_at_rest else UNCODED)
    for phase, frame in markers:
        states[frame - 1 :] = phase
    return states


def _by_clip(units: set[int], count: int) -> Labels:
    labels, middle = Labels.uncoded(count), slice(count // 3, count - count // 3)
    for unit in LEARNED_UNITS:
        # Eyes may close at any moment of the clip.
        if not (unit == EYES_CLOSED and units & {EYES_CLOSED, BLINK}):
            labels.set(middle, unit, UNGRADED if unit in units else 0.0)
    return labels


def _peak(at_apex: Floats) -> int:
    """Return the middle one of the rows with the most AUs at their apex."""
    fullest = np.flatnonzero(at_apex == at_apex.max())
    return int(fullest[len(fullest) // 2])


def _phases(path: Path) -> _Phases:
    entries: _Phases = {}
    markers: list[tuple[int, int]] = []
    for tag, attributes, line in _elements(path):
        if tag == "actionunit":
            number = re.fullmatch(r"[A-Za-z]*(\d+)[A-Za-z]*", attributes.get("number", "").strip())
            if not number:
                raise line_error(
                    path, line, 'an AU such as Number="12" or "30L"', attributes.get("number", "")
                )
            markers = []
            entries.setdefault(int(number[1]), []).append(markers)
        elif tag == "marker":
            phase, frame = (attributes.get(name, "").strip() for name in ("type", "frame"))
            if not (
                phase.isdecimal() and int(phase) <= _OFFSET and frame.isdecimal() and int(frame)
            ):
                raise line_error(
                    path,
                    line,
                    "a Type from 0 to 3 and a Frame from 1",
                    f"Type {phase}, Frame {frame}",
                )
            markers.append((int(phase), int(frame)))
    return entries


def _view(session: Path) -> str | None:
    tracks = (e for e in (_elements(session) if session.exists() else []) if e.tag == "track")
    return next((track.attributes.get("view") for track in tracks), None)


def _elements(path: Path) -> list[_Element]:
    """Return all elements in order, whatever their nesting, each with its line."""
    parser, elements = expat.ParserCreate(), []

    def start(tag: str, attributes: dict[str, str]) -> None:
        folded = {name.lower(): value for name, value in attributes.items()}
        elements.append(_Element(tag.lower(), folded, parser.CurrentLineNumber))

    parser.StartElementHandler = start
    try:
        with naming(path, "read"):
            parser.Parse(path.read_bytes(), True)
    except expat.ExpatError as error:
        raise AustreamError(
            f"{path}, line {error.lineno}: expected XML ({expat.ErrorString(error.code)})"
        ) from error
    return elements
