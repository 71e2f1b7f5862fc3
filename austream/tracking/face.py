"""What tracking makes of a frame."""

from dataclasses import dataclass
from typing import Final, NamedTuple, Self

from austream.arrays import Floats
from austream.sources.frame import Frame
from austream.tracking.identity.events import FrameEvents
from austream.tracking.mesh import MeshFit
from austream.tracking.pose import Pose, fit_rigid, head_pose
from austream.tracking.quality import Quality, assess

NO_FACE: Final = -1  # in place of an id


@dataclass(frozen=True, slots=True)
class Face:
    id: int
    landmarks: Floats  # (478, 3) in the frame's pixels
    pose: Pose
    quality: Quality

    @classmethod
    def of(cls, face_id: int, fit: MeshFit, frame_shape: tuple[int, ...]) -> Self:
        (height, width), rigid = frame_shape[:2], fit_rigid(fit.landmarks)
        pose, quality = head_pose(rigid, width, height), assess(fit, rigid, width, height)
        return cls(face_id, fit.landmarks, pose, quality)


class TrackedFrame(NamedTuple):
    frame: Frame
    fits: dict[int, MeshFit]  # by tracklet, of all faces, since any may get an id in the end
    ids: dict[int, int]  # of the tracklets that are analysed, as far as is known at this frame
    bystanders: int  # faces in view that are not analysed
    events: FrameEvents | None = None  # of a video

    def analysed(self) -> dict[int, MeshFit]:
        """Return them by their ids, in order."""
        return {self.ids[n]: self.fits[n] for n in sorted(self.ids, key=self.ids.__getitem__)}
