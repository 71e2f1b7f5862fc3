"""On a first run, a second process compiles the kernels that a frame needs last.

The main one, which starts with tracking's, then finds them on the disk.
"""

import numpy as np

from austream.analysis.blinks import bridge_blinks
from austream.analysis.smoothing import bilateral, forward_backward
from austream.features import gabor, hog
from austream.features.alignment import HEIGHT, WIDTH
from austream.model.file import load_model
from austream.model.inference import posterior
from austream.runtime.startup import prepare_process

if __name__ == "__main__":
    prepare_process()
    model = load_model()
    image = np.zeros((HEIGHT, WIDTH), np.uint8)
    gabor.responses([image], np.zeros((2, 2)), (1.0,))
    for grid in model.features.grids:
        hog.write(image, grid, 0.0, 0.0, 1.0, np.zeros(grid.size, np.float32))
    heads, units = len(model.heads), len(model.units)
    posterior(model.tree, model.nodes, np.zeros((1, heads, units)), np.ones((1, heads, units)))
    times, series = np.zeros(1), np.zeros((1, 1))
    bridge_blinks(times, times, times, series)
    bilateral(times, series, times, 0)
    forward_backward(series, times, times, 1)
