"""The discourse viewer, as text, HTML and JSON."""

import re
from dataclasses import replace
from html.parser import HTMLParser

import pytest

from ctlib import Document, InputError, Mention
from ctlib.centering import Settings, centers, score
from ctlib.corpora import from_brackets, load
from ctlib.document import as_entities
from ctlib.viewer import explain

STORY = from_brackets(
    "[Ana/subj] met [Ben/obj]. Oh. [She:Ana/subj] gave [him:Ben/obj] [[her:Ana] map]. "
    "[He:Ben/subj] didn't look."
)
ONLY_BEN = {STORY.id: STORY.entities[1:2]}
FLAT = Settings(weight=lambda document, mention: 1)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.ids, self.targets, self.text = set(), [], [], ""
        self.feed(html)
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.ids += [value for name, value in attributes if name == "id"]
        self.targets += [value[1:] for name, value in attributes if name == "href"]

    def handle_data(self, data):
        self.text += data


def test_text_needs_no_colour_and_colour_adds_nothing_else():
    shown = explain(STORY)
    text = shown.to_text()
    assert (
        "3  | [She]1 gave [him]2 [[her]1 map].\n"
        "Cf | [Ana]1 (5), [Ben]2 (4)\n"
        "Cp | [Ana]1\n"
        "Cb | [Ana]1\n"
        "-> | continue\n"
    ) in text
    steps = re.findall(r"-> \| (.*)", text)
    assert steps == ["start", "null, skipped", "continue", "smooth shift"]
    coloured = shown.to_text(colour=True)
    assert coloured != text == re.sub(r"\x1b\[[\d;]*m", "", coloured)


def test_html_says_the_same_and_loads_nothing():
    html = explain(STORY).to_html()
    assert "[She]1 gave [him]2 [[her]1 map]." in Page(html).text
    assert "Cf [Ana]1 (5), [Ben]2 (4) Cp [Ana]1 Cb [Ana]1 continue" in Page(html).text
    assert not re.search(r'src=|href="[^#]|url\(|<script', html)


@pytest.mark.parametrize("settings", [Settings(), Settings(window=4, nulls="keep")])
def test_json_agrees_with_the_centers_and_the_score(settings):
    documents = load("sample", "test")
    shown = explain(documents, settings=settings).to_dict()["documents"]
    scored = score(documents, settings=settings).documents
    for document, plain, scores in zip(documents, shown, scored, strict=True):
        names = {entity["number"]: entity["name"] for entity in plain["entities"]}
        assert [
            ([names[n] for n in s["cf"]], names.get(s["cb"]), s["transition"])
            for s in plain["sentences"]
        ] == [
            ([c.name for c in u.cf], u.cb and u.cb.name, u.transition)
            for u in centers(document, settings=settings)
        ]
        assert plain["counts"]["kp"] == sum(list(scores.counts.values())[:4])


def test_a_system_stands_beside_gold_and_takes_its_numbers():
    shown = explain(STORY, ONLY_BEN)
    assert re.search(r"\[Ana]1 met \[Ben]2\. +\| Ana met \[Ben]2\.", shown.to_text())
    remarks = re.findall(r"-> .*\| (.*)", shown.to_text())[2:]
    assert remarks == ["continue (differs in Cb)", "continue (differs in transition)"]
    assert "System:\n1  | Ana met [Ben]2." in shown.to_text(width=50)
    page = Page(shown.to_html()).text
    assert "differs from gold in 2 of 4 sentences: 3, 4" in page
    assert re.findall(r"continue ≠ (\w+)", page) == ["Cb", "transition"]


