"""What the page may ask for. `browser/types.d.ts` describes the answers."""

import json
import math
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any, Final

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from austream.errors import AustreamError
from austream.facs.units import LEARNED_UNITS, code
from austream.io.text import counted, printable
from austream.review.coding import proposals
from austream.review.from_elan import MAX_BYTES
from austream.review.recording import Recording, StaleError, revision_of
from austream.review.study import Study
from austream.study.corrections.account import methods_sentences
from austream.study.corrections.agreement import LEAST_FRAMES, Estimate, agreement
from austream.study.corrections.changes import Action, Change
from austream.study.report.view import recording_view, rest_frame
from austream.study.signals.measure import label_of
from austream.study.timeline import Timeline

_PACKAGE: Final = Path(__file__).parents[1]
_BROWSER_FOLDERS: Final = ("review/browser", "study/report/browser")
# On Windows, `mimetypes` may take these from a registry that is wrong about them.
_TYPES: Final = {".js": "text/javascript", ".css": "text/css", ".html": "text/html"}
_QUICK_PIXELS: Final = 1280  # along the longer side, while the video plays
_BAD_REQUEST, _NOT_FOUND, _CONFLICT, _TOO_LARGE, _REFUSED = 400, 404, 409, 413, 422

Endpoint = Callable[[Request], Awaitable[Response]]


def routes(study: Study) -> list[Route]:
    """Only these are served: no part of an address is ever taken for a path."""
    api, one = _Api(study), "/api/recordings/{number:int}"
    files = {"/": _PACKAGE / "review/browser/index.html"} | {
        f"/{folder}/{path.name}": path
        for folder in _BROWSER_FOLDERS
        for path in (_PACKAGE / folder).iterdir()
        if path.suffix in (".js", ".css")
    }
    return [
        *(Route(address, _file(path)) for address, path in files.items()),
        Route("/api/recordings", _endpoint(api.recordings)),
        Route("/api/sample", _endpoint(lambda: study.draw()._asdict())),
        Route("/api/agreement", _endpoint(api.agreement)),
        Route("/api/labels.csv", _endpoint(api.labels)),
        Route(one, _endpoint(api.view, study)),
        Route(f"{one}/overview", _endpoint(study.overview, study)),
        Route(f"{one}/revision", _endpoint(api.revision, study)),
        Route(f"{one}/frames/{{position:int}}", _endpoint(api.frame, study)),
        Route(f"{one}/frames/{{position:int}}/{{quick}}", _endpoint(api.frame, study)),
        Route(f"{one}/prepare/{{position:int}}", _endpoint(api.prepare, study)),
        Route(f"{one}/proposals/{{face:int}}", _endpoint(api.proposals, study)),
        Route(f"{one}/{{verb}}", _endpoint(api.edit, study), methods=["POST"]),
    ]


def _file(path: Path) -> Endpoint:
    async def endpoint(_: Request) -> Response:
        return Response(path.read_bytes(), media_type=_TYPES[path.suffix])

    return endpoint


def _endpoint(answer: Callable[..., Any], study: Study | None = None) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        arguments = dict(request.path_params)
        if study and arguments["number"] >= len(study.results):
            raise HTTPException(_NOT_FOUND)
        if request.method == "POST":
            arguments["body"] = await _body(request)
        try:
            result = await run_in_threadpool(answer, **arguments)
        except AustreamError as error:
            status = _CONFLICT if isinstance(error, StaleError) else _REFUSED
            return PlainTextResponse(printable(error.for_command_line()), status)
        if isinstance(result, Response):
            return result
        return Response(json.dumps(result), media_type="application/json")

    return endpoint


async def _body(request: Request) -> dict[str, Any]:
    if int(request.headers.get("content-length", 2 * MAX_BYTES)) > MAX_BYTES:
        raise HTTPException(_TOO_LARGE, f"The limit is {MAX_BYTES >> 20} MB.")
    try:
        return dict(await request.json())
    except (RecursionError, TypeError, ValueError):
        raise HTTPException(_BAD_REQUEST, "Expected a JSON object.") from None


