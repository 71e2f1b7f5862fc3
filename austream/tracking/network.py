"""One of MediaPipe's networks, run on LiteRT.

It runs in floating point. In 8-bit integers the landmarks jitter five times as much, and with
8-bit weights alone, or on OpenCV's dnn, it takes over twice as long.
"""

import gc
import time
from collections.abc import Callable
from pathlib import Path
from typing import Final, TypeAlias

import cv2
from ai_edge_litert.interpreter import Interpreter

from austream.arrays import Floats, Image
from austream.errors import AustreamError

NETWORKS: Final = Path(__file__).parent / "networks"
INPUT_SIDE: Final = 192  # pixels, for both the detector and the mesh
_RELEASE_SECONDS: Final = 0.2

# Gives a view of a tensor. LiteRT refuses to run while one is alive, so none is given a name.
Tensor: TypeAlias = Callable[[], Floats]


class LandmarkNetwork:
    def __init__(self, name: str) -> None:
        path = NETWORKS / f"{name}.tflite"
        if not path.exists():
            raise AustreamError(f"{path}: the face network is missing; reinstall austream")
        interpreter = Interpreter(model_content=path.read_bytes(), num_threads=1)
        interpreter.allocate_tensors()
        self.inputs = [interpreter.tensor(t["index"]) for t in interpreter.get_input_details()]
        self.outputs = [interpreter.tensor(t["index"]) for t in interpreter.get_output_details()]
        self._invoke = interpreter.invoke

    def run(self) -> None:
        try:
            self._invoke()
        except RuntimeError:
            # A profiler, such as the one in every Dask worker, can hold a view for a moment.
            time.sleep(_RELEASE_SECONDS)
            gc.collect()  # Compiling a kernel leaves its arguments in cycles of garbage.
            self._invoke()

    def run_on(self, image: Image, black: float) -> None:
        """Run on an RGB image, with its values spread from `black` to 1."""
        cv2.addWeighted(image, (1 - black) / 255, image, 0, black, self.inputs[0]()[0], cv2.CV_32F)
        self.run()
