"""What a recipe makes: recordings to render, portraits at rest, and cases for the network."""

from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import numpy as np

from austream.errors import AustreamError
from austream.facs.units import LEARNED_UNITS, Part
from austream.sources.frame import Frame
from offline.data.footage import Footage, Stills
from offline.data.samples import SIDED_COLUMNS, Database, Labels, Recording, Relations, RenderTruth
from offline.synthetic import source_hash
from offline.synthetic.cooccurrence import maximum_entropy, read_cooccurrence
from offline.synthetic.everyday_photos import photo_database
from offline.synthetic.recipe import Recipe
from offline.synthetic.sessions import Session, gaze_angles

_DRAWS_PER_CASE: Final = 5  # from each table's distribution, so that chance adds no links
_ASSET_DEPTH: Final = 3
_RENDERER: Final = (
    *("accessories", "expressions", "muscles", "person", "portraits", "raster"),
    *("renderer", "rig", "scene", "sessions", "shapes", "skin"),
)


@dataclass(frozen=True)
class Rendered(Footage):
    first_is_neutral = True
    session: Session

    def frames(self) -> Generator[Frame]:
        for number, picture in enumerate(self.session.pictures(), 1):
            yield Frame(picture, number, 0.0, str(self.session.portrait))

    def files(self) -> list[Path]:
        return [self.session.portrait]

    def identity(self) -> str:
        session = self.session
        return f"{super().identity()} {session.seed} {session.occluded} {source_hash(*_RENDERER)}"


def recipe_databases(recipe: Recipe, assets: Path) -> list[Database]:
    """Return the renders, and then the real photos if the recipe has any."""
    kit = find_asset(assets, f"{recipe.kit}*")
    people = []
    for portraits in recipe.portraits:
        folder = find_asset(assets, portraits.folder)
        for person in portraits.people:
            photos = [
                folder / name.format(person) for name in (portraits.frontal, *portraits.turned)
            ]
            if missing := [photo for photo in photos if not photo.is_file()]:
                raise AustreamError(f"{missing[0]}: is missing, and {recipe.path} needs it")
            people.append((f"{portraits.folder}-{person}", photos))

    renders, real = [], []
    for number, (subject, (frontal, *turned)) in enumerate(people):
        for n in range(-recipe.occluded_sessions, recipe.sessions):
            seed = recipe.seed, number, abs(n), int(n < 0)
            renders.append(
                _recording(subject, Session(kit, frontal, seed, recipe.expressions, occluded=n < 0))
            )
        real.append(_at_rest(subject, Stills((frontal,)), recipe))
        if turned:
            real.append(_at_rest(subject, Stills(tuple(turned), baseline=frontal), recipe))
    credits = [portraits.credit for portraits in recipe.portraits]
    rendered = Database(
        "renders",
        f"Renders of {recipe.path.name}",
        renders + real,
        credits,
        _relations(recipe, renders),
        weight=1 - (recipe.photos.weight if recipe.photos else 0),
    )
    if not recipe.photos:
        return [rendered]
    labels, folder = (
        recipe.path.parent / recipe.photos.labels,
        find_asset(assets, recipe.photos.folder),
    )
    frontals = {photos[0] for _, photos in people}
    return [rendered, photo_database(recipe.photos, labels, folder, frontals, recipe.seed)]


def find_asset(assets: Path, pattern: str) -> Path:
    for depth in range(_ASSET_DEPTH):
        if found := sorted(assets.glob("*/" * depth + pattern)):
            return found[0]
    raise AustreamError(
        f"{assets}: holds no {pattern.rstrip('*')}; docs/default-model.md says where to get it"
    )


def _recording(subject: str, session: Session) -> Recording:
    shots = session.shots()
    right, left = np.array([shot.expression.intensity for shot in shots]).transpose(1, 0, 2)
    hidden = np.array([[part in shot.hidden for part in Part] for shot in shots])
    labels, clear = Labels.uncoded(len(shots)), hidden.sum(1) == 0
    for unit, intensities in zip(LEARNED_UNITS, ((left + right) / 2).T, strict=True):
        labels.set(clear, unit, intensities[clear])
    gaze = np.array([gaze_angles(shot.scene.view, level=True) for shot in shots])
    truth = RenderTruth((left - right)[:, SIDED_COLUMNS] / 2, gaze)
    name, frames = f"{subject} render {session.seed}", np.arange(1, len(shots) + 1)
    return Recording(
        subject, name, Rendered(session), frames, labels, name, truth=truth, hidden=hidden
    )


def _at_rest(subject: str, photos: Stills, recipe: Recipe) -> Recording:
    labels = Labels.of([dict.fromkeys(LEARNED_UNITS, 0.0)] * len(photos.paths))
    frames = np.arange(1, len(photos.paths) + 1)
    return Recording(
        subject,
        photos.paths[0].name,
        photos,
        frames,
        labels,
        str(recipe.path),
        weight=recipe.photo_weight,
    )


def _relations(recipe: Recipe, renders: list[Recording]) -> Relations:
    """The tables describe expressive frames of some AUs. The renders add rest, and AUs alone."""
    random = np.random.default_rng(recipe.seed)
    own = np.concatenate([recording.labels.presence for recording in renders])
    own = own[(own >= 0).all(1)]
    cases = [Relations(own, np.full(len(own), recipe.rendered_cases / len(own)))]
    for name in recipe.tables:
        table = read_cooccurrence(recipe.path.parent / name)
        states, probabilities = maximum_entropy(table.joint)
        draws = random.multinomial(_DRAWS_PER_CASE * recipe.cases_per_table, probabilities)
        presence = Labels.uncoded(int((draws > 0).sum())).presence
        presence[:, [LEARNED_UNITS.index(unit) for unit in table.units]] = states[draws > 0]
        cases.append(Relations(presence, draws[draws > 0] / _DRAWS_PER_CASE))
    return Relations(*map(np.concatenate, zip(*cases, strict=True)))