@pytest.mark.parametrize(
    ("gold", "system", "expected"),
    [
        # Neither has a Cb, but one starts or skips where the other does not.
        (
            "[A] ran. [B] sat. [A] ran. [B] sat.",
            "A ran. [B] sat. A ran. [B] sat.",
            [["transition"], ["transition"], ["transition"], ["Cb", "transition"]],
        ),
        (
            "[A] ran. [B:A] sat. [C:A] hid.",
            "A ran. [B] sat. [C:B] hid.",
            [["transition"], ["Cb", "transition"], ["Cb's name"]],
        ),
        ("[A] met [B]. [A] saw [him:B].", "[A] met B. [A] saw him.", [[], ["pronoun rule"]]),
        ("[A] ran. Oh. [A] sat.", "[A] ran. Oh. [A] sat.", [[], [], []]),
    ],
)
def test_every_sentence_whose_cb_or_step_differs_is_marked(gold, system, expected):
    shown = explain(from_brackets(gold), {"text": from_brackets(system).entities})
    [document] = shown.to_dict()["documents"]
    assert [sentence["differs"] for sentence in document["predicted"]["sentences"]] == expected
    marks = sum(map(bool, expected))
    assert shown.to_text().count("(differs in") == shown.to_html().count("c-differs") == marks


def test_every_link_has_one_place_to_go_even_among_several_viewers():
    documents = load("sample", "test")
    compared = explain(documents, {d.id: d.entities[1:] for d in documents})
    page = Page(compared._repr_html_() + explain(documents)._repr_html_())
    assert len(page.ids) == len(set(page.ids))
    assert set(page.targets) <= set(page.ids)
    assert page.text.count("Go to sentence 1, 11, or") == 2 * len(documents)


def test_a_document_with_no_words_has_only_totals():
    shown = explain(replace(from_brackets("[A]."), words=(), sentence_starts=(), entities=()))
    assert "In 0 steps" in shown.to_text()
    assert "Departures from the theory: none" in Page(shown.to_html()).text


def test_the_halves_of_a_split_entity_have_different_numbers():
    document = from_brackets("[A/subj] ran. " * 5)
    halves = as_entities([document.entities[0][:2], document.entities[0][2:]])
    predicted = explain(document, {document.id: halves}).to_dict()["documents"][0]["predicted"]
    assert [sentence["cp"] for sentence in predicted["sentences"]] == [2, 2, 1, 1, 1]


@pytest.mark.parametrize("width", [40, 80, 101])
def test_lines_fit_the_width(width):
    documents = load("sample", "test")
    text = explain(documents, {d.id: d.entities[1:] for d in documents}).to_text(width)
    assert max(map(len, text.splitlines())) <= width


def test_wide_characters_keep_the_columns_straight():
    document = from_brackets("[猫/subj] ran. [猫/subj] sat.")
    lines = explain(document, {document.id: ()}).to_text().replace("猫", "xx").splitlines()
    assert len({line.rindex("|") for line in lines if "|" in line}) == 1


@pytest.mark.parametrize(
    ("mentions", "starts", "expected"),
    [
        ([Mention(0, 2), Mention(1, 3)], (0,), ["[a 2[b c]1 d]2"]),
        ([Mention(0, 3, gaps=(1, 2))], (0,), ["[a]1+ b c [d]1"]),
        ([Mention(1, 2)], (0, 2), ["a [b]1+", "[c]1 d"]),
        ([Mention(0, 1), Mention(0, 1)], (0,), ["[[a b]2]1 c d"]),
    ],
)
def test_mentions_that_do_not_nest(mentions, starts, expected):
    document = Document("d", tuple("abcd"), starts, as_entities([m] for m in mentions))
    text = explain(document, settings=FLAT.replace(candidates="include-singleton")).to_text()
    assert re.findall(r"^\d +\| (.*)", text, re.MULTILINE) == expected


def test_a_users_text_is_escaped_wherever_it_appears():
    nasty = "[red]:cat:{{1}}<img/>\x1b[2J\x9b\u202e\ud800\n&lt;"
    syntax = replace(STORY.syntax, source=nasty)
    document = replace(STORY, id=nasty, words=(nasty, *STORY.words[1:]), syntax=syntax)
    shown = explain(document, {nasty: document.entities})
    page = Page(shown.to_html())
    assert page.tags == Page(explain(STORY, ONLY_BEN).to_html()).tags
    for text in (shown.to_text(200), page.text):
        assert r"[red]:cat:{{1}}<img/>\x1b[2J\x9b\u202e\ud800\n&lt;" in text
        assert text.replace("\n", "").isprintable()


def test_missing_input_is_refused():
    with pytest.raises(InputError, match="no predictions for the document 'text'"):
        explain(STORY, {})
    with pytest.raises(InputError, match="no documents"):
        explain([])
