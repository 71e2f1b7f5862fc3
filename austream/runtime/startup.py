"""Starting quickly. These change the whole process, so they are for our own processes only."""

import gc
import os
import sys
from typing import Final

from austream.runtime import OWN_PROCESS

# Libraries make about half as many lasting objects as they load, and little garbage.
_OBJECTS_BETWEEN_COLLECTIONS: Final = 500_000
# A thread that tracks must get the interpreter back soon after each call into a library.
_SWITCH_SECONDS: Final = 5e-5


def prepare_process() -> None:
    """Call before NumPy and OpenCV load."""
    OWN_PROCESS.set()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    sys.setswitchinterval(_SWITCH_SECONDS)
    # Our own threads and processes fill the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
