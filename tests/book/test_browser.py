"""Read the built book in Chromium at a phone's width, and its notebooks in plain JupyterLab."""

import os
import re
import sys
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest

pytestmark = pytest.mark.browser

ROOT = Path(__file__).parents[2]
BOOK = Path(os.environ.get("CTLIB_BOOK", ROOT / "_build/html")).resolve()
PAGES = sorted(
    str(p.relative_to(BOOK / "book").with_suffix("")) for p in BOOK.glob("book/**/*.html")
)
CHAPTERS = [page for page in PAGES if (ROOT / f"notebooks/{page}.ipynb").exists()]
CHART = "application/vnd.vegalite.v5+json"

STRAY = re.compile(r"\w+Warning: |Traceback \(most|\d+%\||\d(it/s|s/it)\b")
LOCAL_PATH = re.compile("|".join([re.escape(f"{ROOT}/"), re.escape(sys.prefix), "/tmp/ipykernel"]))
RAW_MARKUP = re.compile(r"\\[a-z]+\{|\\[(\[]|\$\$|\{[a-z:]+\}`|\bnan\b|np\.float|\*\*\w")
SIGNED_ZERO = re.compile(r"(?<![\w.])[−+-]0(?:\.0+)?(?!\.?\d)")
PROSE = """
const copy = document.querySelector(arguments[0]).cloneNode(true);
const code = "pre, code, .sig, .cm-editor, mjx-container, script, style";
copy.querySelectorAll(code).forEach(e => e.remove());
copy.querySelectorAll("td, th, text").forEach(e => e.append(" "));
return copy.textContent;
"""
LINKS = "return [...document.querySelectorAll('article a[href]')].map(a => a.href)"
FIGURES = """
document.querySelectorAll("details").forEach(e => e.open = true);
return [...document.querySelectorAll("article img")].map(image => {
  const shown = image.closest(".chart")?.querySelector("svg") ?? image;
  const box = shown.getBoundingClientRect();
  return {alt: image.alt, right: box.right, text: box.width * (image.dataset.text ?? 1)};
})"""
RIGHTMOST_VERDICT = """
return Math.max(0, ...[...document.querySelectorAll(".verdict")].map(
  e => e.getBoundingClientRect().right))
"""
# Text whose lightness is close to that of the first opaque ground behind it.
FAINT_TEXT = """
document.documentElement.dataset.theme = arguments[0];
const channels = colour => colour.match(/[\\d.]+/g).map(Number);
const light = ([r, g, b]) => (0.3 * r + 0.6 * g + 0.1 * b) / 255;
const ground = element => {
  const colour = channels(getComputedStyle(element).backgroundColor);
  return colour[3] < 1 && element.parentElement ? ground(element.parentElement) : colour;
};
return [...document.querySelectorAll("article :is(p, td, th)")]
  .filter(e => Math.abs(light(channels(getComputedStyle(e).color)) - light(ground(e))) < 0.3)
  .map(e => e.textContent);
"""


@cache
def anchors(page):
    return set(re.findall(r'\bid="([^"]+)"', page.read_text()))


def broken(link):
    url = urlsplit(link)
    if url.scheme != "file" or BOOK.name != "html":  # A chapter alone lacks its neighbours.
        return False
    path = Path(unquote(url.path))
    return not path.is_file() or bool(url.fragment and unquote(url.fragment) not in anchors(path))


