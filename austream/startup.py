"""Settings for a process of our own. A program that imports austream keeps its own."""

import gc
import os
from typing import Final

# Libraries make about half as many lasting objects as they load, and little garbage.
_OBJECTS_BETWEEN_COLLECTIONS: Final = 500_000


def prepare_process() -> None:
    """Call before NumPy and OpenCV load."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # Our own threads and processes fill the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
