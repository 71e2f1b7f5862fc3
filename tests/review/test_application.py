import json
import re
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from austream.study.results import find_results
from tests.support.browsers import HOSTILE, PHONE, lane, pixels, point_at
from tests.support.media import column, read_rows, write_video
from tests.support.renders import scene, script
from tests.support.results import steady, write_result


def opened(page, served, suffix=""):
    page.goto(served.address + suffix)
    page.wait_for_selector("#pictures[data-frame]")
    return page


def press(page, keys, then=None):
    for key in keys.split():
        page.keyboard.press(key)
    if then:
        expect(page.locator("#message")).to_contain_text(then)


def shows(page, frame):
    expect(page.locator("#pictures")).to_have_attribute("data-frame", str(frame))


def present(csv, unit, face=0):
    table = find_results([csv])[0].table()
    return table["frame"][(table[f"AU{unit:02d}_c"] == 1) & (table["face_id"] == face)].tolist()


def choose(page, words):
    press(page, "/")
    expect(page.locator("#episodes input")).to_be_focused()
    page.keyboard.type(words)
    press(page, "Enter n")


def test_the_frame_shown_is_the_csvs_also_with_a_variable_rate_and_rotation(cli, page, serve):
    frames = [scene((own, 60, 20), size=(400, 400)) for own in script(("rest", 20), ("smile", 20))]
    for number, frame in enumerate(frames, 1):  # A bar at the foot spells the number in bits.
        frame[-30:] = np.repeat(255 * (number >> np.arange(8) & 1), 50)[:, None]
    write_video(
        Path("turned.mp4"),
        [np.rot90(frame, -1) for frame in frames],
        times=np.cumsum([20, 45, 33, 200] * 10).tolist(),
        options={"preset": "medium", "g": "12"},
        prepare=lambda stream: stream.set_display_rotation(90),
    )
    cli("turned.mp4", "-o", "out.csv", "--start", 0.2)
    rows = {int(row["frame"]): row for row in read_rows(Path("out.csv"))}
    opened(page, serve("out.csv"))
    first = min(rows)
    steps = [("End", 40), ("ArrowLeft " * 3, 37), ("Home", first), ("ArrowRight " * 20, first + 20)]
    for keys, number in steps:
        press(page, keys)
        shows(page, number)
        picture = pixels(page.locator("#whole canvas"))
        side = min(picture.shape[:2])
        left, top = (picture.shape[1] - side) / 2, (picture.shape[0] - side) / 2
        bits = picture[int(top + side - 8), (left + side * np.arange(0.5, 8) / 8).astype(int), 0]
        assert (bits > 128) @ 2 ** np.arange(8) == number
        expect(page.locator(".time")).to_contain_text(f"frame {number}")
        shown = float(lane(page, "AU12").locator("output").inner_text())
        assert shown == pytest.approx(float(rows[number]["AU12_r"]), abs=0.06)


def test_boxes_hold_the_faces(cli, pair, serve):
    cli("study/pair.mp4", "--faces", 2, "--face", "left", "--landmarks", "-o", "points.csv")
    boxes = json.loads(serve().get("api/recordings/0/frames/24").headers["Face-Boxes"])
    rows = [row for row in read_rows(Path("points.csv")) if row["frame"] == "25"]
    assert len(boxes) == len(rows) == 2
    for box, row in zip(boxes, rows, strict=True):
        points = np.array([[float(row[f"{axis}_{n}"]) for axis in "xy"] for n in range(68)]) / 800
        reach = abs(points - (box["x"], box["y"])).max()
        assert 0.3 * box["side"] < reach < 0.53 * box["side"]


def test_playing_ends_on_the_last_frame_and_the_rest_stands_beside(page, pair, serve):
    opened(page, serve())
    press(page, "End Shift+ArrowLeft [", then="0.5")
    shows(page, 80)
    press(page, "Space")
    shows(page, 90)
    expect(page.locator("#rest")).to_contain_text("At rest")
    rest, now = (pixels(page.locator(f"#{name} canvas")).astype(int) for name in ("rest", "now"))
    press(page, "f")
    expect(page.locator("#now")).to_contain_text("Face 1, on the right")
    other = pixels(page.locator("#now canvas"))
    assert abs(rest.mean() - now.mean()) < 2 < 10 < abs(other.mean() - now.mean())


