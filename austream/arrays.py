"""Names for array types. Shapes and units are given where the arrays are declared."""

from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
# uint8 pixels. OpenCV's stubs do not keep the type, so it cannot be stated here.
Image: TypeAlias = NDArray[Any]


class Picture(Protocol):
    """An RGB image, or something that makes any rectangle of one when it is sliced."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, rectangle: tuple[slice, slice], /) -> Image: ...
