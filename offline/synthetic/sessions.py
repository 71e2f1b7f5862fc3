"""A rendered sitting: one person in one room, first at rest and then making expressions."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final, NamedTuple

import numpy as np

from austream.arrays import Image
from austream.units import SIDED_UNITS
from offline.synthetic.accessories import random_fringe, random_glasses
from offline.synthetic.expressions import Efforts, random_efforts
from offline.synthetic.muscles import Expression, express, random_distractions
from offline.synthetic.person import random_person
from offline.synthetic.portraits import fit_head
from offline.synthetic.renderer import Scene, render
from offline.synthetic.rig import Rig, load_rig
from offline.synthetic.scene import View, random_camera, random_light, random_view, shifted

_ONE_SIDED_CHANCE: Final = 0.12
_GLASSES_CHANCE: Final = 0.15
_FRINGE_CHANCE: Final = 0.1
# Baselines are rarely perfect: the light or the glasses change, or the face was not quite at rest.
_RELIT_CHANCE: Final = 0.2
_GLASSES_CHANGE_CHANCE: Final = 0.06
_UNRESTED_CHANCE: Final = 0.25
_UNRESTED_EFFORT: Final = 0.15


class Shot(NamedTuple):
    expression: Expression
    scene: Scene


@dataclass(frozen=True)
class Sitting:
    """Everything about it follows from these fields, so it can be rendered in any process."""

    kit: Path
    portrait: Path
    seed: tuple[int, ...]
    expressions: int

    def shots(self) -> list[Shot]:
        """Return the baseline's shot, then one for each expression."""
        rig, random = load_rig(self.kit), np.random.default_rng([*self.seed, 0])
        glasses = random_glasses(random)
        fringe = [random_fringe(random)] if random.random() < _FRINGE_CHANCE else []
        wears_glasses = random.random() < _GLASSES_CHANCE
        room = Scene(
            random_view(random),
            random_light(random),
            random_camera(random),
            fringe + [glasses] * wears_glasses,
            backdrop=int(random.integers(2**31)),
        )
        leftover = _UNRESTED_EFFORT * (random.random() < _UNRESTED_CHANCE)
        traces = {u: leftover * e for u, e in random_efforts(random).items() if u < 25}
        view = shifted(room.view, random, restlessness=0.3)
        shots = [
            Shot(express(rig, traces, random, gaze_down=view.gaze_down), replace(room, view=view))
        ]
        for _ in range(self.expressions):
            scene = replace(room, view=shifted(room.view, random, restlessness=1))
            if random.random() < _RELIT_CHANCE:
                scene = replace(scene, light=random_light(random))
            if random.random() < _GLASSES_CHANGE_CHANCE:
                scene = replace(scene, accessories=fringe + [glasses] * (not wears_glasses))
            shots.append(Shot(_random_expression(rig, scene.view, random), scene))
        return shots

    def pictures(self) -> Iterator[Image]:
        rig, random = load_rig(self.kit), np.random.default_rng([*self.seed, 1])
        person = random_person(rig, fit_head(rig, self.portrait), random)
        for expression, scene in self.shots():
            yield render(person, expression, scene, random)


def gaze_angles(view: View) -> tuple[float, float]:
    """Return where the eyes look, right and down from the camera, in radians."""
    right, up = math.sin(view.gaze_right), -math.sin(view.gaze_down)
    x, y, z = view.rotation @ (right, up, math.sqrt(1 - right**2 - up**2))
    return math.atan2(x, z), math.atan2(-y, z)


def _random_expression(rig: Rig, view: View, random: np.random.Generator) -> Expression:
    efforts = random_efforts(random)
    leftward: Efforts = {}
    for unit in efforts:
        if unit in SIDED_UNITS:
            one_sided = random.random() < _ONE_SIDED_CHANCE
            lean = (
                random.choice([-1, 1]) * random.uniform(0.4, 1.3)
                if one_sided
                else random.normal(0, 0.08)
            )
            leftward[unit] = float(np.clip(lean, -1, 1))
    distractions = random_distractions(random) if efforts else {}
    return express(rig, efforts, random, leftward, view.gaze_down, distractions)
