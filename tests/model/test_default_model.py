"""The default model on renders of people that it was not trained on."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest

import austream
from austream.facs.units import LEARNED_UNITS, SIDED_UNITS, code
from tests.support.media import write_photo
from tests.support.renders import TRUTH, UNSEEN, grades, noisy, scene, script, still

# Other actions raise these AUs as much as their own do, which the model card states.
OUTDONE = pytest.mark.xfail(strict=True, reason="see the model card")


@pytest.fixture
def measured(request):
    """Return a function from a still's title and a column to the value, against a neutral photo."""
    table = analysed(request.param)
    return lambda title, name: table[name][list(TRUTH).index(title)]


@cache
def analysed(person):
    # At this size the focal length that is assumed equals the renderer's.
    pictures = {title: scene((still(title, person), 480, 320), size=(1280, 960)) for title in TRUTH}
    photos = [write_photo(Path(f"{title}.bmp"), picture) for title, picture in pictures.items()]
    return austream.analyze(photos, austream.Settings(baseline=photos[0], sides=True, gaze=True))


@pytest.mark.parametrize("measured", UNSEEN, indirect=True)
@pytest.mark.parametrize("unit", LEARNED_UNITS)
def test_each_au_responds_to_its_own_action(measured, unit):
    assert measured(code(unit), f"{code(unit)}_r") > measured("rest", f"{code(unit)}_r") + 0.3


@pytest.mark.parametrize("measured", UNSEEN, indirect=True)
@pytest.mark.parametrize(
    "unit", [pytest.param(unit, marks=[OUTDONE] * (unit in (7, 24))) for unit in LEARNED_UNITS]
)
def test_no_other_action_moves_an_au_as_much_as_its_own(measured, unit):
    others = [code(other) for other in LEARNED_UNITS if unit not in grades(code(other))]
    assert measured(code(unit), f"{code(unit)}_r") > max(
        measured(title, f"{code(unit)}_r") for title in others
    )


@pytest.mark.parametrize("measured", UNSEEN, indirect=True)
@pytest.mark.parametrize("unit", LEARNED_UNITS)
def test_each_au_is_flagged_when_it_acts_alone(measured, unit):
    assert [measured(title, f"{code(unit)}_c") for title in ("rest", code(unit))] == [0, 1]


@pytest.mark.parametrize("measured", UNSEEN, indirect=True)
@pytest.mark.parametrize("title", ["pitch", "yaw", "roll", "gaze_down", "side light", "glasses"])
def test_what_is_no_action_sets_no_flag(measured, title):
    assert [unit for unit in LEARNED_UNITS if measured(title, f"{code(unit)}_c")] == []


@pytest.mark.parametrize("measured", UNSEEN, indirect=True)
@pytest.mark.parametrize("unit", SIDED_UNITS)
def test_sides_tell_a_one_sided_action_from_an_even_one(measured, unit):
    def asymmetry(title):
        return measured(title, f"{code(unit)}_left") - measured(title, f"{code(unit)}_right")

    assert asymmetry(f"{code(unit)} left") > 1.2
    assert abs(asymmetry(code(unit))) < 0.8


def test_the_left_side_is_the_persons_own(play):
    # Facing us, their left is the picture's right, where the lip corner must be the higher.
    landmarks = play([still("AU12 left")])[0].faces[0].face.landmarks
    on_our_left, on_our_right = sorted(landmarks[[61, 291]].tolist())
    assert on_our_right[1] < on_our_left[1] - 2


@pytest.mark.parametrize("measured", UNSEEN, indirect=True)
@pytest.mark.parametrize(
    "title", ["rest", "gaze_right", "gaze_down", "gaze up and left", "yaw", "pitch"]
)
def test_gaze_matches_the_render(measured, title):
    found = measured(title, "gaze_angle_x"), measured(title, "gaze_angle_y")
    assert found == pytest.approx(TRUTH[title]["gaze"], abs=0.12)


def test_a_three_frame_blink_keeps_its_frames_and_a_closure_is_one_blink(play):
    results = play(
        noisy(script(("rest", 15), ("AU43", 3), ("rest", 10), ("AU43", 30), ("rest", 3))), pain=True
    )
    closed, blinking = (
        [int(result.faces[0].present(unit)) for result in results] for unit in (43, 45)
    )
    assert closed == [0] * 15 + [1] * 3 + [0] * 10 + [1] * 30 + [0] * 3
    assert blinking == [0] * 15 + [1] * 3 + [0] * 10 + [1] * 15 + [0] * 18
    assert [results[n].faces[0].pain for n in (0, 16, 50)] == [0, 0, 1]


@pytest.mark.parametrize("title", ["rest", "smile", "wince"])
def test_a_still_face_with_sensor_noise_does_not_flicker(play, title):
    frames = noisy(script((title, 90)), sigma=6)
    smooth, raw = ([r.faces[0] for r in play(frames, smoothing=on)[15:]] for on in (True, False))
    flags = np.array([face.presences for face in smooth])
    assert np.abs(np.diff(flags, axis=0)).sum(0).max() <= 1

    def jitter(faces):
        return np.abs(np.diff([face.intensities for face in faces], axis=0)).mean()

    assert jitter(smooth) < jitter(raw) / 2
