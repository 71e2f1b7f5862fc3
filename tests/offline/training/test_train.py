import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from pgmpy.readwrite import BIFReader

import austream
from austream.analysis.analyzer import Analyzer
from austream.facs.units import UNITS, Region, code
from austream.model.file import load_model
from austream.model.model import expand
from austream.sources.video import Video
from offline.data.databases import disfa, labels_csv, mmi
from offline.data.extraction import FeatureCache
from offline.data.published import read_table
from offline.training.prediction import measure
from tests.support.databases import SEQUENCE
from tests.support.media import column, read_rows, write_photo, write_text
from tests.support.renders import scene

SMILING = [0] * 15 + [1] * 15 + [0] * 15


@pytest.mark.parametrize("key", ["ckplus", "mmi", "mcmaster", "disfa", "labels"])
def test_each_database_trains_a_model_that_analyses_a_video(cli, database, cached, smile_clip, key):
    cli("train", f"--{key}", database(key), *cached, "-o", "own.model")
    cli(smile_clip, "--model", "own.model", "-o", "out.csv")
    rows, model = read_rows(Path("out.csv")), load_model(Path("own.model"))
    assert column(rows, "AU12_c").tolist() == SMILING
    assert not column(rows, "AU04_c").any()
    assert [name for name in rows[0] if name.endswith("_c")] == [
        f"AU{unit:02d}_c" for unit in (*model.units, *[45] * (43 in model.units))
    ]
    assert ("AU12_r" in rows[0]) == (key != "mmi")
    assert ("AU25_r" in rows[0]) == (key not in ("mmi", "ckplus"))
    assert model.uses_baseline


def test_a_mix_treats_uncoded_aus_as_missing(cli, database, cached):
    sources = "--mcmaster", database("mcmaster"), "--disfa", database("disfa")
    cli("train", *sources, *cached, "--groups", "1,2/6,12", "--gamma", 0.1, "-o", "mix.model")
    model = load_model(Path("mix.model"))
    assert [group for group in model.provenance["groups"] if len(group) > 1] == [[1, 2], [6, 12]]
    # McMaster codes no AU1 and DISFA no AU7, in the same pictures. As absences they would halve.
    table = austream.analyze(
        next(database("disfa").rglob("LeftVideoSN003*")), austream.Settings(model="mix.model")
    )
    assert table["AU01_r"][SEQUENCE.index("surprise")] == pytest.approx(4, abs=0.5)
    assert table["AU07_r"][SEQUENCE.index("wince")] == pytest.approx(4, abs=0.5)


def test_training_sees_the_features_and_baselines_that_use_does(database, tmp_path):
    recording = disfa.read(database("disfa")).recordings[2]
    [entry] = FeatureCache(tmp_path / "cache").extract([recording], jobs=2, quiet=True)
    model = load_model()
    analyzer = Analyzer(model, austream.Settings())
    readings = np.concatenate([own for _, own in analyzer.read(Video(recording.footage.path))])
    participant = analyzer.participant(0, stills=False)
    participant.learn_rest(readings)
    absolute, relative = readings["outputs"].swapaxes(0, 1)
    relative = relative - participant.rest().values[1] + model.heads[1].bias
    trained_on = measure(entry, entry.found, model.heads, model.bases).measurements
    assert trained_on[:, 0] == pytest.approx(absolute, abs=0.02)
    # Use has a rest for each AU, and training one for the whole face.
    assert np.abs(trained_on[:, 1] - relative).mean() < 0.05
    assert set(entry.settled) == {participant.rest().settled}


def test_a_trained_model_keeps_each_au_to_its_own_half_of_the_face(cli, database, cached):
    cli("train", "--disfa", database("disfa"), *cached, "--gamma", 0.1, "-o", "own.model")
    for model in (load_model(Path("own.model")), load_model()):
        points = model.features.points
        brow, lip = (2 * points.index(point) + 1 for point in (105, 14))
        upper = np.array([UNITS[unit].region is Region.EYE for unit in model.units])
        mouth = np.array([UNITS[unit].region is Region.MOUTH for unit in model.units])
        moved = np.tile(np.load(next(cached[1].glob("*.npz")))["absolute"][0], (3, 1)).astype(float)
        moved[1, brow] += 3
        moved[2, lip] += 3
        for head in model.heads:
            by_brow, by_lip = np.abs(
                head(expand(model.bases, moved[1:])) - head(expand(model.bases, moved[0]))
            )
            assert by_lip[upper].max() < 1e-9 < 1e-4 < by_brow[upper].max()
            assert by_brow[mouth].max() < 1e-9 < 1e-4 < by_lip[mouth].max()
        assert all(upper[p] == upper[n] for n, own in enumerate(model.prior.parents) for p in own)


