"""Face-mesh tracking alone, by the mediapipe package. It runs in that package's own environment."""

import sys

import cv2
import mediapipe
import numpy as np

video, *saved = sys.argv[1:]
capture, landmarks = cv2.VideoCapture(video), []
with mediapipe.solutions.face_mesh.FaceMesh(refine_landmarks=True) as mesh:
    while (bgr := capture.read()[1]) is not None:
        faces = mesh.process(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)).multi_face_landmarks
        if saved:
            points = [(p.x, p.y) for p in faces[0].landmark] if faces else np.full((478, 2), np.nan)
            landmarks.append(np.multiply(points, bgr.shape[1::-1]))
if saved:
    np.save(saved[0], landmarks)
