"""Real photos, altered: relit, with something on the face, or with another photo's mouth."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from typing import Final

import cv2
import numpy as np

from austream.arrays import Floats, Image
from austream.facs.units import Part
from austream.sources.frame import Frame
from austream.tracking.landmarks import LEFT_EYE_CORNERS, NOSE_RIDGE, RIGHT_EYE_CORNERS
from austream.tracking.pose import RigidFit, euler_angles, fit_rigid
from offline.data.footage import Stills, shared_finder
from offline.synthetic import source_hash
from offline.synthetic.accessories import Strokes, random_cap, random_electrodes, random_occluder

_ANCHORS: Final = [*RIGHT_EYE_CORNERS, *LEFT_EYE_CORNERS, *NOSE_RIDGE]
_CAP_CHANCE, _ELECTRODES_CHANCE, _OCCLUDER_CHANCE = 0.2, 0.25, 0.1
_MM_FROM_RIG: Final = (10, -10, -10)  # the rig has cm, with y up and z toward the viewer
# Logarithms of factors on the light: from the middle to an edge, of each colour, and of all.
_LIGHT_SLOPE, _COLOUR_CAST, _LOG_EXPOSURE = 0.3, 0.12, (-0.5, 0.1)
_GAMMA_SPREAD: Final = 0.12
_NOSE_TIP: Final = 4
_SEAM_WIDTH: Final = 0.12  # of the distance between the outer eye corners


@dataclass(frozen=True)
class Altered(Stills):
    """Photos that are mirrored and relit, and some of them given a cap, electrodes or an occluder.

    The features are symmetric already, but the landmark network's errors are not.
    """

    seed: tuple[int, ...]

    def accessories(self) -> list[tuple[list[Strokes], tuple[Part, ...]]]:
        """Return what is drawn on each photo, and the parts that this hides."""
        random, drawn = np.random.default_rng([*self.seed, 0]), []
        for _ in self.paths:
            worn = [random_cap(random)] if random.random() < _CAP_CHANCE else []
            worn += random_electrodes(random) if random.random() < _ELECTRODES_CHANCE else []
            occluded = random.random() < _OCCLUDER_CHANCE
            occluder, hidden = random_occluder(random) if occluded else ([], ())
            drawn.append((worn + occluder, hidden))
        return drawn

    def frames(self) -> Generator[Frame]:
        random = np.random.default_rng([*self.seed, 1])
        for frame, (worn, _) in zip(super().frames(), self.accessories(), strict=True):
            mirrored = cv2.flip(frame.image, 1)
            image = mirrored.astype(np.float32)
            for fit in shared_finder().find(mirrored)[:1] if worn else ():
                _draw_on_face(image, fit_rigid(fit.landmarks), worn)
            yield replace(frame, picture=relit(image, random))

    def identity(self) -> str:
        return f"{super().identity()} {self.seed} {source_hash('accessories', 'augmentation')}"


def relit(image: Floats, random: np.random.Generator) -> Image:
    """Return the picture as under another lamp, white balance and exposure."""
    across, down = (np.linspace(-1, 1, side) for side in image.shape[1::-1])
    slope_across, slope_down = random.normal(0, _LIGHT_SLOPE, 2)
    field = np.exp(slope_across * across + slope_down * down[:, None])[..., None]
    gains = np.exp(random.normal(0, _COLOUR_CAST, 3) + random.uniform(*_LOG_EXPOSURE))
    gamma = np.exp(random.normal(0, _GAMMA_SPREAD))
    return (255 * (image / 255) ** gamma * field * gains).clip(0, 255).astype(np.uint8)


def _draw_on_face(image: Floats, head: RigidFit, worn: list[Strokes]) -> None:
    def project(path: Floats) -> Floats:
        return head.scale * (path * _MM_FROM_RIG) @ head.rotation.T + head.origin

    for strokes in worn:
        strokes.draw(image, project, head.scale * _MM_FROM_RIG[0])


@dataclass(frozen=True)
class MouthSwaps(Stills):
    """Each photo twice: as it is, and with the lower face of the one that is turned most alike.

    The landmark network looks at the whole face, so a mouth moves its brows. These pairs show how.
    """

    def frames(self) -> Generator[Frame]:
        photos = list(super().frames())
        fits = (shared_finder().find(photo.picture) for photo in photos)
        faces = {n: own[0].landmarks for n, own in enumerate(fits) if own}
        yaws = {n: euler_angles(fit_rigid(points).rotation)[1] for n, points in faces.items()}
        for n, photo in enumerate(photos):
            swapped = photo.image
            if n in faces and len(faces) > 1:
                _, donor = min((abs(yaw - yaws[n]), k) for k, yaw in yaws.items() if k != n)
                swapped = swap_mouth(swapped, faces[n], photos[donor].image, faces[donor])
            yield replace(photo, number=2 * n + 1)
            yield replace(photo, number=2 * n + 2, picture=swapped)


def swap_mouth(image: Image, landmarks: Floats, donor: Image, donor_landmarks: Floats) -> Image:
    """Return the image with the donor's face below the nose, matched in place and in colour."""
    # As complex numbers, a turn with a scaling is a product.
    ours, theirs = (points[:, 0] + 1j * points[:, 1] for points in (landmarks, donor_landmarks))
    turn, shift = np.polyfit(theirs[_ANCHORS], ours[_ANCHORS], 1)
    warp = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
    height, width = image.shape[:2]
    moved = cv2.warpAffine(donor, warp, (width, height), borderMode=cv2.BORDER_REPLICATE)

    pixels = np.arange(width) + 1j * np.arange(height)[:, None]
    eye_line = ours[LEFT_EYE_CORNERS[0]] - ours[RIGHT_EYE_CORNERS[0]]
    from_nose = (pixels - ours[_NOSE_TIP]) / eye_line
    around_nose = np.abs(from_nose) < 0.5
    gain = (image[around_nose].sum(0) + 1) / (moved[around_nose].sum(0) + 1)
    share = (from_nose.imag / _SEAM_WIDTH).clip(0, 1)[..., None]
    return (image + share * (gain * moved - image)).clip(0, 255).astype(np.uint8)
