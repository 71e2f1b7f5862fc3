"""Glasses, fringes and hands: strokes that turn with the head and ignore its expression."""

from typing import NamedTuple

import numpy as np

from austream.arrays import Floats


class Strokes(NamedTuple):
    paths: list[Floats]  # each (points, 3), in cm from the point between the eyes
    colour: tuple[float, ...]  # RGB
    width: float  # cm


def random_glasses(random: np.random.Generator) -> Strokes:
    turn = np.linspace(0, 2 * np.pi, 32)
    circle = np.column_stack([np.cos(turn), np.sin(turn)])
    squared = np.sign(circle) * np.abs(circle) ** random.uniform(0.45, 1)
    height, drop = random.uniform(1.3, 2.4), random.uniform(0, 0.8)
    rim = np.column_stack([squared * (2.5, height) + (3.3, -drop), np.full(len(turn), 2.1)])
    arm = np.array([(5.8, 0.3, 2.0), (7.2, 0.3, -2.0)])
    bridge = np.array([(-0.9, 0.2, 2.2), (0, 0.5, 2.3), (0.9, 0.2, 2.2)])
    shade = random.uniform(10, 70) if random.random() < 0.7 else random.uniform(120, 220)
    paths = [rim, arm, rim * (-1, 1, 1), arm * (-1, 1, 1), bridge]
    return Strokes(paths, (shade,) * 3, random.uniform(0.06, 0.4))


def random_fringe(random: np.random.Generator) -> Strokes:
    lowest, sweep = random.uniform(2.2, 5), random.normal(0, 1.2)
    along = np.linspace(0, 1, 6)
    paths = []
    for start in random.uniform(-6, 6, random.integers(20, 250)):
        across = start + (sweep + random.normal(0, 0.5)) * along**2
        up = 8 + (lowest + random.exponential(0.7) - 8) * along
        paths.append(np.column_stack([across, up, 2 - 0.09 * across**2 - 0.02 * up**2]))
    shade = random.uniform(15, 130)
    return Strokes(paths, (shade, 0.8 * shade, 0.6 * shade), 0.07)


def random_cover(random: np.random.Generator, height: float) -> list[Strokes]:
    """Return a hand, or a plain object, in front of the face at this height."""
    angle = random.normal(0, 0.6)
    along = np.array([np.cos(angle), np.sin(angle), 0])
    across = np.array([-along[1], along[0], 0])
    centre = np.array([random.normal(0, 1.2), height + random.normal(0, 0.6), 4.5])
    if random.random() < 0.3:
        bar = centre + np.outer((-4, 4), along)
        return [
            Strokes(
                [bar],
                tuple(random.uniform(20, 235) * random.uniform(0.8, 1, 3)),
                random.uniform(4, 7),
            )
        ]
    side, spacing = random.choice([-1, 1]), random.uniform(1.4, 1.9)
    fingers = [
        centre + spacing * offset * across + side * np.outer((-random.uniform(3, 5.5), 14), along)
        for offset in (-1.5, -0.5, 0.5, 1.5)
    ]
    palm = centre + side * np.outer((random.uniform(2, 7), 14), along)
    skin = random.uniform(70, 235) * np.array(
        [1, random.uniform(0.68, 0.82), random.uniform(0.55, 0.7)]
    )
    shaded = [(1.9, random.uniform(0.45, 0.85)), (1.4, 0.88), (0.8, 1)]
    strokes = [Strokes(fingers, tuple(skin * light), width) for width, light in shaded]
    return [*strokes, Strokes([palm], tuple(skin * 0.95), 4 * spacing)]