@pytest.mark.parametrize("page", PAGES)
def test_a_page_reads_cleanly_on_a_phone(browser, page):
    browser.visit(page, 390)
    run = browser.execute_script
    run("return window.MathJax?.startup?.promise.then(() => true)")
    for number, _ in enumerate(browser.find_elements("css selector", ".chart")):
        while len(browser.wait_for(".chart.live")) <= number:
            assert browser.get_log("browser") == []

    assert [entry["message"] for entry in browser.get_log("browser")] == []
    for figure in run(FIGURES):
        assert figure["alt"]
        assert figure["right"] <= 390, figure
        assert figure["text"] >= 9, figure
    assert run("return document.documentElement.scrollWidth") <= 390
    assert run(RIGHTMOST_VERDICT) <= 390
    assert run("return document.querySelectorAll('[data-mjx-error]').length") == 0
    assert run(FAINT_TEXT, "light") == run(FAINT_TEXT, "dark") == []
    assert list(filter(broken, run(LINKS))) == []
    prose = run(PROSE, "article")
    assert RAW_MARKUP.findall(prose) == SIGNED_ZERO.findall(prose) == []
    text = run("return document.querySelector('article').textContent")
    assert STRAY.findall(text) == LOCAL_PATH.findall(text) == []

    for chart in browser.find_elements("css selector", ".chart"):
        points = chart.find_elements("css selector", ".role-mark.mark-symbol path")
        run("document.querySelector('#vg-tooltip-element')?.classList.remove('visible')")
        browser.tap(points[len(points) // 2])
        [tooltip] = browser.wait_for("#vg-tooltip-element.visible")
        assert tooltip.text
        assert "undefined" not in tooltip.text


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_a_chapter_reads_cleanly_in_plain_jupyterlab(browser, lab, built, chapter):
    page = built(chapter)
    browser.visit(lab(chapter), 1100)
    last = nbformat.read(ROOT / f"notebooks/{chapter}.ipynb", as_version=4).cells
    browser.wait_for(
        f".jp-Cell:nth-of-type({len(last)}) :is(.jp-OutputArea-child, .jp-RenderedMarkdown)"
    )
    browser.wait_for(".jp-OutputArea-output img")
    if page.all(CHART):
        browser.wait_for(".vega-embed :is(canvas, svg)")
    errors = "[data-mime-type$='jupyter.stderr'], [data-mime-type$='jupyter.error'], .jp-mod-error"
    assert browser.find_elements("css selector", f".jp-Notebook :is({errors})") == []
    assert RAW_MARKUP.findall(browser.execute_script(PROSE, ".jp-Notebook")) == []


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_a_chapter_leads_with_its_finding_and_downloads_as_its_source(built, chapter):
    page = built(chapter)
    kinds = [kind for output in page.outputs for kind in output]
    if page.claims:
        assert kinds.index("finding") < kinds.index("image/png") < kinds.index("claim")
        assert kinds.count("setting") == 1
    download = nbformat.read(BOOK / f"_sources/book/{chapter}.ipynb", as_version=4)
    source = nbformat.read(ROOT / f"notebooks/{chapter}.ipynb", as_version=4)
    assert [cell.id for cell in download.cells] == [cell.id for cell in source.cells]
    assert not any(cell.get("outputs") for cell in download.cells)
    html = (BOOK / f"book/{chapter}.html").read_text()
    assert html.count('class="cell_input') == sum(c.cell_type == "code" for c in source.cells)


def test_the_front_page_answers_in_words_before_it_gives_numbers(browser, built):
    browser.visit("index")
    questions = [p.text for p in browser.wait_for("article p") if "? " in p.text]
    assert len(questions) == 3
    for answer in (question.partition("? ")[2] for question in questions):
        assert not re.search(r"\d|No chapter", answer)
    assert 1 <= len(browser.wait_for("#what-we-found li")) <= 3
    assert len(browser.wait_for("article img")) == 1
    listed = [cell.text for cell in browser.wait_for(".claims td:first-child")]
    assert sorted(listed) == sorted(name for page in CHAPTERS for name in built(page).claims)
    people = browser.wait_for("#the-theory-against-people td:first-child")
    assert [cell.text for cell in people] == [name for name in listed if name.startswith("P")]


def test_a_key_term_leads_to_a_definition_in_words(browser):
    browser.visit("centering_by_hand")
    links = {link.text: link.get_attribute("href") for link in browser.wait_for("article a[href]")}
    for term, words in {"Cb": "backward-looking center", "Cp": "preferred center"}.items():
        assert links[term].endswith(f"glossary.html#{term.lower()}")
        browser.visit(links[term])
        assert words in browser.find_element("id", term.lower()).text


def test_every_reference_has_a_link(browser):
    browser.visit("references")
    entries = browser.wait_for("article .citation")
    bare = [e.text for e in entries if not e.find_elements("css selector", "a[href^='https']")]
    assert len(entries) > 20
    assert ["Bagga" in text for text in bare] == [True]  # Those proceedings are not online.
