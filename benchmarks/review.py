"""austream review in a real browser, on 720p video: opening, jumping and correcting."""

import json
import random
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

from austream.tables.sidecar import locate
from benchmarks.inputs import MEGABITS, Inputs, fitted
from benchmarks.timing import AUSTREAM, analysis, print_table

_SHORT, _HOUR = 1350, 108_000  # frames
_CAMERAS_KEYS, _X264_KEYS = 30, 250  # frames apart
_JUMPS, _STEPS, _CORRECTIONS = 60, 30, 5
_OPENING, _OPENINGS = "the first frame shows, from the command's start", 5
_FIRST_FRAME_SHOWS = "() => document.getElementById('pictures').dataset.frame === '1'"
_LOOK_MILLISECONDS = 1000  # at each episode
_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# Returns the seconds from an event to the paint of the frame that the cursor is then on.
_TIME_TO_FRAME = """kind => {
  window.timing = new Promise((resolve) => addEventListener(kind, () => {
    const [start, pictures] = [performance.now(), document.getElementById("pictures")];
    const observer = new MutationObserver(() => {
      const cursor = document.querySelector(".time").textContent;
      if (!cursor.endsWith(` ${pictures.dataset.frame}`)) return;
      observer.disconnect();
      requestAnimationFrame(() => resolve((performance.now() - start) / 1000));
    });
    observer.observe(pictures, { attributeFilter: ["data-frame"] });
  }, { once: true, capture: true }));
}"""


def run(inputs: Inputs) -> None:
    for frames, key_frames in (
        (_SHORT, _CAMERAS_KEYS),
        (_HOUR, _CAMERAS_KEYS),
        (_HOUR, _X264_KEYS),
    ):
        print(f"{frames:,} frames, with a key frame every {key_frames}:\n")
        _measure(_result(inputs, frames, key_frames))


def _measure(csv: Path) -> None:
    timings = {_OPENING: []}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=_OFFLINE
        )
        for _ in range(_OPENINGS):
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            start = time.perf_counter()
            command = [*AUSTREAM, "review", csv, "--no-browser"]
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
                try:
                    address = server.stdout.readline().strip()
                    page.goto(address)
                    # It looks at each paint, where waiting for a selector looks ever more seldom.
                    page.wait_for_function(_FIRST_FRAME_SHOWS)
                    timings[_OPENING].append(time.perf_counter() - start)
                    if len(timings[_OPENING]) == _OPENINGS:
                        timings |= _use(page)
                finally:
                    server.terminate()
                    page.close()
    rows = [
        (name, statistics.median(own), np.quantile(own, 0.95), max(own))
        for name, own in timings.items()
    ]
    print_table(("seconds until", "median", "95%", "most"), rows)


def _use(page: Page) -> dict[str, list[float]]:
    axis = page.locator(".axis").bounding_box()

    def to_frame(kind: str, act: Callable[[], None]) -> float:
        page.evaluate(_TIME_TO_FRAME, kind)
        act()
        return page.evaluate("timing")

    def accept() -> None:
        page.keyboard.press("y")
        page.wait_for_selector(f".step >> nth={len(saved)}", state="attached")

    places = random.Random(0).sample(range(2, int(axis["width"]) - 2), _JUMPS)
    jumps = [
        to_frame("pointerup", lambda x=x: page.mouse.click(axis["x"] + x, axis["y"] + 30))
        for x in places
    ]
    steps = {
        f"a step {way} shows its frame": [
            to_frame("keydown", lambda key=key: page.keyboard.press(key)) for _ in range(_STEPS)
        ]
        for way, key in (("on", "ArrowRight"), ("back", "ArrowLeft"))
    }
    episodes = []
    for _ in range(_STEPS):
        page.wait_for_timeout(_LOOK_MILLISECONDS)
        episodes.append(to_frame("keydown", lambda: page.keyboard.press("n")))
    saved: list[float] = []
    for _ in range(_CORRECTIONS):
        saved.append(_timed(accept))
    return {
        "a jump to the next episode shows its frame": episodes,
        "a click anywhere shows its frame": jumps,
        **steps,
        "a correction is saved and shown": saved,
    }


def _timed(act: Callable[[], None]) -> float:
    start = time.perf_counter()
    act()
    return time.perf_counter() - start


def _result(inputs: Inputs, frames: int, key_frames: int) -> Path:
    """The video repeats one piece, so its result is that piece's, repeated too."""
    piece = inputs.encoded(
        f"720p_key{key_frames}",
        lambda picture: fitted(picture, 1280, 720),
        megabits=MEGABITS[720],
        key_frames=key_frames,
    )
    video, csv = inputs.repeated(piece, frames), inputs.folder / "review.csv"
    csv.with_suffix(".review.json").unlink(missing_ok=True)
    subprocess.run(analysis(piece, csv), check=True)
    header, *lines = csv.read_text().splitlines()
    cells = [line.split(",", 3) for line in lines]
    rows = (f"{n + 1},0,{n / 30:.6f},{cells[n % len(cells)][3]}" for n in range(frames))
    csv.write_text("\n".join([header, *rows, ""]))
    record = json.loads(csv.with_suffix(".json").read_text())
    record["input"] |= locate(video, csv)
    record["rows"] = record["frames"]["analysed"] = frames
    csv.with_suffix(".json").write_text(json.dumps(record))
    return csv
