"""Read the built book in Chromium, from local files, with every host name unresolvable."""

import os
import re
import shutil
import sys
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

pytestmark = pytest.mark.browser

ROOT = Path(__file__).parents[2]
BOOK = Path(os.environ.get("CTLIB_BOOK", ROOT / "_build/html")).resolve()
PAGES = sorted(path.relative_to(BOOK).as_posix() for path in BOOK.glob("book/**/*.html"))

STRAY = re.compile(r"\w+Warning: |Traceback \(most|\d+%\||\d(it/s|s/it)\b")
LOCAL_PATH = re.compile("|".join([re.escape(f"{ROOT}/"), re.escape(sys.prefix), "/tmp/ipykernel"]))
RAW_MARKUP = re.compile(r"\\[a-z]+\{|\\[(\[]|\$\$|\{[a-z:]+\}`|\bnan\b|np\.float")
PROSE = """
const article = document.querySelector("article").cloneNode(true);
article.querySelectorAll("pre, code, mjx-container, script, style").forEach(e => e.remove());
return article.textContent;
"""
LINKS = "return [...document.querySelectorAll('a[href]')].map(a => a.href)"
BAD_IMAGES = """
return [...document.querySelectorAll("article img")].filter(i => !i.alt || !i.naturalWidth).length
"""
# Text whose lightness is close to that of the first opaque ground behind it.
FAINT_TEXT = """
const channels = colour => colour.match(/[\\d.]+/g).map(Number);
const light = ([r, g, b]) => (0.3 * r + 0.6 * g + 0.1 * b) / 255;
const ground = element => {
  const colour = channels(getComputedStyle(element).backgroundColor);
  return colour[3] < 1 && element.parentElement ? ground(element.parentElement) : colour;
};
return [...document.querySelectorAll("article :is(p, td, th, figcaption)")]
  .filter(e => Math.abs(light(channels(getComputedStyle(e).color)) - light(ground(e))) < 0.3)
  .map(e => e.textContent);
"""


@pytest.fixture(scope="module")
def browser():
    from selenium import webdriver

    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    assert chromium and driver, "put chromium and chromedriver on PATH"
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    flags = ["headless", "disable-gpu", "disable-dev-shm-usage", "disable-component-update"]
    flags += ["disable-background-networking", "host-resolver-rules=MAP * ~NOTFOUND"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("no-sandbox")
    for flag in flags:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


@cache
def anchors(page):
    return set(re.findall(r'\bid="([^"]+)"', page.read_text()))


def broken(link):
    url = urlsplit(link)
    if url.scheme != "file":
        return False
    path = Path(unquote(url.path))
    return not path.is_file() or bool(url.fragment and unquote(url.fragment) not in anchors(path))


def test_the_book_is_built_and_its_notebooks_download():
    assert PAGES, "run `make book` first"
    for notebook in ROOT.glob("notebooks/*.ipynb"):
        source = f"_sources/book/{notebook.name}"
        assert source in (BOOK / "book" / f"{notebook.stem}.html").read_text()
        assert not LOCAL_PATH.findall((BOOK / source).read_text())


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("width", [1280, 375])
@pytest.mark.parametrize("page", PAGES)
def test_a_page_reads_cleanly(browser, page, width, theme):
    screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    scheme = {"name": "prefers-color-scheme", "value": theme}
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [scheme]})
    browser.get((BOOK / page).as_uri())
    run = browser.execute_script
    run("return window.MathJax?.startup?.promise.then(() => true)")

    assert [entry["message"] for entry in browser.get_log("browser")] == []
    assert run("return document.documentElement.dataset.theme") == theme
    assert run("return document.documentElement.scrollWidth") <= width
    assert run("return document.querySelectorAll('[data-mjx-error]').length") == 0
    assert run(BAD_IMAGES) == 0
    assert run(FAINT_TEXT) == []
    assert list(filter(broken, run(LINKS))) == []
    assert RAW_MARKUP.findall(run(PROSE)) == []
    text = run("return document.querySelector('article').textContent")
    assert [found[0] for found in STRAY.finditer(text)] == []
    assert LOCAL_PATH.findall(text) == []