@pytest.mark.parametrize(("neutral", "settled"), [("none", 0), ("AUTO", 1)])
def test_a_label_files_neutral_can_be_none_or_auto(smile_clip, tmp_path, neutral, settled):
    lines = f"file,frame,subject,neutral,AU12\n{smile_clip},20,ann,{neutral},3\n"
    recordings = labels_csv.read([write_text(Path("codes.csv"), lines)]).recordings
    [entry] = FeatureCache(tmp_path / "cache").extract(recordings, jobs=1, quiet=True)
    assert entry.settled.tolist() == [settled]


def test_sideways_and_mirrored_mmi_clips_give_the_frontal_face(database, tmp_path):
    recordings = mmi.read(database("mmi")).recordings[:9:3]
    model = load_model()
    for entry in FeatureCache(tmp_path / "cache").extract(recordings, jobs=1, quiet=True):
        assert entry.found.all()
        peak = entry.array("absolute")[entry.recording.key_frames][0]
        assert model.heads[0](expand(model.bases, peak)).argmax() in (8, 16)  # AU12 or AU25


def test_a_rerun_extracts_only_what_is_new_and_workers_change_nothing(cli, database):
    root = Path(shutil.copytree(database("labels").parent, "lab"))
    command = "train", "--labels", root / "codes.csv", "--gamma", 0.1, "--overwrite"
    cli(*command, "--jobs", 2, "-o", "two.model")
    stamps = {path: path.stat().st_mtime_ns for path in Path("austream-cache").glob("*.npz")}
    lost = min(stamps)
    lost.write_bytes(lost.read_bytes()[:100])
    cli(*command, "--jobs", 1, "-o", "one.model")
    assert [path for path, stamp in stamps.items() if path.stat().st_mtime_ns != stamp] == [lost]
    assert Path("one.model").read_bytes() == Path("two.model").read_bytes()

    write_photo(root / "m_white/smile.png", scene())
    assert "1 labelled frame" in cli(*command, "-o", "one.model").err
    assert [row["file"] for row in read_rows(Path("austream-cache/frames_without_face.csv"))] == [
        str(root / "m_white/smile.png")
    ]


def test_a_failed_run_leaves_the_earlier_model(cli, database):
    root = Path(shutil.copytree(database("labels").parent, "lab"))
    (root / "m_white/smile.png").write_text("not a photo")
    Path("own.model").write_text("earlier")
    command = "train", "--labels", root / "codes.csv", "--jobs", 1, "-o", "own.model"
    cli(*command, check=False).failed_with("own.model", "--overwrite")
    cli(*command, "--overwrite", check=False).failed_with("smile.png")
    assert Path("own.model").read_text() == "earlier"


def test_info_describes_a_model_and_exports_its_network(cli, database, cached):
    cli("train", "--disfa", database("disfa"), *cached, "--gamma", 0.1, "-o", "own.model")
    shown = cli("info", "own.model", "--bif", "net.bif", "--picture", "net.png").out
    assert re.search(r"DISFA +6 +131", shown)
    assert re.search(r"AU12 +Lip corner puller +intensity +24 +[01]\.\d\d", shown)
    model, network = load_model(Path("own.model")), BIFReader("net.bif").get_model()
    names = [f"AU{unit:02d}" for unit in model.units]
    edges = {(names[p], names[child]) for child, own in enumerate(model.prior.parents) for p in own}
    assert set(network.edges) == edges != set()
    assert all(re.search(f"{parent} +{child}", shown) for parent, child in edges)
    assert Path("net.png").read_bytes().startswith(b"\x89PNG")


def test_info_gives_the_default_models_standing_on_real_faces(cli):
    shown = cli("info").out
    assert "model-labelled" in shown
    assert re.search(r"AU23 +Lip tightener \(unproven\)", shown)


def test_the_default_model_marks_the_aus_that_its_standing_does():
    unproven = [row["AU"] for row in read_table("standing.csv") if row["standing"] == "unproven"]
    assert list(map(code, load_model().provenance["unproven"])) == unproven != []


def test_a_recipe_names_what_it_lacks(cli, tmp_path):
    recipe = Path(__file__).parents[3] / "calibration/default.toml"
    cli("train", "--recipe", recipe, "--assets", tmp_path, "-o", "m", check=False).failed_with(
        "ICT-FaceKit", "docs/"
    )
    Path("bad.toml").write_text("seed = 1")
    cli("train", "--recipe", "bad.toml", "--assets", tmp_path, "-o", "m", check=False).failed_with(
        "bad.toml", "gamma"
    )