class _Api:
    def __init__(self, study: Study) -> None:
        self._study = study

    def recordings(self) -> list[dict[str, Any]]:
        return [
            {"number": n, "name": printable(own.name), "people": ", ".join(own.people.values())}
            for n, own in enumerate(self._study.results)
        ]

    def revision(self, number: int) -> str:
        return revision_of(self._study.results[number])

    def view(self, number: int) -> dict[str, Any]:
        with self._study.recording(number) as recording:
            result, faces = recording.result, recording.state().faces
            view = recording_view(result, faces, self._study.events.get(result, ()))
            return view | {"review": _review(recording)}

    def frame(self, number: int, position: int, quick: str = "") -> Response:
        from austream.study.report.footage import face_box, jpeg

        with self._study.recording(number) as recording:
            timelines = _timelines(recording, position)
            image = recording.footage().image(timelines[0], position)
        boxes = [box._asdict() for own in timelines if (box := face_box(own, position, image))]
        content = jpeg(image, _QUICK_PIXELS if quick else None)
        return Response(content, headers={"Face-Boxes": json.dumps(boxes)}, media_type="image/jpeg")

    def prepare(self, number: int, position: int) -> None:
        with self._study.recording(number) as recording:
            timeline, footage = _timelines(recording, position)[0], recording.footage()
        footage.prepare(timeline, position)

    def proposals(self, number: int, face: int) -> list[int]:
        with self._study.recording(number) as recording:
            return proposals(recording, recording.face(face))

    def edit(self, number: int, verb: str, body: dict[str, Any]) -> dict[str, Any]:
        revision, step = str(body.get("revision")), body.get("step", -1)
        with self._study.recording(number) as recording:
            if verb == "changes":
                try:
                    change = Change.from_json(body.get("change"))
                except ValueError as error:
                    raise HTTPException(_BAD_REQUEST, printable(error)) from None
                recording.change(change, revision)
                done = f"Saved: {change}"
            elif verb == "undo" and type(step) is int:
                done = f"Undone: {_text(recording.undo(revision, step))}"
            elif verb == "redo":
                done = f"Redone: {_text(recording.redo(revision))}"
            elif verb == "elan":
                content = str(body.get("text")).encode(errors="replace")
                count = recording.read_elan(content, "The ELAN file", revision)
                done = f"Read {counted(count, 'new correction')} from ELAN"
            else:
                raise HTTPException(_BAD_REQUEST)
            return self.view(number) | {"done": done}

    def agreement(self) -> dict[str, Any]:
        results = self._study.results
        for number in range(len(results)):
            self._study.overview(number)  # This applies whatever has changed.
        sample = [frame for result in results for frame in result.applied.sample]
        found = agreement(sample)
        rows = [[*map(str, own[:3]), *map(_cell, own[3:])] for own in found.units] if found else []
        rows += [["mean", "", "", _cell(found.icc), _cell(found.kappa)]] if found else []
        methods = " ".join(methods_sentences(results))
        return {"frames": len(sample), "least": LEAST_FRAMES, "rows": rows, "methods": methods}

    def labels(self) -> Response:
        return Response(self._study.labels()[0], media_type="text/csv")


def _timelines(recording: Recording, position: int) -> list[Timeline]:
    timelines = [face.timeline for face in recording.state(fresh=False).faces]
    if position >= len(timelines[0].frames):
        raise HTTPException(_NOT_FOUND)
    return timelines


def _review(recording: Recording) -> dict[str, Any]:
    state, applied = recording.state(), recording.result.applied
    timeline, lapsed = state.faces[0].timeline, dict(applied.lapsed)
    try:
        quick_times, video = recording.footage().quick_times(), ""
    except AustreamError as error:
        quick_times, video = [], printable(error)

    def position(frame: int) -> int:
        return int(timeline.frames.searchsorted(frame))

    faces: dict[int, dict[str, Any]] = {
        face.timeline.face_id: {
            "rest": rest_frame(face),
            "lessons": len(applied.lessons.get(face.timeline.face_id, ())),
            "codes": {},
        }
        for face in state.faces
    }
    for row, change in state.followed.codes(Action.TEACH).items():
        codes = faces[state.followed.tracks.ids[row]]["codes"]
        codes[position(change.frames[0])] = change.to_json()["grades"]
    units = (code(unit) for unit in LEARNED_UNITS if unit in timeline.table.units)
    return {
        "revision": state.revision,
        "steps": [
            {
                "text": _text(step),
                "lapsed": next(
                    (f"Not applied: {lapsed[own]}" for own in step if own in lapsed), ""
                ),
                "frame": position(step[0].frames[0]) if step else 0,
            }
            for step in state.review.steps
        ],
        "video": video,
        "quickTimes": quick_times,
        "units": [{"name": name, "label": label_of(name)} for name in units],
        "faces": faces,
    }


def _text(step: Sequence[Change]) -> str:
    return str(step[0]) if len(step) == 1 else f"{len(step)} corrections from ELAN"


def _cell(figure: Estimate) -> str:
    return "-" if math.isnan(figure.low) else "{:z.2f} ({:z.2f} to {:z.2f})".format(*figure)
