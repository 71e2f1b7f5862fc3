"""The names of the columns that both writers and readers of a result know. Light to import."""

from typing import Final

FILE: Final = "file"
POSITION: Final = ("pose_Tx", "pose_Ty", "pose_Tz")
ROTATION: Final = ("pose_Rx", "pose_Ry", "pose_Rz")
POSE: Final = (*POSITION, *ROTATION)
GAZE: Final = ("gaze_angle_x", "gaze_angle_y")
PAIN: Final = "PSPI"

# By which a CSV is told to be a result, ours or OpenFace's. Those of its photos have no times.
OF_ANY_RESULT: Final = ("confidence",)
OF_A_VIDEOS_RESULT: Final = ("timestamp", *OF_ANY_RESULT)
