"""Flags that hold, blinks, and the two passes over a file."""

import itertools
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import austream
from austream.analysis import spool
from austream.analysis.blinks import bridge_blinks
from austream.analysis.smoothing import bilateral, forward_backward
from austream.facs.units import code
from tests.support.media import write_video
from tests.support.renders import noisy, scene, script, still

seeds = st.integers(0, 10**6)


@given(seeds)
def test_the_margins_are_those_of_a_search_over_all_sequences(seed):
    random = np.random.default_rng(seed)
    evidence, cost = random.normal(size=8), random.uniform(0.1, 2)
    sequences = np.array(list(itertools.product((0, 1), repeat=8)))
    scores = sequences @ evidence - cost * np.abs(np.diff(sequences)).sum(1)
    expected = [scores[on == 1].max() - scores[on == 0].max() for on in sequences.T]
    carried, costs = np.zeros(1), np.array([cost])
    first = forward_backward(evidence[:, None], costs, carried, 3)
    rest = forward_backward(evidence[3:, None], costs, carried, 5)
    assert np.vstack([first, rest]).ravel() == pytest.approx(expected)


def test_smoothing_removes_noise_and_keeps_a_step_and_a_hole():
    clean = np.repeat([0.0, 2.0], 50)
    values = clean + np.random.default_rng(0).normal(0, 0.08, 100)
    values[20] = np.nan
    smooth = bilateral(np.arange(100) / 30, values[:, None], np.array([0.5]), 0).ravel()
    assert np.flatnonzero(np.isnan(smooth)).tolist() == [20]
    assert np.nanstd(smooth - clean) < 0.6 * np.nanstd(values - clean)
    assert smooth[48:52] == pytest.approx(clean[48:52], abs=0.12)


@pytest.mark.parametrize(
    ("closure", "frown", "expected"),
    [
        ([0, 0, 0, 1, 1, 0.3, 0, 0], 0, [3, 4, 5]),
        ([0.4, 0.4, 0.4, 0.7, 0.7, 0.4, 0.4, 0.4], 0, []),  # narrow eyes
        ([0, 0, *[0.8] * 20, 0], 0, []),  # a look down
        ([0, 0, 0, 1, 1, 0, 0, 0], 1, []),  # a wince
        ([1, 1, 0, 0], 0, []),  # its start was not seen
    ],
)
def test_a_blink_is_a_quick_closure_of_open_eyes(closure, frown, expected):
    closure = np.array(closure, float)
    times = np.arange(len(closure)) / 30
    values = np.column_stack([times + closure])
    assert (
        np.flatnonzero(bridge_blinks(times, closure, frown * closure, values)).tolist() == expected
    )
    assert values[expected, 0] == pytest.approx(times[expected])


def test_on_a_file_a_blink_moves_nothing_else_and_a_long_closure_is_no_blink():
    frames = script(("rest", 15), ("AU43", 3), ("rest", 10), ("AU43", 30), ("rest", 3))
    table = austream.analyze(write_video(Path("a.mp4"), frames), austream.Settings(pain=True))
    assert table["AU43_c"].tolist() == [0] * 15 + [1] * 3 + [0] * 10 + [1] * 30 + [0] * 3
    assert table["AU45_c"].tolist() == [0] * 15 + [1] * 3 + [0] * 43
    assert table["PSPI"][[16, 42, 43]].tolist() == [0, 0, 1]
    for unit in (1, 2, 4, 5, 6, 7, 9):
        assert np.ptp(table[f"{code(unit)}_r"][12:21]) < 0.05


def test_the_size_of_the_blocks_and_the_disk_change_no_value(monkeypatch):
    acts = noisy(
        script(("rest", 25), ("AU43", 3), ("rest", 5), ("wince", 25), ("AU43", 22), ("smile", 25))
    )
    frames = [scene((own, 0, 0), (still("AU04", "m_african"), 400, 0)) for own in acts]
    clip = write_video(Path("two.mp4"), [*frames[:60], scene(), *frames[60:], *frames])
    settings = austream.Settings(faces=2, pain=True, sides=True)
    whole = austream.analyze(clip, settings)
    monkeypatch.setattr(spool, "_BLOCK_READINGS", 7)
    monkeypatch.setattr(spool, "_IN_MEMORY_BYTES", 100)
    in_pieces = austream.analyze(clip, settings)
    assert whole["AU45_c"][whole["success"] == 1].sum() == 6
    for name in whole.columns:
        assert in_pieces[name] == pytest.approx(whole[name], abs=1.1e-3, nan_ok=True), name


def test_a_results_picture_is_its_own_frame_in_any_order(smile_clip):
    running = austream.iter_results(smile_clip, austream.Settings(baseline="running"))
    pictures = [result.frame.image for result in running]
    results = list(austream.iter_results(smile_clip))
    for n in (20, 21, 3, 44):
        assert np.array_equal(results[n].frame.image, pictures[n])
    assert np.array_equal(pickle.loads(pickle.dumps(results[20])).frame.image, pictures[20])
