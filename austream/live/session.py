"""Runs a camera, or a file at its own pace, under the user's keys."""

import itertools
import os
import sys
import time
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from austream.analysis.pipeline import Pipeline
from austream.errors import AustreamError
from austream.facs.units import code
from austream.io.terminal import is_terminal
from austream.live.keyboard import keyboard
from austream.live.state import LiveState
from austream.live.status_lines import StatusLines
from austream.runtime.interrupts import interrupts_deferred
from austream.sinks.csv_file import STANDARD_OUTPUT, CsvFile
from austream.sinks.opening import open_sinks
from austream.sinks.outputs import Outputs
from austream.sources.frame import Frame, Source
from austream.sources.live.camera import Camera
from austream.sources.live.pacing import paced
from austream.tables.sidecar import sidecar_path


class _QuitError(Exception):
    """Unwinds the loop from wherever the key was read."""


class LiveSession:
    def __init__(
        self, source: Source, inputs: Sequence[Path], pipeline: Pipeline, outputs: Outputs
    ) -> None:
        self._source = source
        self._inputs = inputs
        self._pipeline = pipeline
        self._outputs = outputs
        self._analyzer = pipeline.analyzer()
        self._columns = pipeline.columns(source.kind, live=True)
        self.state = LiveState(
            Path(source.name).name if inputs else source.name,
            pipeline.au_set.units,
            pipeline.au_set.unproven,
        )
        self.recordings: list[CsvFile] = []
        self._csv: CsvFile | None = None
        self._marks_made = 0
        self._unwritten_marks: deque[tuple[int, int]] = deque()  # each one's number and label

    def run(self) -> None:
        """Run to the end, or until the user quits. Ctrl-C quits a camera, and interrupts a file."""
        source, state, outputs = self._source, self.state, self._outputs
        with ExitStack() as stack:
            stack.callback(self._stop_recording, completed=False)
            if outputs.output:
                self._record(outputs.output, outputs.overwrite)
            sinks = open_sinks(stack, outputs, self._columns, source, self._inputs)
            sinks.insert(0, state)
            self._pipeline.warm_up()
            self._interrupted = stack.enter_context(interrupts_deferred())
            self._keys = stack.enter_context(keyboard())
            self._open_display(stack)
            if isinstance(source, Camera):
                source.on_wait, source.on_notice = self._wait, state.tell
            ended = isinstance(source, Camera)  # However a camera's run stops, that is its end.
            with suppress(_QuitError, KeyboardInterrupt) if ended else suppress(_QuitError):
                for frame in source if isinstance(source, Camera) else paced(source, self._wait):
                    at_once = self._obey_keys()
                    result = self._analyzer.process(self._marked(frame))
                    rows = self._columns.rows(result)
                    if self._csv:
                        self._csv.write([result], rows)
                    for sink in sinks:
                        sink.write(result, rows)
                    if state.calibrating and state.face and state.face.baseline == 1:
                        state.calibrating = False
                        held = [code(unit) for unit in state.units if state.face.present(unit)]
                        state.tell("Calibrated." + f" Not at rest: {' '.join(held)}" * bool(held))
                    self._display.show(state, at_once)
                ended = True
            self._stop_recording(completed=ended)

    def _open_display(self, stack: ExitStack) -> None:
        outputs = self._outputs
        prints_data = (outputs.jsonl or outputs.output == STANDARD_OUTPUT) and is_terminal(
            sys.stdout
        )
        capable = is_terminal(sys.stderr) and os.environ.get("TERM") != "dumb"
        if capable and not (outputs.quiet or prints_data):
            from austream.live.dashboard import Dashboard  # Only a terminal needs rich.

            self._display: Dashboard | StatusLines = stack.enter_context(Dashboard())
        else:
            self._display = StatusLines(outputs.quiet)

    def _wait(self, trouble: str | None) -> None:
        self.state.trouble = trouble and f"{trouble} Retrying."
        self._display.show(self.state, self._obey_keys())

    def _marked(self, frame: Frame) -> Frame:
        if not self._unwritten_marks:
            return frame
        number, label = self._unwritten_marks.popleft()
        return replace(frame, marker=number, marker_label=label)

    def _mark(self, label: int) -> None:
        self._marks_made += 1
        self._unwritten_marks.append((self._marks_made, label))
        unkept = not (self._csv or self._outputs.streamed)
        self.state.tell(
            f"Marker {self._marks_made}"
            + f", label {label}" * bool(label)
            + " (not recording)" * unkept
        )

    def _obey_keys(self) -> bool:
        if self._interrupted():
            raise KeyboardInterrupt
        state, keys = self.state, self._keys().lower()
        for key in keys:
            match key:
                case "q":
                    raise _QuitError
                case "f":
                    state.frozen = not state.frozen
                case "m":
                    self._mark(0)
                case _ if "1" <= key <= "9":
                    self._mark(int(key))
                case "r":
                    self._toggle_recording()
                case "c":
                    self._calibrate()
                case "n" if state.latest and state.face:
                    ids = [face.id for face in state.latest.faces]
                    state.watch(ids[(ids.index(state.face.id) + 1) % len(ids)])
        return bool(keys)

    def _calibrate(self) -> None:
        state = self.state
        if not self._analyzer.model.uses_baseline:
            state.tell("This model takes no baseline.")
        elif state.latest and state.face:
            self._analyzer.followed(state.face.id).calibrate()
            state.calibrating = True
            state.tell("Calibrating: relax your face and look at the camera.")
        else:
            state.tell("There is no face to calibrate.")

    def _toggle_recording(self) -> None:
        if self._csv:
            self.state.tell(f"Saved {self._csv.path}")
            # Part of a file is not its result, whereas a camera recording ends when it is stopped.
            self._stop_recording(completed=not self._inputs)
            return
        given = self._outputs.output
        first = (
            given
            if given and given != STANDARD_OUTPUT
            else Path(time.strftime("austream-%Y%m%d-%H%M%S.csv"))
        )
        later = (first.with_stem(f"{first.stem}-{n}") for n in itertools.count(2))
        path = next(
            p
            for p in itertools.chain([first], later)
            if not (p.exists() or sidecar_path(p).exists())
        )
        try:
            self._record(path, overwrite=False)
        except AustreamError as error:
            self.state.tell(str(error))

    def _record(self, path: Path, overwrite: bool) -> None:
        self._csv = CsvFile(
            path,
            self._columns,
            self._source,
            self._inputs,
            self._pipeline.method(self._source.kind, live=True),
            overwrite,
        )
        self.recordings.append(self._csv)
        self.state.recording, self.state.recording_since = path, time.monotonic()

    def _stop_recording(self, completed: bool) -> None:
        csv, self._csv, self.state.recording = self._csv, None, None
        if csv:
            csv.close(completed)
