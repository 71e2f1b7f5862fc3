"""From a frame to its faces: landmarks, pose, confidence and id."""
