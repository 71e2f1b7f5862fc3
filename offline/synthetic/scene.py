"""Light, viewpoint and camera. The defaults are a clean, frontal picture."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from austream.arrays import Floats, Image
from austream.tracking.pose import rotation_matrix

# The rig has y up and z toward the viewer; the camera has y down and z away.
_FLIP = np.diag([1.0, -1.0, -1.0])


@dataclass(frozen=True)
class Light:
    toward: tuple[float, float, float] = (0.1, 0.45, 0.9)  # the lamp, in the rig's axes
    ambient: float = 0.45
    shine: float = 0.05
    patchiness: float = 0.0

    @property
    def direction(self) -> Floats:
        return (np.array(self.toward) / np.linalg.norm(self.toward)).astype(np.float32)


@dataclass(frozen=True)
class View:
    """Angles are in radians, with the signs of the CSV."""

    pitch: float = 0.0
    yaw: float = 0.0
    roll: float = 0.0
    distance: float = 100.0  # cm
    span: float = 27.0  # cm that the picture covers
    gaze_right: float = 0.0  # relative to the head
    gaze_down: float = 0.0

    @property
    def rotation(self) -> Floats:
        return _FLIP @ rotation_matrix(self.pitch, self.yaw, self.roll) @ _FLIP


@dataclass(frozen=True)
class Camera:
    side: int = 320  # pixels
    blur: float = 0.3
    sharpen: float = 0.0
    gain: tuple[float, float, float] = (1.0, 1.0, 1.0)
    gamma: float = 1.0
    noise: float = 0.0
    grey: bool = False
    jpeg_quality: int = 100

    def expose(self, radiance: Floats, random: np.random.Generator) -> Image:
        image = cv2.resize(radiance, (self.side, self.side), interpolation=cv2.INTER_AREA)
        image = cv2.GaussianBlur(image, (0, 0), self.blur)
        if self.sharpen:
            image += self.sharpen * (image - cv2.GaussianBlur(image, (0, 0), 1.5))
        image = cv2.transform(image, np.diag(self.gain) / 255)
        image = 255 * cv2.pow(np.maximum(image, 0), self.gamma)
        if self.grey:
            image = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
        image += self.noise * random.standard_normal((self.side, self.side, 1), np.float32)
        pixels = np.clip(image, 0, 255).astype(np.uint8)
        encoded = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, self.jpeg_quality])[1]
        return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))


def random_light(random: np.random.Generator) -> Light:
    from_side = random.random() < 0.15
    across = (
        random.choice([-1, 1]) * random.uniform(0.8, 2.5) if from_side else random.normal(0, 0.4)
    )
    return Light(
        toward=(across, random.normal(0.55, 0.45), 0.9),
        ambient=random.uniform(0.08, 0.4) if from_side else random.uniform(0.15, 0.65),
        shine=random.uniform(0, 0.25),
        patchiness=random.uniform(0, 0.15),
    )


def random_view(random: np.random.Generator) -> View:
    """Return where a person sits. `shifted` gives the moments of their recording."""
    return View(
        pitch=random.normal(0, 0.11),
        yaw=random.normal(0, 0.12),
        distance=random.uniform(45, 200),
        span=random.uniform(27, 32),
    )


def shifted(view: View, random: np.random.Generator, restlessness: float) -> View:
    turned = random.random() < 0.12 * restlessness
    pitch = view.pitch + restlessness * random.normal(0, 0.15)
    yaw = random.uniform(-0.9, 0.9) if turned else view.yaw + restlessness * random.normal(0, 0.15)
    # Eyes often hold on to the camera while the head turns.
    holding = random.random()
    return replace(
        view,
        pitch=pitch,
        yaw=yaw,
        roll=random.normal(0, 0.08),
        gaze_right=float(np.clip(holding * yaw + restlessness * random.normal(0, 0.16), -0.5, 0.5)),
        gaze_down=float(
            np.clip(-holding * pitch + restlessness * random.normal(0, 0.14), -0.35, 0.45)
        ),
    )


def random_camera(random: np.random.Generator) -> Camera:
    red, green, blue = (random.uniform(0.7, 1.2) * random.uniform(0.92, 1.08, 3)).tolist()
    return Camera(
        side=int(random.uniform(200, 416)),
        blur=random.uniform(0.2, 0.9),
        sharpen=max(0, random.uniform(-1, 1)),
        gain=(red, green, blue),
        gamma=random.uniform(0.8, 1.5),
        noise=random.uniform(0, 4),
        grey=random.random() < 0.1,
        jpeg_quality=int(random.uniform(45, 98)),
    )
