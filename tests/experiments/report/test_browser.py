"""The page in a real browser."""

import shutil

import pytest
from experiments.support import copy_stored

from oresund.experiments import write_report

PHONE = {"width": 360, "height": 800}


@pytest.fixture
def tab():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs Playwright")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        yield browser.new_context(offline=True, viewport=PHONE).new_page()
        browser.close()


def test_the_page_loads_alone_without_a_fault_and_its_video_plays(tab):
    name = "<script>alert(1)<script>" + "long" * 20
    report = write_report(copy_stored(name), copy_stored("b", settings={"gamma": 0.5}))
    shutil.rmtree(report.folder)
    faults, requests, address = [], [], report.page.resolve().as_uri()
    for event in ("console", "pageerror", "dialog", "requestfailed"):
        tab.on(event, lambda fault: faults.append(fault))
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(address)

    video = tab.locator("video").first
    video.scroll_into_view_if_needed()  # it starts by itself, once it is in view
    tab.wait_for_function("video => video.currentTime > 0.2", arg=video.element_handle())
    assert video.evaluate("video => video.getVideoPlaybackQuality().totalVideoFrames") > 1
    assert tab.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert tab.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert tab.get_by_text(name).first.is_visible()
    with tab.expect_download() as download:
        tab.get_by_text("CSV").first.click()
    assert download.value.path().read_text().startswith('"task"')
    assert faults == []
    assert [url for url in requests if not url.startswith("data:")] == [address]
