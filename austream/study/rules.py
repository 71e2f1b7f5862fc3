"""How saved results are turned into measures and episodes. Light to import, for --help."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Final

from austream.errors import Argument, AustreamError, UsageError, naming
from austream.facs.combinations import PROTOTYPES, Combination, parse_combination
from austream.facs.units import code
from austream.io.spreadsheets import column_key
from austream.settings import RELIABLE
from austream.tables.names import PAIN

HEAD_SPEED: Final = "head_speed"
NOD: Final = "nod"
SHAKE: Final = "shake"
GAZE_AWAY: Final = "gaze_away"
SPEAKING: Final = "speaking"
BEHAVIOURS: Final = (HEAD_SPEED, NOD, SHAKE, GAZE_AWAY, SPEAKING)

_UNIT: Final = re.compile(r"(?:au\s*)?(\d{1,3})", re.IGNORECASE)
_MOST_COMBINATIONS: Final = 200
_MOST_CHARACTERS: Final = 2**16


@dataclass(frozen=True, kw_only=True)
class Rules:
    """What is measured in saved results.

    Attributes
    ----------
    min_confidence
        Frames below this count as missing. The default is 0.5.
    measure
        Take only these measures for trials and figures, such as AU12, nod or "6+12".
    combinations
        A text file of named measures, with lines such as `Duchenne smile = 6 + 12`.
    prototypes
        Add the published prototypes of the basic emotions and of pain.
    pain
        Add the pain score PSPI as a measure.
    behaviour
        Add head speed, nods, shakes, gaze away and speaking.
    without_speech
        Count the frames in which a person speaks as missing.
    min_episode
        Drop episodes shorter than this many seconds. The default is 0.1.
    bridge
        Join episodes that are at most this many seconds apart. The default is 0.1.
    """

    min_confidence: float = RELIABLE
    measure: tuple[str, ...] = ()
    combinations: Path | str | None = None
    prototypes: bool = False
    pain: bool = False
    behaviour: bool = False
    without_speech: bool = False
    min_episode: float = 0.1
    bridge: float = 0.1

    def __post_init__(self) -> None:
        object.__setattr__(self, "measure", as_tuple(self.measure))
        if not 0 <= self.min_confidence <= 1:
            raise UsageError(
                Argument("min_confidence"), f" must be from 0 to 1, not {self.min_confidence:g}"
            )
        check_seconds(self, "min_episode", "bridge")

    @cached_property
    def own_combinations(self) -> dict[str, Combination]:
        """Those of the file, and those that are spelled out in `measure`."""
        found = _read_combinations(Path(self.combinations)) if self.combinations else {}
        for text in filter(_is_formula, self.measure):
            try:
                _define(found, parse_combination(text))
            except ValueError as error:
                raise UsageError(Argument("measure"), f" {text}: {error}") from None
        return found

    @cached_property
    def known_combinations(self) -> dict[str, Combination]:
        own = set(map(column_key, self.own_combinations))
        published = (prototype.combination for prototype in PROTOTYPES)
        return self.own_combinations | {
            c.name: c for c in published if column_key(c.name) not in own
        }

    @cached_property
    def chosen(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(self.spelled, self.measure)))

    @cached_property
    def added(self) -> tuple[str, ...]:
        """The measures that are wanted beside the AUs, if a result has what they need."""
        names = [
            *(self.known_combinations if self.prototypes else self.own_combinations),
            *(PAIN,) * self.pain,
            *BEHAVIOURS * self.behaviour,
            *(SPEAKING,) * self.without_speech,
            *(name for name in self.chosen if unit_named(name) is None),
        ]
        return tuple(dict.fromkeys(names))

    @property
    def required(self) -> tuple[str, ...]:
        """Those that were asked for by name. Of a set, whatever a result lacks is only skipped."""
        return (*self.chosen, *self.own_combinations, *(SPEAKING,) * self.without_speech)

    def spelled(self, text: str) -> str:
        """Return a measure's name as the tables have it, however it was typed."""
        if (unit := unit_named(text)) is not None:
            return code(unit)
        names = [*self.known_combinations, PAIN, *BEHAVIOURS]
        wanted = text
        if text in self.measure and _is_formula(text):
            wanted = parse_combination(text).name
        for name in names:
            if column_key(name) == column_key(wanted):
                return name
        raise UsageError(f"there is no measure {text!r}; there are the AUs, {', '.join(names)}")


def unit_named(text: str) -> int | None:
    match = _UNIT.fullmatch(text.strip())
    return int(match[1]) if match else None


def as_tuple(names: str | Sequence[str]) -> tuple[str, ...]:
    """A lone name must not be taken for a sequence of letters."""
    return (names,) if isinstance(names, str) else tuple(map(str, names))


def check_seconds(options: object, *fields: str) -> None:
    for field in fields:
        seconds = getattr(options, field)
        if seconds is not None and not 0 <= seconds < math.inf:
            raise UsageError(Argument(field), f" must be 0 or more seconds, not {seconds:g}")


def _is_formula(text: str) -> bool:
    return "=" in text or "+" in text


def _define(found: dict[str, Combination], combination: Combination) -> None:
    name = combination.name
    if unit_named(name) is not None or column_key(name) in map(
        column_key, (*found, PAIN, *BEHAVIOURS)
    ):
        raise ValueError(f"the name {name} is taken")
    if len(found) == _MOST_COMBINATIONS:
        raise ValueError(f"at most {_MOST_COMBINATIONS} combinations can be defined")
    found[name] = combination


def _read_combinations(path: Path) -> dict[str, Combination]:
    try:
        with naming(path, "read"), path.open(encoding="utf-8-sig") as file:
            text = file.read(_MOST_CHARACTERS + 1)
    except UnicodeDecodeError as error:
        raise AustreamError(f"{path}: is not UTF-8 text; save it as UTF-8") from error
    if len(text) > _MOST_CHARACTERS:
        raise AustreamError(f"{path}: is too long for a list of combinations")
    found: dict[str, Combination] = {}
    for number, line in enumerate(text.splitlines(), 1):
        if definition := line.partition("#")[0].strip():
            try:
                if "=" not in definition:
                    raise ValueError("expected a line such as: Duchenne smile = 6 + 12")
                _define(found, parse_combination(definition))
            except ValueError as error:
                raise AustreamError(f"{path}, line {number}: {error}") from None
    if not found:
        raise AustreamError(f"{path}: defines no combination")
    return found


DEFAULT_RULES: Final = Rules()
