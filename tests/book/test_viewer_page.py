"""The viewer in Chromium: as a page of its own, and in a notebook that is not trusted."""

import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from ctlib import corpora
from ctlib.models import string_match
from ctlib.viewer import explain

pytestmark = pytest.mark.browser

SHOWN = """
return [...document.querySelectorAll(".c-row")].map(row => ({
  marked: row.querySelector(".c-differs") !== null,
  sides: [...row.querySelectorAll(".c-cell")].map(
    cell => cell.querySelector(".c-cb").innerText + cell.querySelector(".c-step").innerText),
}))"""
ON_SCREEN = """
const top = arguments[0].getBoundingClientRect().top;
return top >= 0 && top < innerHeight"""


@pytest.fixture(scope="module")
def document():
    """Long enough for contents. String match misses its pronouns, and so whole sentences."""
    story = """
        [Ida/subj] kept [a boat/obj]. [She:Ida/subj] rowed daily. [Omar/subj] watched.
        [He:Omar/subj] envied [Ida/obj]. [Ida/subj] sold [a boat/obj] to [Omar]. Oh.
        [Omar/subj] paid $5 and $6 at Llanfairpwllgwyngyllgogerychwyrndrobwllllantysiliogogogoch.
    """
    return corpora.from_brackets(story * 5)


@pytest.fixture(scope="module")
def shown(document):
    return explain(document, {document.id: string_match([document])[0]})


@pytest.fixture
def page(shown, tmp_path):
    (tmp_path / "page.html").write_text(shown.to_html(), "utf-8")
    return tmp_path / "page.html"


def first_cells(browser):
    return [cell.rect for cell in browser.wait_for(".c-cell")[:2]]


def test_it_marks_just_the_sentences_that_differ_and_explains_its_marks(browser, page):
    browser.visit(page, 390)
    rows = browser.execute_script(SHOWN)
    different = [len(set(row["sides"])) == 2 for row in rows]
    assert [row["marked"] for row in rows] == different
    assert 10 < sum(different) < len(rows)
    [key] = browser.wait_for(".c-key")
    steps = {part for step in browser.wait_for(".c-step") for part in step.text.split(", ")}
    assert all(mark in key.text for mark in {"≠", "Cf", "Cp", "Cb", *steps})


def test_it_fits_a_phone_and_stands_side_by_side_on_a_desk(browser, page):
    browser.visit(page, 390)
    gold, system = first_cells(browser)
    assert gold["x"] == system["x"]
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 390
    browser.visit(page, 1100)
    gold, system = first_cells(browser)
    assert gold["y"] == system["y"]


def test_a_tap_jumps_to_a_sentence_and_back(browser, page):
    browser.visit(page, 390)
    row = browser.wait_for(".c-row")[30]
    assert not browser.execute_script(ON_SCREEN, row)
    browser.tap(browser.wait_for(".c-places")[0].find_element("link text", "31"))
    assert browser.wait_for(".c-row:target") == [row]
    assert browser.execute_script(ON_SCREEN, row)
    browser.tap(row.find_element("link text", "31"))
    assert browser.execute_script(ON_SCREEN, *browser.wait_for(".c-title:target"))


def test_the_keyboard_leads_through_mentions_and_departures(browser, page, document):
    def walk(link, steps):
        for _ in range(steps):
            link.send_keys("\n")
            link = browser.switch_to.active_element
            yield link

    browser.visit(page, 390)
    start, differences = browser.wait_for(".c-differences a")[0], browser.wait_for(".c-differs")
    assert list(walk(start, len(differences) + 1)) == [*differences, differences[0]]
    first = browser.wait_for(".c-mention")[0]
    *visited, last = walk(first, len(document.entities[0]))
    assert last == first
    assert [link.text for link in visited] == [
        f"[{document.text(mention)}]1" for mention in document.entities[0][1:]
    ]


def test_it_keeps_its_layout_colours_and_links_in_an_untrusted_notebook(browser, in_lab, shown):
    output = new_output("display_data", {"text/html": shown._repr_html_()})
    address = in_lab(new_notebook(cells=[new_code_cell("shown", outputs=[output])]))
    browser.visit(address, 1100)
    gold, system = first_cells(browser)
    assert browser.find_elements("css selector", ".centers style") == []  # JupyterLab dropped it.
    assert gold["y"] == system["y"]
    ida, boat = browser.wait_for(".c-mention span")[:2]
    assert len({mark.value_of_css_property("background-color") for mark in (ida, boat)}) == 2
    rows = browser.wait_for(".c-row")
    assert "paid $ 5 and $ 6" in rows[6].text.replace("$5", "$ 5").replace("$6", "$ 6")
    browser.wait_for("body:not(:has(#jupyterlab-splash))")
    browser.wait_for(".c-places")[0].find_element("link text", "31").click()
    assert browser.execute_script(ON_SCREEN, rows[30])

    browser.visit(address, 390)
    gold, system = first_cells(browser)
    assert gold["x"] == system["x"]
    [viewer] = browser.wait_for(".centers")
    assert viewer.get_property("scrollWidth") <= viewer.rect["width"] + 1 <= 390
