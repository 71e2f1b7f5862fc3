import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.support.results import steady, write_result

HOSTILE = "<img src=x onerror=alert(1)> {{7*7}} & \"q'"
TIME_SPAN = "(({start, end}) => end - start)(Bokeh.documents[0].get_model_by_name('time 0'))"
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@pytest.fixture(scope="module")
def browser():
    program = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not program:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def page(browser):
    """An offline page. It must ask for nothing but files, and raise no error and no dialog."""
    page = browser.new_context(offline=True, viewport={"width": 1300, "height": 1200}).new_page()
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on(
        "request", lambda r: r.url.startswith(("file:", "data:", "blob:")) or faults.append(r.url)
    )
    yield page
    assert not faults


def visit(page, name):
    page.goto(Path(name).absolute().as_uri())


def wait_for_chart(page):
    page.wait_for_function("window.Bokeh?.documents[0]?.is_idle")


def test_a_recordings_page_stands_alone_zooms_and_shows_no_face(cli, page, smile_clip):
    cli(smile_clip, "-o", "talk.csv")
    cli("report", "talk.csv")
    Path("elsewhere").mkdir()
    visit(page, shutil.move("talk.html", "elsewhere"))
    wait_for_chart(page)
    assert page.evaluate(TIME_SPAN) == pytest.approx(1.5, abs=1e-3)
    box = page.locator(".bk-Figure").bounding_box()
    page.mouse.move(box["x"] + 500, box["y"] + 200)
    page.mouse.down()
    page.mouse.move(box["x"] + 700, box["y"] + 220, steps=5)
    page.mouse.up()
    assert page.evaluate(TIME_SPAN) < 0.5
    assert "AU12 Lip corner puller\t0.50" in page.inner_text("body")
    assert "not been validated against certified" in page.inner_text("#methods")
    assert page.locator("img").count() == 0


def test_pictures_come_only_when_asked(cli, page, smile_clip):
    cli(smile_clip, "-o", "talk.csv")
    cli("report", "talk.csv", "--pictures", smile_clip)
    visit(page, "talk.html")
    assert (
        page.locator("figure", has_text="AU12")
        .locator("img")
        .evaluate("image => image.naturalHeight")
        == 200
    )


def test_a_studys_index_links_its_pages_and_names_stay_text(cli, page):
    write_result(Path(f"results/{HOSTILE}.csv"), steady((5, {}), (5, {12: 3})))
    write_result(Path("results/still.csv"), steady((1, {})))
    cli("report", "results", "-o", "my #1 study.html", check=False).failed_with("still.csv")
    visit(page, "my #1 study.html")
    assert "Failed" in page.locator("tr", has_text="still").inner_text()
    page.get_by_role("link", name=HOSTILE).click()
    wait_for_chart(page)
    assert page.inner_text("h1") == HOSTILE
    page.get_by_role("link", name="All recordings").click()
    assert page.inner_text("h1") == "2 recordings"


def test_a_browser_plays_the_overlay(cli, page, smile_clip):
    cli(smile_clip, "--overlay", "out.mp4")
    Path("player.html").write_text('<video src="out.mp4" autoplay muted></video>')
    visit(page, "player.html")
    page.wait_for_function("document.querySelector('video').ended")
    assert page.evaluate("document.querySelector('video').duration") == pytest.approx(1.5, abs=0.05)
