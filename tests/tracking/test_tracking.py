import gc
import threading
from pathlib import Path

import numpy as np
import pytest

import austream
from austream.settings import RELIABLE
from austream.tracking.network import LandmarkNetwork
from austream.tracking.quality import Flaw
from tests.support.media import write_video
from tests.support.renders import noisy, scaled, scene, script, still

PATIENT, CLINICIAN = "f_multi", "m_african"


def ids(results):
    return [[face.id for face in result.faces] for result in results]


def across(face):
    return face.face.landmarks[:, 0].mean()


def head(title, person):
    return still(title, person)[:290, 60:260]


@pytest.mark.parametrize("angle", ["pitch", "yaw", "roll"])
def test_pose_has_openfaces_signs(play, angle):
    rest, turned = (play([still(title)])[0].faces[0].pose for title in ("rest", angle))
    change = {
        name: getattr(turned, name) - getattr(rest, name) for name in ("pitch", "yaw", "roll")
    }
    # The mesh underrates a bowed head, as docs/csv.md says.
    assert (0.18 if angle == "pitch" else 0.25) < change.pop(angle) < 0.36
    assert list(change.values()) == pytest.approx([0, 0], abs=0.06)


def test_the_rendered_angles_are_the_documented_ones(play):
    nose, eyes = 4, [33, 263]
    rest, pitch, yaw, roll = (
        play([still(t)])[0].faces[0].face.landmarks for t in ("rest", "pitch", "yaw", "roll")
    )
    assert pitch[nose, 1] > rest[nose, 1] + 5  # nose down
    assert yaw[nose, 0] < rest[nose, 0] - 5  # nose to the image's left
    assert np.diff(roll[eyes, 1]) > 10  # clockwise


def test_position_is_in_millimetres_right_down_and_away(play):
    near = play([scene((still(), 480, 80))])[0].faces[0].pose
    far = play([scene((scaled(still(), 0.5), 0, 0))])[0].faces[0].pose
    assert near.x > 100 > -100 > far.x
    assert near.y > 0 > far.y
    # The render has one pixel for each mm, and the assumed focal length here is 521 pixels.
    assert (near.z, far.z) == pytest.approx((521, 1042), rel=0.12)


def test_one_face_means_the_largest_or_the_one_asked_for(play):
    picture = scene((scaled(still("rest", CLINICIAN), 0.7), 20, 50), (still(), 400, 40))
    largest, left = (play([picture] * 2, face=position)[-1] for position in ("largest", "left"))
    assert across(left.faces[0]) < 250 < 450 < across(largest.faces[0])
    assert largest.bystanders == left.bystanders == 1


def test_the_user_is_told_of_faces_that_were_not_analysed(cli):
    clip = write_video(
        Path("two.mp4"), [scene((still(), 0, 0), (still("rest", CLINICIAN), 400, 0))] * 3
    )
    assert "--faces" in cli(clip).err
    assert "--faces" not in cli(clip, "--faces", 2, "--overwrite").err


def test_it_stays_on_the_patient_when_a_clinician_leans_in_and_hides_them(play):
    patient, clinician = head("rest", PATIENT), scaled(head("smile", CLINICIAN), 1.25)
    path = [
        *range(800, 480, -16),
        *[480] * 30,
        *range(480, 80, -16),
        *[80] * 20,
        *range(80, 480, 16),
        *[480] * 10,
    ]
    results = play([scene((patient, 100, 60), (clinician, left, 20)) for left in path])
    faces = [face for result in results for face in result.faces]
    assert {face.id for face in faces} == {0}
    assert all(
        across(face) == pytest.approx(200, abs=35) for face in faces if face.confidence >= RELIABLE
    )
    assert not any(result.faces for result, left in zip(results, path, strict=True) if left == 80)
    assert ids(results)[-10:] == [[0]] * 10


def test_ids_hold_when_two_people_cross(play):
    one, other = head("rest", PATIENT), head("smile", CLINICIAN)
    results = play(
        [scene((one, 40 + n, 60), (other, 560 - n, 50)) for n in range(0, 521, 8)],
        faces=2,
        face="left",
    )
    assert ids(results)[0] == ids(results)[-1] == [0, 1]
    assert {face.id for result in results for face in result.faces} == {0, 1}
    first, second = results[-1].faces
    assert across(first) > across(second)
    assert (first.present(12), second.present(12)) == (False, True)


def test_a_brief_occlusion_keeps_the_id_and_the_baseline(play):
    wall = scene(size=(320, 320))
    results = play(script(("rest", 20)) + [wall] * 20 + script(("smile", 3)))
    assert ids(results) == [[0]] * 20 + [[]] * 20 + [[0]] * 3
    assert results[40].faces[0].baseline == results[19].faces[0].baseline > 0.5


