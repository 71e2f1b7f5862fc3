"""Who is who in one recording."""

from dataclasses import dataclass, field
from typing import Final

from austream.tracking.finder import widths_apart
from austream.tracking.looks import SAME_PERSON, Album, Look
from austream.tracking.mesh import MeshFit

REMEMBERED: Final = 64  # people; the one unseen for longest is forgotten first
# A face that comes back at once, where it was lost, may look odd from turning or from a hand.
_BRIEF_SECONDS: Final = 1.5
_BRIEF_ALLOWANCE: Final = 0.2
_NEARBY_WIDTHS: Final = 1.0


@dataclass(eq=False)
class Person:
    album: Album
    fit: MeshFit
    last_seen: float
    last_checked: float
    cut_away: bool = False  # whether their last frame was followed by a cut
    face_id: int | None = None  # given once they are analysed
    # People seen in the same frame. They are certainly someone else.
    company: set["Person"] = field(default_factory=set)


class People:
    def __init__(self) -> None:
        self.known: list[Person] = []
        self._ids_given = 0

    def recognise(
        self, faces: list[tuple[MeshFit, Look]], now: float, busy: list[Person]
    ) -> list[Person | None]:
        """Match faces to the known people who are not `busy`, the closest pairs first."""
        pairs = []
        for index, (fit, look) in enumerate(faces):
            for person in self.known:
                distance = person.album.distance(look)
                brief = not person.cut_away and now - person.last_seen < _BRIEF_SECONDS
                nearby = widths_apart(fit.next_crop, person.fit.next_crop) < _NEARBY_WIDTHS
                if person not in busy and distance < SAME_PERSON + _BRIEF_ALLOWANCE * (
                    brief and nearby
                ):
                    pairs.append((distance, index, person))
        matches: list[Person | None] = [None] * len(faces)
        for _, index, person in sorted(pairs, key=lambda pair: pair[0]):
            if matches[index] is None and person not in matches:
                matches[index] = person
        return matches

    def meet(self, fit: MeshFit, look: Look, now: float) -> Person:
        if len(self.known) >= REMEMBERED:
            self.forget(min(self.known, key=lambda person: person.last_seen))
        self.known.append(Person(Album(look), fit, now, now))
        return self.known[-1]

    def forget(self, person: Person) -> None:
        self.known.remove(person)
        for other in self.known:
            other.company.discard(person)

    def give_id(self, person: Person) -> int:
        if person.face_id is None:
            person.face_id = self._ids_given
            self._ids_given += 1
        return person.face_id
