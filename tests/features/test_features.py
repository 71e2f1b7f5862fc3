import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.linalg import orthogonal_procrustes

from austream.features import gabor, hog
from austream.features.alignment import EYE_DISTANCE, EYE_ROW, AlignedFace, align
from austream.features.extractor import FeatureExtractor
from austream.features.settings import POSE_TERMS, FeatureSettings
from austream.imaging.crops import Crop
from austream.model.file import load_model
from austream.tracking import pose
from austream.tracking.finder import Finder
from austream.tracking.landmarks import LANDMARK_COUNT, both_sides
from austream.tracking.pose import rotation_matrix
from tests.support.renders import still


@pytest.fixture(scope="module")
def face():
    picture = still("AU12 left")
    return align(picture, Finder().find(picture)[0].landmarks)


def plain_gabor(level, x, y, angle):
    """The textbook filter, in two dimensions, averaged over the pooling grid."""
    down, across = np.mgrid[-gabor.RADIUS : gabor.RADIUS + 1, -gabor.RADIUS : gabor.RADIUS + 1]
    envelope = np.exp(-(across**2 + down**2) / (2 * gabor.SIGMA**2))
    envelope /= envelope.sum()
    wave = np.exp(2j * np.pi / gabor.WAVELENGTH * (across * np.cos(angle) + down * np.sin(angle)))
    kernel = envelope * (wave - (envelope * wave).sum())
    offsets = (np.arange(gabor.POOL_SIDE) - gabor.POOL_SIDE // 2) * gabor.POOL_STRIDE
    patches = [
        ndimage.map_coordinates(
            level.astype(float), [y + dy + down - 0.5, x + dx + across - 0.5], order=1
        )
        for dy in offsets
        for dx in offsets
    ]
    return np.mean([abs((p * kernel).sum()) for p in patches]), np.mean(
        [(p * envelope).sum() for p in patches]
    )


def test_gabor_bank_matches_the_plain_filter(face):
    sites, scales = np.random.default_rng(0).uniform(70, 230, (6, 2)), (2.0, 4.0, 8.0)
    levels = gabor.pyramid(face.image, scales)
    magnitudes, brightness = gabor.responses(levels, sites, scales)
    for scale, level in enumerate(levels):
        for site, (x, y) in enumerate(sites / scales[scale]):
            for orientation in range(gabor.ORIENTATIONS):
                angle = np.pi * orientation / gabor.ORIENTATIONS
                mirrored = site >= len(sites) // 2
                expected = plain_gabor(level, x, y, np.pi - angle if mirrored else angle)
                found = magnitudes[scale, orientation, site], brightness[scale, site]
                assert found == pytest.approx(expected, abs=2e-3)


def plain_histograms(level, left, top, grid):
    """Each pixel's votes, summed over the cells by interpolating an integral image."""
    down, across = 2 * np.array(np.gradient(level.astype(float)))
    angles = 2 * np.pi * (np.arange(hog.BINS) + 0.5) / hog.BINS
    agreement = np.cos(np.arctan2(down, across)[..., None] - angles).clip(0)
    integral = cv2.integral(np.hypot(down, across)[..., None] * agreement**hog.SHARPNESS)
    corners = np.mgrid[: grid.rows + 1, : grid.columns + 1] * grid.cell + [[[top]], [[left]]]
    sums = [ndimage.map_coordinates(own, corners, order=1) for own in integral.transpose(2, 0, 1)]
    cells = np.diff(np.diff(np.dstack(sums), axis=0), axis=1).clip(0) / grid.cell**2
    own = hog.OWN_CONTRAST * cells.mean(2, keepdims=True)
    return np.sqrt(cells / (own + (1 - hog.OWN_CONTRAST) * cells.mean() + hog.LEAST_CONTRAST))


@pytest.mark.parametrize("grid", FeatureSettings().grids)
@pytest.mark.parametrize(("x", "y"), [(52.0, 58.0), (70.3, 101.8)])
def test_histograms_of_gradients_match_the_plain_ones(face, grid, x, y):
    [level], found = gabor.pyramid(face.image, (hog.SCALE,)), np.empty(grid.size, np.float32)
    hog.write(level, grid, x, y, 1.0, found)
    left = x + grid.across - grid.columns * grid.cell / 2
    top = y + grid.down - grid.rows * grid.cell / 2
    assert found == pytest.approx(plain_histograms(level, left, top, grid).ravel(), abs=1e-3)


def test_a_grid_past_the_edge_reads_nothing_outside_the_face():
    grid, found = FeatureSettings().grids[0], []
    for surroundings in (0, 255):
        rows = np.full((200, 150), surroundings, np.uint8)
        rows[10:175] = 90
        for x, y in ((-50.0, -50.0), (500.0, 500.0)):
            found.append(np.empty(grid.size, np.float32))
            hog.write(rows[10:175], grid, x, y, 1.0, found[-1])
    assert not np.any(found)


@given(st.floats(0.4, 5), st.floats(-3, 3), st.floats(-8, 8), st.floats(-8, 8))
def test_a_crop_shows_a_point_where_its_map_says(step, angle, dx, dy):
    spot = np.array([300 + dx * step, 200 + dy * step, 0])
    down, across = np.mgrid[:400, :600] + 0.5
    blob = 255 * np.exp(-((across - spot[0]) ** 2 + (down - spot[1]) ** 2) / (2 * (3 * step) ** 2))
    crop = Crop(300.0, 200.0, step, angle, 48, 56)
    cut = crop.cut(np.dstack([blob.round().astype(np.uint8)] * 3), grey=True)
    row, column = ndimage.center_of_mass(cut)
    assert (column + 0.5, row + 0.5) == pytest.approx(crop.from_image(spot[None])[0, :2], abs=0.1)
    assert crop.to_image(crop.from_image(spot[None]))[0] == pytest.approx(spot)


def test_the_rigid_fit_is_the_procrustes_solution(face):
    turned = face.landmarks @ rotation_matrix(0.4, -0.9, 2.0).T * 7
    rotation, scale = orthogonal_procrustes(pose._SHAPE, turned[pose._RIGID])
    fit = pose.fit_rigid(turned)
    assert fit.rotation == pytest.approx(rotation.T)
    assert fit.scale == pytest.approx(scale / (pose._SHAPE**2).sum())


def test_alignment_levels_the_eyes_of_a_rolled_head():
    picture = still("roll")
    image, landmarks = align(picture, Finder().find(picture)[0].landmarks)
    right, left = landmarks[[33, 133]].mean(0), landmarks[[263, 362]].mean(0)
    assert image.shape == (330, 300)
    assert (right[1], left[1], (right[0] + left[0]) / 2) == pytest.approx((EYE_ROW, EYE_ROW, 150))
    assert np.linalg.norm(left - right) == pytest.approx(EYE_DISTANCE)


def test_a_mirror_keeps_symmetric_features_and_negates_the_rest(face):
    # At a width that every level divides, the pyramid itself is symmetric.
    face = AlignedFace(face.image[:, 2:-2], face.landmarks - (2, 0, 0))
    twins = list(both_sides(tuple(range(LANDMARK_COUNT)))[1])
    mirrored = AlignedFace(
        cv2.flip(face.image, 1), face.landmarks[twins] * (-1, 1, 1) + (296, 0, 0)
    )
    extractor = FeatureExtractor(FeatureSettings())
    symmetric, asymmetric = extractor.extract(face)
    assert np.abs(asymmetric).max() > 1
    assert extractor.extract(mirrored) == pytest.approx(
        np.array([symmetric, -asymmetric]), abs=0.01
    )


def test_geometry_ignores_pose_and_size(face):
    settings = FeatureSettings()
    moved = face._replace(landmarks=0.8 * face.landmarks @ rotation_matrix(0.2, -0.4, 0.1).T + 30)
    shape = slice(settings.geometry_size - POSE_TERMS)
    before, after = (FeatureExtractor(settings).extract(own)[:, shape] for own in (face, moved))
    assert after == pytest.approx(before, abs=1e-3)


def test_appearance_ignores_the_amount_of_light(face):
    settings = FeatureSettings()
    dim = face._replace(image=face.image // 2)
    bright, dark = (
        FeatureExtractor(settings).extract(f)[0, settings.geometry_size :] for f in (face, dim)
    )
    assert np.abs(dark - bright).mean() < 0.03 * np.abs(bright).mean()


def test_training_extracts_the_features_that_the_default_auxiliary_heads_take():
    assert load_model().features == FeatureSettings()
