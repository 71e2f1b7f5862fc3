"""Glasses and fringes: strokes that turn with the head and ignore its expression."""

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