def test_episodes_are_corrected_from_the_keyboard(page, pair, serve):
    before = pair.read_bytes()
    opened(page, serve())
    doubts = page.locator("#episodes tbody td:nth-child(6)").all_inner_texts()
    assert len(set(doubts)) > 2
    assert doubts == sorted(doubts, reverse=True)
    choose(page, "face0 au12")
    press(page, "r", then="Saved: reject AU12 of face 0, frames 21-35")
    assert present(pair, 12) == []
    press(page, "Control+z", then="Undone")
    assert present(pair, 12) == [*range(21, 36)]
    press(page, "Home" + " Shift+ArrowRight" * 3 + " i t", then="Saved: trim")
    assert present(pair, 12) == [*range(31, 36)]
    press(page, "End o ArrowLeft ArrowLeft i 4", then="Saved: add")
    expect(lane(page, "AU12").locator("output")).to_have_text("4.0")
    press(page, "u k", then="Redone")
    assert present(pair, 12) == [*range(31, 36), 88, 89, 90]
    press(page, "Home i ArrowRight o x", then="Saved: exclude face 0, frames 1-2")
    expect(lane(page, "Confidence").locator("output")).to_have_text("excluded")
    press(page, "i a", then="excluded in all of them")
    press(page, "Escape t", then="Mark a span first")
    assert present(pair, 12, face=1) == [*range(41, 56)]
    assert pair.read_bytes() == before


def test_ids_are_named_split_and_merged(page, pair, serve):
    opened(page, serve())
    press(page, "w")
    page.locator("dialog input").fill(HOSTILE)
    press(page, "Enter", then="Saved: name")
    expect(page.locator("#now")).to_contain_text(HOSTILE)
    press(page, "s", then="no frame before")
    press(page, "End Shift+ArrowLeft s", then="Saved: split face 0 at frame 80")
    for into, answer in [("1", "both in frame 80"), ("0", "Saved: merge face 2 with face 0")]:
        page.get_by_role("button", name="Faces").click()
        page.locator("#faces tr", has_text="Face 2").click()
        press(page, "m")
        page.locator("dialog select").select_option(into)
        press(page, "Enter", then=answer)
    expect(page.locator(".face")).to_have_count(2)


def test_a_second_tab_loses_nothing_and_changes_nothing_unseen(new_page, pair, serve):
    first, second = (opened(new_page(), serve()) for _ in range(2))
    for page, words in [(first, "face0 au12"), (second, "face0 au04")]:
        choose(page, words)
    press(first, "r", then="Saved")
    press(second, "r", then="changed elsewhere")
    assert present(pair, 4)
    press(second, "r", then="Saved: reject AU04")
    assert present(pair, 4) == present(pair, 12) == []


def test_graded_frames_recalibrate_at_once_and_are_exported(page, pair, serve):
    opened(page, serve())
    press(page, "e")
    frames = []
    for more in range(5, -1, -1):
        expect(page.locator("#coding")).to_contain_text(f"{more} more")
        frames.append(int(re.search(r"Frame (\d+)", page.inner_text("#coding"))[1]))
        shows(page, frames[-1])
        expect(page.locator("#timeline")).to_be_hidden()
        assert not any(page.locator(".grading output").all_inner_texts())
        press(page, "b Enter")  # To this coder, the inner brows are always raised.
    expect(page.locator("#coding")).to_contain_text("recalibrated from 6 coded frames")
    assert float(lane(page, "AU01").locator("output").inner_text()) == pytest.approx(2, abs=0.5)
    assert any(21 <= frame <= 35 for frame in frames)
    assert any(61 <= frame <= 75 for frame in frames)
    assert present(pair, 1, face=1) == []
    press(page, "g")
    with page.expect_download() as saved:
        page.get_by_role("link", name="Save the teaching codes").click()
    rows = read_rows(saved.value.path())
    assert column(rows, "frame").tolist() == sorted(frames)
    assert {(row["AU01_r"], row["AU02_r"]) for row in rows} == {("2", "")}
    assert Path(rows[0]["file"]).samefile("study/pair.mp4")


