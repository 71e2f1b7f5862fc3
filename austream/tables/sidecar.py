"""NAME.json beside a CSV: how it was made, and whether the run completed."""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any, Final

from austream import __version__
from austream.errors import AustreamError, naming
from austream.io.files import check_output, replace_file, sha256
from austream.io.paths import photos_in
from austream.model import DEFAULT_MODEL
from austream.settings import AUTO, NONE, RUNNING, Settings

FORMAT: Final = "austream result"
FORMAT_VERSION: Final = 1
# Raised when the same model and settings would give other values. Results of two do not mix.
METHOD_VERSION: Final = 4
# How `settings.baseline` begins for a file, and for one that a person's recordings share.
GIVEN_BASELINE, SHARED_BASELINE = "sha256:", "person:"
PER_PERSON: Final = "per person"  # `settings.people` then has a baseline for each position
_MAX_BYTES: Final = 2**24
_PIECES, _PIECE_BYTES = 16, 2**14


def sidecar_path(csv: Path) -> Path:
    return csv.with_suffix(".json") if csv.suffix.lower() == ".csv" else Path(f"{csv}.json")


def checkpoints_path(csv: Path) -> Path | None:
    """Return the folder for a run's finished segments. Rows that go to a pipe leave nothing."""
    if str(csv) == "-" or (os.path.exists(csv) and not csv.is_file()):  # noqa: PTH110
        return None
    return csv.absolute().with_name(f".{csv.name}.segments")


def fingerprint(inputs: Sequence[Path]) -> str:
    """Identify files by name, size and time. Reading them whole would cost as much as analysing."""
    digest = hashlib.sha256()
    for given in inputs:
        for path in photos_in(given) if given.is_dir() else [given]:
            with naming(path, "read"):
                status = path.stat()
            digest.update(ascii((path.name, status.st_size, status.st_mtime_ns)).encode())
    return digest.hexdigest()


def content_digest(path: Path, salt: bytes = b"") -> str:
    """Identify a video under any name and time, by its size and by pieces from all along it."""
    with naming(path, "read"), path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        digest = hashlib.sha256(salt + str(size).encode())
        for piece in range(_PIECES):
            file.seek(piece * max(0, size - _PIECE_BYTES) // (_PIECES - 1))
            digest.update(file.read(_PIECE_BYTES))
    return digest.hexdigest()


def locate(video: Path, csv: Path) -> dict[str, str]:
    """Return what finds a result's video again, and tells it from any other."""
    found = {"content": content_digest(video)}
    folder = Path(os.path.realpath(csv.parent))
    source = Path(os.path.realpath(video.parent), video.name)
    with suppress(ValueError):  # They are on two drives.
        # A way that leads through the root would spell out the user's folders.
        if len(Path(os.path.commonpath([folder, source])).parts) > 1:
            found["path"] = Path(os.path.relpath(source, folder)).as_posix()
    return found


def describe(settings: Settings, photos: bool, live: bool = False) -> dict[str, Any]:
    """Return all that decides a result besides its input. Files count by content, not by name."""
    described = asdict(settings)
    del described["model"]
    model = settings.model_file or DEFAULT_MODEL
    if path := settings.baseline_file:
        described["baseline"] = GIVEN_BASELINE + _sha256(path.absolute(), fingerprint([path]))
    described["baseline"] = described["baseline"] or (NONE if photos else AUTO)
    if live and described["baseline"] == AUTO:
        described["baseline"] = RUNNING
    return {
        "model": {"name": model.name, "sha256": _sha256(model.absolute(), fingerprint([model]))},
        "method_version": METHOD_VERSION,
        "settings": described,
    }


@lru_cache
def _sha256(path: Path, fingerprint: str) -> str:
    """A batch asks for each of its recordings."""
    return sha256(path)


def baselines_by_place(record: dict[str, Any]) -> dict[str, str]:
    """Return the baselines of faces 0, 1 and so on, by their positions."""
    settings = record.get("settings", {})
    return settings.get("people") or {settings.get("face", ""): settings.get("baseline", "")}


def method_version(record: dict[str, Any]) -> int:
    return int(record.get("method_version", 1))


def write_sidecar(csv: Path, record: dict[str, Any]) -> None:
    stamp = {"format": FORMAT, "format_version": FORMAT_VERSION, "version": __version__}
    replace_file(sidecar_path(csv), json.dumps(stamp | record, indent=2).encode() + b"\n")


def read_sidecar(csv: Path) -> dict[str, Any] | None:
    """Return None where there is none of ours."""
    path = sidecar_path(csv)
    try:
        record = json.loads(path.read_bytes()) if path.stat().st_size <= _MAX_BYTES else None
    except (OSError, ValueError):
        return None
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        return None
    if record.get("format_version") != FORMAT_VERSION:
        raise AustreamError(f"{path}: was written by a later release; upgrade austream")
    return record


def check_result(csv: Path, inputs: Sequence[Path], overwrite: bool) -> None:
    """Refuse to replace anything but our own unfinished result for the same files.

    A camera run has no `inputs`, and so is never replaced unasked.
    """
    record = read_sidecar(csv)
    unfinished = bool(
        record and inputs and not record.get("completed") and same_input(record, inputs)
    )
    check_output(csv, overwrite or unfinished, inputs)
    if csv.is_file() or not csv.exists():
        check_output(sidecar_path(csv), overwrite or record is not None, inputs)


def same_input(record: dict[str, Any], inputs: Sequence[Path]) -> bool:
    return bool(record.get("input", {}).get("fingerprint") == fingerprint(inputs))


def untrusted_notice(name: object, record: dict[str, Any]) -> str | None:
    """Return what to tell the user, if most of a result's rows are not to be trusted."""
    if not (untrusted := record.get("untrusted")):
        return None
    return (
        f"{name}: {untrusted['share']:.0%} of the rows with a face are untrusted, mostly because "
        f"{untrusted['cause']}. Summaries leave such rows out."
    )
