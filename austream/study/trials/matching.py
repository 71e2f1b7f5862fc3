"""Which result a file name in someone's table means."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Final, NamedTuple

from austream.errors import AustreamError
from austream.io.spelling import spelling_key
from austream.io.spreadsheets import open_sheet
from austream.study.results import Result
from austream.tables.names import OF_A_VIDEOS_RESULT

_EXTENSION: Final = re.compile(r"\.(?=\d*[a-z])[a-z0-9]{2,4}$", re.IGNORECASE)


class _Name(NamedTuple):
    stem: str
    extension: str
    folders: tuple[str, ...]  # the innermost first

    @classmethod
    def of(cls, path: str) -> "_Name":
        *folders, name = PurePosixPath(spelling_key(path).replace("\\", "/")).parts or ("",)
        name = name.removesuffix(".csv")
        stem = stem_of(name)
        return cls(stem, name.removeprefix(stem), tuple(reversed(folders)))

    def shared_folders(self, other: "_Name") -> int:
        pairs = list(zip(self.folders, other.folders, strict=False))
        return next((n for n, (one, two) in enumerate(pairs) if one != two), len(pairs))

    def agrees(self, other: "_Name") -> bool:
        """A path may be given with more or fewer of its folders."""
        return self.shared_folders(other) == min(len(self.folders), len(other.folders))


def stem_of(name: str) -> str:
    """Return a name without a video's extension. That of `take.01` is part of its name."""
    return _EXTENSION.sub("", name)


class Matcher:
    """A name may lack its folders or its extension, for as long as only one recording fits it."""

    def __init__(self, results: Sequence[Result]) -> None:
        self._results = _recordings(results)
        self._by_stem: dict[str, list[tuple[_Name, str]]] = defaultdict(list)
        for recording in self._results:
            name = _Name.of(recording)
            self._by_stem[name.stem].append((name, recording))
            if name.extension:  # OpenFace drops the extension, so `a.run1` may be `a.run1.mp4`.
                whole = name._replace(stem=name.stem + name.extension, extension="")
                self._by_stem[whole.stem].append((whole, recording))
        self._found: dict[str, str] = {}
        self._first_named: dict[str, str] = {}

    def find(self, text: str) -> Result | None:
        """Return None for a recording of the study that was not asked for. Raises ValueError."""
        if text not in self._found:
            recording = self._best(text)
            earlier = self._first_named.setdefault(recording, text)
            if not _Name.of(earlier).agrees(_Name.of(text)):
                raise ValueError(f"{earlier} and {text} cannot both be the result {recording}")
            self._found[text] = recording
        return self._results[self._found[text]]

    def _best(self, text: str) -> str:
        wanted = _Name.of(text)
        fits = {
            recording: (wanted.shared_folders(name), wanted.extension == name.extension)
            for name, recording in self._by_stem.get(wanted.stem, [])
            if wanted.agrees(name)
            and (wanted.extension == name.extension or not (wanted.extension and name.extension))
        }
        if not fits:
            raise ValueError(f"{text} names no recording among the results")
        best = [recording for recording, fit in fits.items() if fit == max(fits.values())]
        if len(best) > 1:
            raise ValueError(f"{text} could be {best[0]} or {best[1]}; give its path")
        return best[0]


def _recordings(results: Sequence[Result]) -> dict[str, Result | None]:
    """Return the results by name, and None for the rest of their study, withdrawn or not.

    One table of events thus serves for any part of a study.
    """
    studies = {result.study.folder: result.study for result in results if result.study}
    if len(studies) == 1 and all(result.study for result in results):
        [study] = studies.values()
        by_entry = {id(result.entry): result for result in results}
        return {key.removesuffix(".csv"): by_entry.get(id(e)) for key, e in study.entries.items()}
    # Without an index, the study is whatever lies beside the results.
    folders = {result.csv.parent: PurePosixPath(result.name).parent for result in results}
    own = {result.csv for result in results}
    beside = {
        str(place / csv.stem): None
        for folder, place in folders.items()
        for csv in sorted(folder.glob("*.csv"))
        if csv not in own and _has_frames(csv)
    }
    return {**beside, **{result.name: result for result in results}}


def _has_frames(csv: Path) -> bool:
    with suppress(AustreamError), open_sheet(csv, OF_A_VIDEOS_RESULT):
        return True
    return False
