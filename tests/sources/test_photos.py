import struct
import zlib
from pathlib import Path

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image

import austream
from austream.sources.photo_file import read_photo
from tests.support.media import column, read_rows, write_photo
from tests.support.renders import scaled, scene, still

EXIF_ORIENTATION = 0x0112


def test_photos_as_cameras_and_editors_save_them(cli):
    smile = Image.fromarray(still("smile"))
    sideways = Image.Exif()
    sideways[EXIF_ORIENTATION] = 6
    smile.rotate(90).save("exif.JPG", exif=sideways, quality=95)
    smile.convert("L").save("grey.png")
    smile.convert("RGBA").save("alpha.png")
    smile.convert("CMYK").save("顔 é.jpeg", quality=95)
    write_photo(Path("deep.tif"), still("smile").astype(np.uint16) * 257)
    names = ["exif.JPG", "grey.png", "alpha.png", "顔 é.jpeg", "deep.tif"]
    cli(*names)
    rows = read_rows(Path("faces.csv"))
    assert [row["file"] for row in rows] == names
    assert column(rows, "AU12_r") == pytest.approx(column(rows, "AU12_r")[2], abs=0.4)
    assert column(rows, "pose_Rz") == pytest.approx(0, abs=0.05)
    assert column(rows, "AU12_c").all()
    assert {row[f"AU45_{suffix}"] for row in rows for suffix in "rcp"} == {""}


def test_a_bad_photo_costs_only_its_own_row(cli):
    for name in ("a.jpg", "cut.jpg", "c.jpg"):
        write_photo(Path(name), still())
    Path("cut.jpg").write_bytes(Path("cut.jpg").read_bytes()[:3000])
    cli("a.jpg", "cut.jpg", "c.jpg", check=False).failed_with("cut.jpg", "damaged")
    assert [(row["frame"], row["file"]) for row in read_rows(Path("faces.csv"))] == [
        ("1", "a.jpg"),
        ("3", "c.jpg"),
    ]


def test_a_name_stays_text_in_a_spreadsheet_and_a_terminal(cli):
    names = ["=1+1,nan.png", "@a\x1b[2J.png"]
    for name in names:
        write_photo(Path(name), still())
    cli(*names)
    assert [row["file"] for row in read_rows(Path("faces.csv"))] == [
        "./=1+1,nan.png",
        "./@a\\x1b[2J.png",
    ]
    assert "\x1b" not in cli("gone\x1b[2J.png", check=False).err


def test_each_photo_stands_alone():
    smile = write_photo(Path("a.png"), still("smile"))
    other = write_photo(Path("b.png"), still("wince", "m_white"))
    assert austream.analyze([other, smile])["AU12_r"][1] == austream.analyze(smile)["AU12_r"][0]


def test_a_face_that_fills_the_photo_or_a_huge_photo_is_found():
    tight = write_photo(Path("tight.png"), still("smile")[75:250, 85:235])
    huge = write_photo(
        Path("huge.jpg"), scene((scaled(still("smile"), 9), 900, 100), size=(6000, 4000))
    )
    assert austream.analyze([tight, huge])["AU12_c"].tolist() == [1, 1]


@pytest.mark.parametrize("orientation", [1, 3, 6, 8])
@pytest.mark.parametrize("name", ["phone.HEIC", "web.avif"])
def test_a_phones_photo_comes_upright(name, orientation):
    """Both formats keep the turn in a box of their own, which their encoders make from EXIF."""
    upright, exif = still("smile")[:, 20:-20], Image.Exif()
    stored = Image.fromarray(np.rot90(upright, {1: 0, 3: 2, 6: 1, 8: 3}[orientation]))
    exif[EXIF_ORIENTATION] = orientation
    if name.endswith("avif"):
        stored.save(name, exif=exif, quality=95, speed=10)
    else:
        heif = pillow_heif.from_bytes("RGB", stored.size, stored.tobytes())
        heif.save(name, exif=exif.tobytes(), quality=80)
    assert (b"irot" in Path(name).read_bytes()) == (orientation != 1)
    assert np.abs(read_photo(Path(name)) - upright.astype(int)).mean() < 3
    table = austream.analyze(name)
    assert (table["AU12_c"][0], table["pose_Rz"][0]) == pytest.approx((1, 0), abs=0.05)
    assert ".heic" not in Image.registered_extensions()


def test_sixteen_bit_grey_keeps_its_tones():
    grey = still()[..., 1]
    for name in ("deep.png", "deep.tif", "deep.pgm"):
        cv2.imwrite(name, grey.astype(np.uint16) * 257)
        assert np.array_equal(read_photo(Path(name))[..., 0], grey)


def test_a_giant_is_refused_from_its_header(cli):
    """This one has no pixels at all, so any attempt to decode it would call it damaged."""

    def chunk(kind, content):
        checked = kind + content
        return struct.pack(">I", len(content)) + checked + struct.pack(">I", zlib.crc32(checked))

    for name, size in (("giant.png", (30_000, 30_000)), ("phone.png", (16_320, 12_240))):
        header = chunk(b"IHDR", struct.pack(">IIBBBBB", *size, 1, 0, 0, 0, 0))
        Path(name).write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", b""))
    cli("giant.png", check=False).failed_with("giant.png", "30000x30000", "210 million")
    cli("phone.png", check=False).failed_with("phone.png", "damaged")


def test_photos_give_the_same_rows_on_one_core_and_on_several(cli):
    titles = ["rest", "smile", "wince", "surprise", "glasses"] * 8
    photos = [write_photo(Path(f"{n}.png"), still(title)) for n, title in enumerate(titles)]
    alone, shared = (cli(*photos, "-o", "-", "--landmarks", "--jobs", n).out for n in (1, 3))
    assert alone.count("\n") == 1 + len(photos)
    assert alone == shared
