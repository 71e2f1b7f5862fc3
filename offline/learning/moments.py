"""All that regression needs of the data, as sums. Memory does not grow with the frames."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from austream.arrays import Floats, Ints
from austream.model.model import Linear


@dataclass(eq=False)
class Moments:
    """Tasks that are coded on the same rows form a pattern, and share their sums of features."""

    pattern: Ints  # (tasks,)
    weight: Floats  # (patterns,)
    x: Floats  # (patterns, features)
    xx: Floats  # (patterns, features, features)
    y: Floats  # (tasks,)
    yy: Floats  # (tasks,)
    xy: Floats  # (features, tasks)

    @classmethod
    def zero(cls, features: int, pattern: Ints) -> Self:
        patterns, tasks = int(pattern.max()) + 1, len(pattern)
        shapes: tuple[int | tuple[int, ...], ...] = (
            patterns,
            (patterns, features),
            (patterns, features, features),
            tasks,
            tasks,
            (features, tasks),
        )
        return cls(pattern, *map(np.zeros, shapes))

    def add_rows(self, features: Floats, targets: Floats, weights: Floats) -> None:
        """`targets` is (rows, tasks), with NaN where a task is not coded."""
        root = np.sqrt(weights)[:, None]
        x, y = features * root.astype(float), np.nan_to_num(targets) * root
        self.y += root[:, 0] @ y
        self.yy += (y * y).sum(0)
        self.xy += x.T @ y
        grams: dict[bytes, Floats] = {}
        for pattern, task in enumerate(np.unique(self.pattern, return_index=True)[1]):
            coded = ~np.isnan(targets[:, task])
            if (key := coded.tobytes()) not in grams:
                rows = x if coded.all() else x[coded]
                grams[key] = rows.T @ rows
            self.weight[pattern] += weights @ coded
            self.x[pattern] += (root[:, 0] * coded) @ x
            self.xx[pattern] += grams[key]

    @classmethod
    def total(cls, parts: list["Moments"]) -> "Moments":
        total = cls.zero(len(parts[0].xy), parts[0].pattern)
        for part in parts:
            for field in fields(cls)[1:]:
                getattr(total, field.name).__iadd__(getattr(part, field.name))
        return total

    def squared_errors(self, linear: Linear) -> Floats:
        """Return each task's weighted sum of squared errors on these rows."""
        weights, bias = linear
        errors = self.yy - 2 * np.einsum("tf,ft->t", weights, self.xy) - 2 * bias * self.y
        errors += bias * (
            2 * np.einsum("tf,tf->t", weights, self.x[self.pattern])
            + bias * self.weight[self.pattern]
        )
        for pattern, gram in enumerate(self.xx):
            own = weights[self.pattern == pattern]
            errors[self.pattern == pattern] += np.einsum("tf,tf->t", own @ gram, own)
        return errors
