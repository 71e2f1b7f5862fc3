"""What a batch has to do: its recordings, where each result goes, and which are done already."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from austream.errors import AustreamError, UsageError
from austream.io.paths import is_photo, mirrored_roots
from austream.io.spelling import Speller
from austream.io.text import counted, say
from austream.settings import FACE_POSITIONS, MAX_FACES, NONE, FacePosition, Settings
from austream.study.batch.finding import find_sources
from austream.study.manifest import Listing, read_manifest, session_of
from austream.study.withdrawal import PHOTOS_NAME
from austream.tables.sidecar import (
    PER_PERSON,
    SHARED_BASELINE,
    baselines_by_place,
    content_digest,
    describe,
    fingerprint,
    method_version,
    read_sidecar,
    same_input,
    sidecar_path,
)


class Person(NamedTuple):
    """One line of the manifest."""

    listing: Listing
    place: FacePosition
    # Stands for the recordings that their baseline is to be built from.
    shared_baseline: str | None = None


@dataclass(frozen=True, eq=False)
class Task:
    source: Path  # a video, or a folder of photos; absolute, since workers start elsewhere
    study: Path  # the folder that the results mirror
    name: str  # of its CSV within the results
    settings: Settings
    people: tuple[Person, ...] = ()  # in the order of their face ids

    @property
    def photos(self) -> bool:
        return (self.source.is_dir() or is_photo(self.source)) and not self.settings.fps

    @property
    def exists(self) -> bool:
        return os.path.exists(self.source)  # noqa: PTH110  Path's raises in a closed folder.

    @property
    def recording(self) -> str:
        return self.name.removesuffix(".csv")

    @property
    def shared_baselines(self) -> list[tuple[str, str]]:
        """The people and sessions whose baselines it helps to build."""
        return [session_of(p.listing.cells) for p in self.people if p.shared_baseline]

    def settings_of(self, person: Person) -> Settings:
        return replace(self.settings, face=person.place, baseline=person.listing.baseline)

    @property
    def settings_for_everyone(self) -> Settings:
        """Of a recording with people: for tracking, and for the faces that no line claims."""
        settings, first = self.settings, self.people[0]
        if all(person.listing.baseline == NONE for person in self.people):
            settings = replace(settings, baseline=NONE)
        if self.photos:
            return replace(settings, face=first.place)
        # Who is on the left shows only once everyone has been seen.
        placed = first.listing.face or first.place != Settings().face
        return replace(settings, faces=MAX_FACES) if placed else settings

    def method(self) -> dict[str, Any]:
        if len(self.people) == 1:
            return self._method_of(self.people[0])
        described = describe(self.settings, self.photos)
        if self.people:
            baselines = {p.place: self._method_of(p)["settings"]["baseline"] for p in self.people}
            described["settings"] |= {"baseline": PER_PERSON, "people": baselines}
        return described

    def _method_of(self, person: Person) -> dict[str, Any]:
        described = describe(self.settings_of(person), self.photos)
        if person.shared_baseline:
            described["settings"]["baseline"] = person.shared_baseline
        return described


class Plan(NamedTuple):
    tasks: list[Task]
    inputs: list[Path]  # absolute, like the manifest
    manifest: Path | None
    left_out: list[str]  # files that are no recordings, by their names within the study


def make_plan(inputs: Sequence[Path], manifest: Path | None, settings: Settings) -> Plan:
    as_on_disk = Speller().as_on_disk  # Links stay as they are: results mirror them.
    for path in inputs:
        if not as_on_disk(path).exists():
            raise AustreamError(f"{path}: no such file or folder")
    if manifest and settings.baseline:
        raise UsageError(
            "--manifest sets the baselines; name any of your own in its column `baseline`"
        )
    given = list(map(as_on_disk, inputs))
    study = given[0] if len(given) == 1 and given[0].is_dir() else None
    listings = read_manifest(manifest, study) if manifest else {}
    settings = replace(
        settings,
        model=settings.model_file and settings.model_file.absolute(),
        baseline=settings.baseline_file.absolute() if settings.baseline_file else settings.baseline,
    )
    named = [manifest, *settings.files, *(x.baseline for own in listings.values() for x in own)]
    used = [path for path in named if isinstance(path, Path)]
    found = find_sources(given, listings, used)
    sources = [*listings, *found.sources]
    if not sources:
        raise AustreamError(f"{', '.join(map(str, inputs))}: holds no videos or photos")

    manifest = manifest and as_on_disk(manifest)
    anchors = given or [path.parent for path in filter(None, [manifest])]
    folders = {path: path if path.is_dir() else path.parent for path in (*anchors, *sources)}
    folders |= {path: path.parent for path in found.left_out}
    roots = mirrored_roots(dict.fromkeys(folders.values()))

    def name_of(path: Path) -> str:
        root, drive = roots[folders[path]]
        own = path / PHOTOS_NAME if path == folders[path] else path
        return drive + own.relative_to(root).as_posix()

    tasks = [
        _with_people(
            Task(source, roots[folders[source]][0], f"{name_of(source)}.csv", settings),
            listings.get(source, []),
        )
        for source in sources
    ]
    return Plan(_share_baselines(tasks), given, manifest, list(map(name_of, found.left_out)))


def still_to_do(tasks: Sequence[Task], results: Path) -> list[Task]:
    """Raise before any work is done, if that work would replace a result that differs."""
    pending, clashes = [], []
    for task in tasks:
        csv = results / task.name
        record = read_sidecar(csv)
        if record is None and (csv.exists() or sidecar_path(csv).exists()):
            clashes.append(f"{csv}: is not austream's, or has lost its JSON")
        elif not (record and csv.exists() and task.exists) or (
            not record.get("completed") and record["input"].get("fingerprint")
        ):
            pending.append(task)
        else:
            try:
                if differences := _differences(task, record):
                    clashes.append(f"{csv}: was made with another {', '.join(differences)}")
            except AustreamError:  # What cannot be read fails in its own turn.
                pending.append(task)
    if clashes:
        for clash in clashes:
            say(clash)
        raise AustreamError(
            f"{results}: holds {counted(len(clashes), 'result')} that this run would change; "
            "delete those to have them redone, choose another folder, or pass --overwrite"
        )
    return pending


def _differences(task: Task, record: dict[str, Any]) -> list[str]:
    wanted = task.method()
    before, now = record["settings"], wanted["settings"]
    differences = [f"--{n}" for n, value in now.items() if n != "people" and before.get(n) != value]
    old, new = baselines_by_place(record), baselines_by_place(wanted)
    if ("people" in before or "people" in now) and list(old) != list(new):
        differences.append("set of people")
    elif changed := {old[p] + new[p] for p in old.keys() & new.keys() if old[p] != new[p]}:
        shared = all(both.count(SHARED_BASELINE) == 2 for both in changed)
        differences = [name for name in differences if name != "--baseline"]
        differences.append("set of recordings for a person's baseline" if shared else "--baseline")
    if record["model"]["sha256"] != wanted["model"]["sha256"]:
        differences.append("model")
    if method_version(record) != method_version(wanted):
        differences.append("release of austream")
    if not same_input(record, [task.source]):
        differences.append("version of the input")
    return differences


def _with_people(task: Task, lines: Sequence[Listing]) -> Task:
    settings = task.settings
    if not (task.source.is_dir() or is_photo(task.source)):
        settings = replace(settings, fps=None)
    if len(lines) > 1 and task.photos:
        raise AustreamError(
            f"{task.source}: is listed for several people, who cannot be followed from photo to "
            "photo; for a sequence, pass --fps"
        )
    people = [Person(line, line.face or settings.face) for line in lines]
    people.sort(key=lambda person: FACE_POSITIONS.index(person.place))
    settings = replace(settings, faces=max(settings.faces, len(people)))
    return replace(task, settings=settings, people=tuple(people))


def _share_baselines(tasks: list[Task]) -> list[Task]:
    """Recordings count by content, so a new name for one, or for the person, changes no other."""
    sessions = defaultdict(list)
    for task in tasks:
        sharers = [person for person in task.people if not person.listing.baseline]
        if sharers and task.exists:
            with suppress(AustreamError):  # It fails in its own turn.
                source = task.source
                digest = content_digest(source) if source.is_file() else fingerprint([source])
                for listing, place, _ in sharers:
                    sessions[session_of(listing.cells)].append((digest, place))
    digests = {
        key: SHARED_BASELINE + hashlib.sha256(ascii(sorted(own)).encode()).hexdigest()
        for key, own in sessions.items()
    }

    def sharing(person: Person) -> Person:
        return person._replace(shared_baseline=digests.get(session_of(person.listing.cells)))

    return [replace(task, people=tuple(map(sharing, task.people))) for task in tasks]
