import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from austream.imaging.downsampling import block_means


@given(
    st.integers(2, 40), st.integers(0, 40), st.sampled_from([1, -1]), st.booleans(), st.booleans()
)
def test_block_means_are_opencvs_area_means(side, margin, direction, white, grey):
    image = np.random.default_rng(side).integers(
        255 * white, 256, (90, 130) if grey else (90, 130, 3), np.uint8
    )
    part = image[margin:, margin:][::direction, ::direction]
    rows, columns = part.shape[0] // side, part.shape[1] // side
    blocks = part[: rows * side, : columns * side].copy()
    expected = cv2.resize(blocks, (columns, rows), interpolation=cv2.INTER_AREA)
    assert np.array_equal(block_means(part, side), expected)
