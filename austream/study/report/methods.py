"""A paragraph for a paper's methods, true to how the results were made and summed up."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Final

from austream.facs.combinations import PROTOTYPES
from austream.facs.units import BLINK, BLINK_SECONDS, EYES_CLOSED, UNPROVEN_MEANING, code
from austream.io.files import sha256
from austream.io.text import counted
from austream.model import DEFAULT_MODEL
from austream.settings import AUTO, NONE, RUNNING
from austream.study.corrections.account import methods_sentences
from austream.study.measures import LEAST_RATE_SECONDS, Coverage
from austream.study.pairs.options import STEP_SECONDS
from austream.study.report.references import references
from austream.study.results import INCOMPLETE, UNTRUSTED, Result
from austream.study.rules import GAZE_AWAY, HEAD_SPEED, NOD, SHAKE, SPEAKING, Rules
from austream.study.signals import head, speech
from austream.tables.names import PAIN
from austream.tables.sidecar import method_version

if TYPE_CHECKING:
    from austream.study.pairs.tables import PairTables
    from austream.study.trials.tables import TrialTables

_BASELINES: Final = {
    NONE: "without a baseline",
    AUTO: "against one resting level for each AU, estimated from all that was analysed of the "
    "recording",
    RUNNING: "against a neutral baseline that was learned as the recording went on",
    "person": "against one neutral baseline for each person and session",
    "given": "against a given neutral baseline",
}
_FACS: Final = "Facial action units (AUs; Ekman & Friesen, 1978)"
_DEFINITIONS: Final = {
    PAIN: "The pain score was PSPI (Prkachin & Solomon, 2008): AU4 + max(AU6, AU7) + max(AU9, "
    f"AU10), with absent AUs as 0, plus 1 once the eyes had been closed for {BLINK_SECONDS:g} s.",
    HEAD_SPEED: f"Head speed was the change of pitch, yaw and roll over {head.SPEED_SECONDS:g} s.",
    **{
        name: f"A {gesture} was at least {rhythm.least_strokes} alternating movements in {axis}, "
        f"each of at least {rhythm.least_size:g} degrees within {rhythm.longest_stroke:g} s."
        for name, gesture, axis, rhythm in (
            (NOD, "nod", "pitch", head.NODDING),
            (SHAKE, "head shake", "yaw", head.SHAKING),
        )
    },
    GAZE_AWAY: f"Gaze was away when over {head.AWAY_DEGREES} degrees from its median direction.",
    SPEAKING: "Speaking was inferred without the sound, from at least "
    f"{speech.SYLLABLES.least_strokes} quick openings and closings of the mouth (AU25 + AU26) in a "
    f"row, with pauses of up to {speech.PAUSE_SECONDS:g} s.",
}


def methods_paragraph(
    results: Sequence[Result],
    rules: Rules,
    trials: "TrialTables | None" = None,
    pairs: "PairTables | None" = None,
) -> str:
    """The results must have been read. The references follow after an empty line, one a line."""
    read = [result for result in results if result.coverage]
    if not read:
        return "No recording could be read."
    faces = [face for result in read for face in result.coverage]
    names = [
        *(name for face in faces for name in face.measures),
        *(pairs.measures if pairs else ()),
    ]
    sentences = [
        *_analysis(read),
        *_extent(results, read, rules),
        *_measures(dict.fromkeys(names), rules),
        *methods_sentences(results),
        *(_trials(trials) if trials else ()),
        *(_pairs(pairs) if pairs else ()),
    ]
    text = " ".join(sentences)
    return "\n".join([text, "", *references(text)])


def _analysis(results: list[Result]) -> Iterator[str]:
    records: list[dict[str, Any]] = [result.record for result in results if result.record]
    if not records:
        yield f"{_FACS} were read from CSV files whose maker is not recorded."
        return
    model = records[0]["model"]
    versions = _listed(sorted({record["version"] for record in records}))
    dropped = sum(record.get("frames", {}).get("dropped", 0) for record in records)
    yield (
        f"{_FACS} were estimated frame by frame with austream {versions} (model {model['name']}, "
        f"SHA-256 {model['sha256'][:12]}), which tracks landmarks with MediaPipe's face mesh "
        "(Grishchenko et al., 2020) and applies multi-task regression to features of shape and "
        "appearance, refined by a Bayesian network over the AUs (after Wang et al., 2017)."
    )
    if dropped:
        yield f"Live capture skipped {counted(dropped, 'frame')}."
    yield from _baselines(results)
    smoothing = Counter(_smoothing(result) for result in results)
    yield f"Estimates were {_by_count(smoothing, 'recording')}."
    if model["sha256"] == sha256(DEFAULT_MODEL):
        yield (
            "The model was trained on model-labelled photos and on rendered faces, and has not "
            "been validated against certified FACS coders."
        )
    if unproven := results[0].unproven:
        verb = "was" if len(unproven) == 1 else "were"
        yield f"Its {_listed(unproven)} {verb} {UNPROVEN_MEANING}."


def _baselines(results: list[Result]) -> Iterator[str]:
    used = [
        (baseline_used(result, face), face)
        for result in results
        for face in result.coverage
        if face.tracked
    ]
    if not used:
        return
    modes = Counter(_BASELINES[mode] for mode, _ in used)
    yield f"Faces were measured {_by_count(modes, 'face')}."
    based = [face for mode, face in used if mode != NONE]
    if unsettled := sum(face.unsettled for face in based):
        share = _percent(unsettled / sum(face.tracked for face in based))
        yield f"The baseline had not settled in {share} of the usable time of the faces with one."


def baseline_used(result: Result, face: Coverage) -> str:
    """What was asked for is not always what was used: a face may never have been seen at rest."""
    return result.baseline(face.face_id) if face.baselined or not result.record else NONE


def _smoothing(result: Result) -> str:
    record = result.record or {}
    if not record.get("settings", {}).get("smoothing"):
        return "not smoothed"
    modes = {result.baseline(face.face_id) for face in result.coverage}
    live = record["input"]["kind"] == "camera"
    causal = method_version(record) == 1 or RUNNING in modes or live
    return f"smoothed over {'earlier' if causal else 'neighbouring'} frames"


def _extent(results: Sequence[Result], read: list[Result], rules: Rules) -> Iterator[str]:
    firsts = [result.coverage[0] for result in read]
    if len(read) == 1:
        yield f"The recording was analysed from {firsts[0].start:.1f} to {firsts[0].end:.1f} s."
    else:
        least, most = (f"{pick(face.seconds for face in firsts):.1f}" for pick in (min, max))
        each = least if least == most else f"{least} to {most}"
        yield f"The analysis covers {len(read):,} recordings, with {each} s of each."
        spans = Counter(map(_span, read))
        if set(spans) != {_span(None)}:
            yield f"They were analysed {_by_count(spans, 'recording')}."
    for count, fate in (
        (len(results) - len(read), "could not be read and gave no data"),
        (sum(r.status == INCOMPLETE for r in read), "could be read only in part"),
        (sum(r.status == UNTRUSTED for r in read), "showed no face or mostly an unusable one"),
    ):
        if count:
            yield f"{'One recording' if count == 1 else f'{count:,} recordings'} {fate}."
    # Each listed person could have been seen throughout. Other faces may have taken turns.
    tracked = possible = 0.0
    for result in read:
        faces = [f for f in result.coverage if not result.people or result.cells(f.face_id)]
        places = len(set(result.people.values())) or result.coverage[0].most_faces
        own = places * result.coverage[0].seconds
        tracked, possible = tracked + min(own, sum(f.tracked for f in faces)), possible + own
    yield (
        f"Frames with no face or with a confidence below {rules.min_confidence:g} were treated as "
        f"missing, which left {_percent(tracked / possible)} of the time. AUs with no value were "
        "missing too, and all figures were weighted by time."
    )
    if rules.without_speech and (usable := sum(f.tracked for r in read for f in r.coverage)):
        share = _percent(sum(face.speaking for r in read for face in r.coverage) / usable)
        yield f"Speech, which took {share} of the usable time, was left out."


def _span(result: Result | None) -> str:
    settings = result.record["settings"] if result and result.record else {}
    start, end = settings.get("start"), settings.get("end")
    return (
        f"from {f'{start:g} s' if start else 'the start'} to {f'{end:g} s' if end else 'the end'}"
    )


def _measures(names: Collection[str], rules: Rules) -> Iterator[str]:
    closures = [code(unit) for unit in (EYES_CLOSED, BLINK) if code(unit) in names]
    steps = [
        *[f"gaps of up to {rules.bridge:g} s were bridged"] * bool(rules.bridge),
        *[f"stretches under {rules.min_episode:g} s were dropped"] * bool(rules.min_episode),
    ]
    exception = f", except for {_listed(closures)}" if closures else ""
    yield (
        f"An episode was a stretch in which an action was present; {_listed(steps)}{exception}."
        if steps
        else "An episode was an unbroken stretch in which an action was present."
    )
    if closures:
        marked = f" that was marked as {code(BLINK)}" * (code(BLINK) in closures)
        yield (
            f"A blink was an eye closure of at most {BLINK_SECONDS:g} s{marked}, if its start and "
            "its end were both seen."
        )
    yield f"Rates were given only for what was seen for at least {LEAST_RATE_SECONDS:g} s."
    sources = {prototype.combination: prototype.source for prototype in PROTOTYPES}
    defined = [
        f"{c.name} = {c.formula}" + (f" (after {sources[c]})" if c in sources else "")
        for name, c in rules.known_combinations.items()
        if name in names
    ]
    if defined:
        yield (
            "A combination was present while all its terms held, at the intensity of the weakest: "
            f"{'; '.join(defined)}."
        )
    yield from (text for name, text in _DEFINITIONS.items() if name in names)


def _trials(trials: "TrialTables") -> Iterator[str]:
    options = trials.options
    length = "for the event's duration"
    if options.duration:
        length = f"for {options.duration:g} s"
    elif trials.events.open_ended:
        length += ", or until the next event or the end where it had none"
    against = f", and change was measured from the {options.before:g} s before it"
    yield f"Each trial ran from its event's onset {length}{against * bool(options.before)}."
    if column := options.offset_column:
        yield f"Event times were counted from each recording's {column}."
    elif offset := float(options.clock_offset):
        yield f"The recordings began at {offset:g} {options.time_unit} on the events' clock."
    yield "Latency was the time to the first episode, where none was under way at the onset."
    yield (
        f"A trial was excluded for a measure that had a value for less than "
        f"{options.min_tracked:.0%} of it. {trials.account()}."
    )
    times = trials.grid.times
    yield (
        "Trials were averaged for each person and condition, as were time courses from "
        f"{times[0]:g} to {times[-1]:g} s in steps of {trials.grid.step:g} s."
    )


def _pairs(pairs: "PairTables") -> Iterator[str]:
    options = pairs.options
    yield (
        f"In {counted(pairs.pair_count, 'pair')}, {_listed(pairs.measures)} of the two people "
        f"{'was' if len(pairs.measures) == 1 else 'were'} resampled at {1 / STEP_SECONDS:g} Hz and "
        f"cross-correlated in half-overlapping windows of {options.window:g} s, at lags of up to "
        f"{options.max_lag:g} s (Boker et al., 2002). Correlations were averaged over the windows "
        "by Fisher's z, and the lag of the largest absolute mean was taken."
    )
    ways = [
        *["pairing each person with the people of other pairs"] * pairs.shuffled,
        *["shifting one partner's series circularly in time"] * pairs.shifted,
    ]
    if ways:
        yield f"Its chance distribution came from {_listed(ways)} (Moulder et al., 2018)."


def _by_count(phrases: Counter[str], noun: str) -> str:
    if len(phrases) == 1:
        return next(iter(phrases))
    return _listed([f"{phrase} ({counted(n, noun)})" for phrase, n in phrases.most_common()])


def _listed(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else words[0]


def _percent(share: float) -> str:
    return "under 0.1%" if 0 < share < 0.001 else f"{share:.1%}".replace(".0%", "%")