def test_a_random_sample_gives_the_agreement(cli, page, pair, serve):
    opened(page, serve())
    press(page, "d")
    smiles, title = [range(21, 36), range(41, 56)], page.locator("#coding .bar button").first
    smiling = []
    while len(smiling) < 10 or sum(smiling) < 3:
        expect(title).to_contain_text("random sample")
        expect(page.locator("#timeline")).to_be_hidden()
        text = title.inner_text()
        frame, face = map(int, re.findall(r"\d+", text))
        smiling.append(frame in smiles[face])
        press(page, "ArrowDown " * 8 + ("c" if smiling[-1] else "0") + " Enter")
        expect(page.locator("#coding")).not_to_contain_text(text)
    press(page, "Escape g")
    expect(page.locator("#agreement tr", has_text="AU12")).to_contain_text("1.00 (1.00 to 1.00)")
    cli("report", pair)
    assert f"graded {len(smiling)} randomly" in Path("pair.mp4.html").read_text(encoding="utf-8")


def test_recordings_are_listed_doubtful_first_and_open_without_a_video(page, serve):
    write_result(Path("results/clean.csv"), steady((20, {})))
    write_result(Path(f"results/x{HOSTILE}.csv"), steady((5, {12: 2}), (15, None)))
    page.goto(serve().address)
    page.wait_for_selector("#agreement h2")
    assert page.locator("#recordings a").all_inner_texts() == [f"x{HOSTILE}", "clean"]
    press(page, "ArrowDown Enter")
    expect(page.locator("h1")).to_have_text(f"x{HOSTILE}")
    expect(page.locator("#whole")).to_contain_text("has no JSON")
    press(page, "n r", then="Saved: reject AU12")
    press(page, ".")
    expect(page.locator("h1")).to_have_text("clean")


def test_an_episode_is_rejected_by_touch_on_a_phone(new_page, pair, serve):
    page = opened(new_page(PHONE), serve())
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.touchscreen.tap(*point_at(page, 2.75, "AU12"))
    shows(page, 28)
    page.get_by_role("button", name="Reject").tap()
    expect(page.locator("#message")).to_contain_text("Saved")
    assert present(pair, 12) == []


def test_another_sites_page_gets_nothing_even_with_the_key(browser, pair, serve):
    served, elsewhere = serve(), serve()
    body = json.dumps(served.body(change={"action": "name", "face": 0, "name": "x"}))
    with browser.new_context(bypass_csp=True) as context:
        page = context.new_page()
        page.goto(elsewhere.address + "api/recordings")  # Another port is another origin.
        loaded = page.evaluate(
            """async ([api, body]) => {
                const post = {method: "POST", mode: "no-cors", body};
                await fetch(api + "changes", post).catch(() => {});
                const image = Object.assign(new Image(), {src: api + "frames/0"});
                return image.decode().then(() => true, () => false);
            }""",
            [served.address + "api/recordings/0/", body],
        )
    assert not loaded
    assert not pair.with_suffix(".review.json").exists()


def test_a_click_within_a_pixel_of_a_key_frame_goes_to_it(cli, page, serve):
    write_video(Path("long.mp4"), [scene(size=(64, 48))] * 6000, options={"g": "1000"})
    cli("long.mp4", "-o", "out.csv")
    axis = opened(page, serve("out.csv")).locator(".axis").bounding_box()
    middle, y = axis["x"] + axis["width"] / 2, axis["y"] + 30
    page.mouse.click(middle + 0.5, y)
    shows(page, 3001)
    page.mouse.click(middle + 20, y)
    expect(page.locator("#pictures")).not_to_have_attribute("data-frame", "3001")
    shown = int(page.locator("#pictures").get_attribute("data-frame"))
    assert shown == pytest.approx(3001 + 20 * 6000 / axis["width"], abs=10)
