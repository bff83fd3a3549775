"""Read the built book in Chromium, from local files, with every host name unresolvable."""

import os
import re
import shutil
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from ctlib import corpora
from ctlib.cli import main
from ctlib.models import string_match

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
RIGHTMOST_VERDICT = """
return Math.max(0, ...[...document.querySelectorAll(".verdict")].map(
  e => e.getBoundingClientRect().right))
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


def resize(browser, width):
    screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)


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
        assert "injected-parameters" not in (BOOK / source).read_text()


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("width", [1280, 390])
@pytest.mark.parametrize("page", PAGES)
def test_a_page_reads_cleanly(browser, page, width, theme):
    resize(browser, width)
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
    assert run(RIGHTMOST_VERDICT) <= width
    assert run(FAINT_TEXT) == []
    assert list(filter(broken, run(LINKS))) == []
    assert RAW_MARKUP.findall(run(PROSE)) == []
    text = run("return document.querySelector('article').textContent")
    assert [found[0] for found in STRAY.finditer(text)] == []
    assert LOCAL_PATH.findall(text) == []


@pytest.mark.parametrize("chapter", [path.stem for path in sorted(ROOT.glob("notebooks/*.ipynb"))])
def test_a_chapter_opens_with_its_answer_and_ends_with_its_parameters(browser, chapter):
    browser.get((BOOK / f"book/{chapter}.html").as_uri())
    opening = browser.execute_script(
        """return [...document.querySelector("article section").children]
        .filter(e => e.tagName != "SECTION").map(e => e.outerHTML).join("")"""
    )
    assert "<pre" not in opening
    assert chapter == "your_own_data" or opening.index("Finding") < opening.index("<img")
    last = browser.find_elements("css selector", "article section > section")[-1]
    assert last.get_attribute("id") == "rerun-it"
    assert 'store: str = "store"' in last.get_attribute("textContent")


def test_the_front_page_is_brief_and_every_reference_has_a_link(browser):
    browser.get((BOOK / "book/index.html").as_uri())
    paragraphs = browser.find_elements("css selector", "article p")
    assert max(len(paragraph.text.split()) for paragraph in paragraphs) <= 90
    assert 3 <= len(browser.find_elements("css selector", "article ul.mathjax_ignore li")) <= 5
    browser.get((BOOK / "book/references.html").as_uri())
    entries = browser.find_elements("css selector", "article .citation")
    bare = [e.text for e in entries if not e.find_elements("css selector", "a[href^='https']")]
    assert len(entries) > 20
    assert ["Bagga" in text for text in bare] == [True]  # Those proceedings are not online.


@pytest.mark.parametrize("word", ["Cb", "OntoNotes"])
def test_a_search_leads_with_a_page_that_explains_the_word(browser, word):
    browser.get(f"{(BOOK / 'search.html').as_uri()}?q={word}")
    browser.implicitly_wait(10)
    first = browser.find_element("css selector", "ul.search li a").get_attribute("href")
    browser.implicitly_wait(0)
    browser.get("about:blank")
    browser.get_log("browser")  # A page in a local file may not fetch the excerpts.
    assert re.search(r"/(glossary|ontonotes)\.html", first)


@pytest.mark.parametrize("width", [1280, 390])
@pytest.mark.parametrize(("page", "named"), [("scaling", "c2f-"), ("choices", "weight")])
def test_a_chart_names_its_points_and_follows_its_menu(browser, page, named, width):
    from selenium.webdriver import ActionChains
    from selenium.webdriver.support.ui import Select, WebDriverWait

    resize(browser, width)
    browser.get((BOOK / f"book/{page}.html").as_uri())
    wait, dots = WebDriverWait(browser, 20), ("css selector", ".chart .role-mark.mark-symbol path")
    before = wait.until(lambda _: browser.find_element(*dots)).get_attribute("transform")
    assert not browser.find_element("css selector", ".report.live img").is_displayed()

    Select(browser.find_element("css selector", ".chart select")).select_by_index(1)
    wait.until(lambda _: browser.find_element(*dots).get_attribute("transform") != before)

    def pointed_at(_):
        """Tried again and again, since the page may still be scrolling to the menu."""
        point = browser.find_elements(*dots)[20]
        browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", point)
        ActionChains(browser).move_to_element(point).perform()
        return any(named in tip.text for tip in browser.find_elements("id", "vg-tooltip-element"))

    wait.until(pointed_at)
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width
    assert [entry["message"] for entry in browser.get_log("browser")] == []


def test_the_viewer_leads_through_mentions_and_departures_by_keyboard(browser, tmp_path):
    [document] = corpora.load("sample", "test")[:1]
    gold, theirs, page = (str(tmp_path / n) for n in ("gold.conllu", "theirs.conllu", "page.html"))
    corpora.write([document], gold)
    corpora.write([replace(document, entities=string_match([document])[0])], theirs)
    assert main(["explain", gold, "--predictions", theirs, "--html", page]) == 0
    resize(browser, 390)
    browser.get(Path(page).as_uri())

    def walk(start, steps):
        start.send_keys("\n")
        visited = [browser.switch_to.active_element]
        for _ in range(steps - 1):
            visited[-1].send_keys("\n")
            visited.append(browser.switch_to.active_element)
        return visited

    start, *departures = browser.find_elements("css selector", "a.c-jump")
    assert len(departures) > 1
    assert walk(start, len(departures)) == departures
    entity, first = document.entities[0], browser.find_element("css selector", "a:has(mark)")
    visited = walk(first, len(entity))
    assert visited[-1] == first
    assert all(
        document.text(m).split()[-1] in a.text for m, a in zip(entity[1:], visited, strict=False)
    )
