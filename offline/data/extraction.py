"""Features of labelled frames, extracted on all cores and cached on disk."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Final
from zipfile import BadZipFile, is_zipfile

import numpy as np

from austream import __version__
from austream.arrays import Bools, Floats
from austream.errors import AustreamError, naming
from austream.features.extractor import ASYMMETRIC, SYMMETRIC
from austream.features.settings import FeatureSettings
from austream.io.files import replacing, sha256
from austream.io.progress import Progress
from austream.model import DEFAULT_MODEL
from austream.model.file import load_model
from austream.runtime.cores import core_count
from austream.runtime.workers import process_pool
from austream.tables.sidecar import METHOD_VERSION
from offline.data.frame_features import needs_model, watch
from offline.data.samples import Recording

HEAD_INPUTS: Final = ("absolute", "relative")


@dataclass(frozen=True, eq=False)
class Extracted:
    """A recording's cached features. They are read when asked for, and not kept."""

    recording: Recording
    path: Path

    def array(self, name: str) -> Floats:
        with naming(self.path, "read"), np.load(self.path) as arrays:
            try:
                return arrays[name]
            except BadZipFile as error:
                raise AustreamError(f"{self.path}: is damaged; delete it and run again") from error

    @cached_property
    def found(self) -> Bools:
        return self.array("found").astype(bool)

    @cached_property
    def settled(self) -> Floats:
        return self.array("settled")


class FeatureCache:
    def __init__(self, folder: Path, model: Path | None = None) -> None:
        """Features are those that `model` takes, or else today's."""
        self.folder, self._model = folder, model
        self.settings = load_model(model).features if model else FeatureSettings()

    def extract(
        self, recordings: Sequence[Recording], jobs: int | None, quiet: bool
    ) -> list[Extracted]:
        with naming(self.folder, "write"):
            if not self.folder.is_dir():
                self.folder.mkdir(mode=0o700, parents=True)
                (self.folder / ".gitignore").write_text("*\n")
        entries = [self.entry(recording) for recording in recordings]
        pending = list({e.path: e for e in entries if not _is_whole(e.path)}.values())
        cores = jobs or core_count()
        workers = min(cores, len(pending))
        total = sum(len(entry.recording.frames) for entry in pending)
        with Progress("Extracting", total, "frames", quiet) as progress:
            if workers <= 1:
                for entry in pending:
                    progress.advance(self.fill(entry, cores))
                return entries
            with process_pool(workers) as pool:
                futures = [pool.submit(self.fill, entry, cores // workers) for entry in pending]
                try:
                    for future in as_completed(futures):
                        progress.advance(future.result())
                except BrokenProcessPool as error:
                    raise AustreamError(
                        "a worker died; run again, with fewer --jobs if memory is short"
                    ) from error
        return entries

    def entry(self, recording: Recording) -> Extracted:
        footage = recording.footage
        model = self._model_hash if needs_model(footage) else ""
        method = f"{__version__} {METHOD_VERSION} {self.settings} {model}"
        key = f"{method} {footage.identity()}".encode()
        digest = hashlib.sha256(key + recording.frames.astype(np.int64).tobytes()).hexdigest()
        return Extracted(recording, self.folder / f"{digest[:32]}.npz")

    def fill(self, entry: Extracted, cores: int) -> int:
        recording = entry.recording
        count = len(recording.frames)
        row_of = {n: row for row, n in enumerate(recording.frames.tolist())}
        # Half precision is finer than the landmarks' own noise.
        sides = 1 if recording.hidden is None else 2
        absolute, relative = np.zeros((2, sides, count, self.settings.size), np.float16)
        found, settled = np.zeros(count, bool), np.zeros(count, np.float32)
        for number, seen in watch(
            recording.footage, set(row_of), self.settings, self._model, cores
        ):
            row = row_of.pop(number, None)
            if row is not None and seen:
                absolute[:, row] = seen.features[:sides]
                relative[:, row] = (seen.features - seen.baseline)[:sides]
                found[row], settled[row] = True, seen.settled
        if row_of:
            raise AustreamError(
                f"{recording.label_source}: labels frame {min(row_of)}, "
                f"but {recording.footage.files()[0]} has no such frame"
            )
        arrays = {
            "found": found,
            "settled": settled,
            "absolute": absolute[SYMMETRIC],
            "relative": relative[SYMMETRIC],
        }
        if recording.hidden is not None:
            arrays |= {
                "absolute_asymmetric": absolute[ASYMMETRIC],
                "relative_asymmetric": relative[ASYMMETRIC],
            }
        with replacing(entry.path) as draft:
            np.savez(draft, allow_pickle=False, **arrays)
        return count

    @cached_property
    def _model_hash(self) -> str:
        return sha256(self._model or DEFAULT_MODEL)


def _is_whole(path: Path) -> bool:
    return path.exists() and is_zipfile(path)