def test_a_cut_to_someone_else_in_the_same_place_changes_id_and_baseline(play):
    results = play(
        script(("rest", 20)) + script(("smile", 10), person=CLINICIAN) + script(("smile", 5))
    )
    assert ids(results) == [[0]] * 20 + [[1]] * 10 + [[0]] * 5
    settled = [face.baseline for result in results[19:] for face in result.faces]
    assert settled == pytest.approx([1, *np.arange(1, 10) / 9, *[1] * 6], abs=1e-3)


def test_a_cut_within_one_person_keeps_both(play):
    shots = [scene((still(), 20, 20))] * 20 + [scene((scaled(still("smile"), 1.2), 400, 0))] * 5
    results = play(shots)
    assert ids(results) == [[0]] * 25
    assert results[20].faces[0].baseline > 0.5


def test_a_one_frame_phantom_makes_no_track(play):
    empty = scene()
    phantom = scene((still("rest", CLINICIAN), 50, 50))
    visitor = scene((still(), 400, 50))
    results = play([empty] * 10 + [phantom] + [empty] * 10 + [visitor] * 4)
    assert ids(results) == [[]] * 22 + [[0]] * 3


@pytest.mark.parametrize("place", [(40, 30), (850, 400), (1700, 860)])
def test_an_80_pixel_face_in_1080p_is_found(play, place):
    [result] = play([scene((scaled(still("smile"), 0.55), *place), size=(1920, 1080))])
    [face] = result.faces
    assert np.ptp(face.face.landmarks[:, 0]) < 85
    assert face.present(12)
    assert face.confidence >= RELIABLE


@pytest.mark.parametrize(
    ("flaw", "pictures"),
    [
        (Flaw.TURNED, script(("yaw", 1), ("turned far", 3))),
        (Flaw.DARK, noisy([still() * 0.93**n for n in range(36)], 1)),
        (Flaw.FAR, [scaled(still(), 0.2)] * 2),
        (Flaw.CUT_OFF, [scene((still(), -n, 0)) for n in range(0, 130, 10)]),
    ],
)
def test_confidence_falls_for_a_face_that_cannot_be_read(play, flaw, pictures):
    assert play([still()])[0].faces[0].confidence > 0.9
    [face] = play(pictures)[-1].faces
    assert (face.flaw, face.confidence < RELIABLE) == (flaw, True)


def test_a_network_runs_though_a_profiler_holds_a_view_for_a_moment():
    network = LandmarkNetwork("mesh_heads")
    for tensor in network.inputs:
        tensor().fill(0)
    network.run()
    before, held = network.outputs[0]().copy(), [network.inputs[0]()]
    held[0].fill(1)
    threading.Timer(0.01, held.clear).start()
    network.run()
    assert not np.array_equal(network.outputs[0](), before)


def test_a_network_runs_though_garbage_holds_a_view():
    """Compiling a kernel leaves such garbage, on the first run after an install."""
    network = LandmarkNetwork("mesh_heads")
    cycle = [network.inputs[0]()]
    cycle.append(cycle)
    gc.collect()  # The cycle is now old, and so no routine collection finds it.
    del cycle
    network.run()
    assert network.outputs[0]().size


def carried(results):
    landmarks = [result.faces[0].face.landmarks for result in results]
    return [n for n in range(1, len(results)) if np.array_equal(landmarks[n - 1], landmarks[n])]


@pytest.mark.parametrize("gain", [1, 0.3])
@pytest.mark.parametrize("title", ["AU43", "AU25", "AU04", "smile"])
def test_a_calm_face_keeps_its_landmarks_until_the_very_frame_of_a_movement(play, title, gain):
    frames = noisy(script(("rest", 16), (title, 4)), sigma=2)
    numbers = carried(play([np.uint8(gain * frame) for frame in frames]))
    assert len(numbers) > 10
    assert 16 not in numbers


@pytest.mark.parametrize("title", ["AU43", "AU25", "AU04", "smile"])
def test_noise_in_the_dark_runs_the_mesh_more_often_and_hides_no_movement(play, title):
    frames = [np.uint8(0.3 * frame) for frame in script(("rest", 16), (title, 4))]
    clean, grainy = carried(play(frames)), carried(play(noisy(frames, sigma=2)))
    assert 0 < len(grainy) < len(clean)
    assert 16 not in grainy


def test_a_frame_with_carried_landmarks_is_measured_from_its_own_pixels(play):
    results = play(noisy(script(("rest", 30))), baseline="none", smoothing=False)
    numbers, values = carried(results), [result.faces[0].values for result in results]
    assert len(numbers) > 20
    assert not any(np.array_equal(values[n - 1], values[n]) for n in numbers)


def test_a_caller_may_change_the_landmarks_that_it_is_given(play):
    frames, analyzer = script(("rest", 12)), austream.FrameAnalyzer(channels="rgb")
    for n, (frame, expected) in enumerate(zip(frames, play(frames), strict=True)):
        [face] = analyzer.process(frame, n / 30).faces
        assert face.pose == expected.faces[0].pose
        face.face.landmarks[:] *= 2
