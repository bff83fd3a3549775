"""Prose as people save it."""

import textwrap
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctlib import InputError
from ctlib.corpora import prose, read

STORY = (
    "Zoë found a fine old boat behind the well-known mill. She showed it to her brother "
    "Omar and Mr. Reyes, who owned the field. They patched it in May, and Omar rowed first."
)
SAVED = {
    "decomposed accents": unicodedata.normalize("NFD", STORY),
    "ligatures": STORY.replace("fi", "ﬁ"),
    "soft hyphens": STORY.replace("brother", "bro\xadther"),
    "no-break spaces": STORY.replace(". ", ".\xa0 "),
    "CRLF": textwrap.fill(STORY, 60).replace("\n", "\r\n"),
    "no space after a stop": STORY.replace(". ", "."),
    "footnotes": STORY.replace("mill.", "mill.[1][2]").replace("field.", "field.¹²"),
    "italics": STORY.replace("She showed", "_She showed_").replace("first.", "*first.*"),
    "emoji": STORY.replace("mill.", "mill.👩\u200d👩\u200d👧").replace("old", "old ❤️"),
    "tags": STORY.replace("Omar", '<a href="x">Omar</a>').replace(" They", "<br />They"),
    "entities": STORY.replace("ë", "&euml;").replace("-", "&amp;#45;"),
    "a comment": STORY.replace(" She", " <!-- Ask Ida.\n\nOr Ben. --> She"),
    "colour codes": STORY.replace("fine", "\x1b[32mfine\x1b[0m"),
    "mojibake": STORY.encode().decode("cp1252"),
    "indented": f"\t{STORY} \n\n",
    **{f"wrapped at {width}": textwrap.fill(STORY, width) for width in range(20, 101, 4)},
}


def paragraphs(text, markdown):
    return [paragraph.text for paragraph in prose.paragraphs(text, markdown)]


def sentences(text, markdown=False):
    return [sentence.text for sentence in prose.sentences(text, markdown)]


@pytest.mark.parametrize("markdown", [False, True])
@pytest.mark.parametrize("way", SAVED)
def test_the_way_of_saving_changes_nothing(way, markdown):
    first, second, third = sentences(SAVED[way], markdown)
    assert f"{first} {second} {third}" == STORY
    assert (second[:3], third[:4]) == ("She", "They")


@pytest.mark.parametrize(
    "expected",
    [
        ['"Is it yours?" she asked.', '"Whose else?" Mr. Reyes asked.', '"Mine!"', "Omar left."],
        ["He said, “I rowed.", "She slept.”", "‘Go!’ he said.", "‘Why?’"],
        ["She ran ASP.NET 3.5 on 2 km² of the U.S. coast.", 'It is 5" wide.', 'He is 6" off.'],
        ["She told me.", "Omar met Ida.", "(He said no.)", "Ben lost Roe vs. Wade at No. 5."],
        ["IDA: I rowed.", "OMAR: Did you?", "IDA: Yes."],
        ["1. Oars come in pairs.", "[S]he has my_oar and 2*3 ropes."],
    ],
    ids=["dialogue", "speech", "no stops", "stops", "turns", "no markup"],
)
def test_sentences_end_where_a_reader_ends_them(expected):
    assert sentences(" ".join(expected)) == expected


def test_accents_are_apostrophes_and_an_emoji_may_be_a_stop():
    assert sentences("She`s in O´Neil`s boat 😊 He`s not", True) == [
        "She's in O'Neil's boat",
        "He's not",
    ]


BITS = [
    *"[]()*_`$\\<>!#|-.^:{}% \t\n\r",
    "\n\n",
    "[^1]",
    "[^1]: ",
    "](x)",
    "&amp;",
    "Ida",
    "she",
    "é",
]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(BITS), max_size=25).map("".join), st.booleans())
def test_every_letter_is_found_again_in_the_text_as_given(text, markdown):
    for sentence in prose.sentences(text, markdown):
        assert sentence.text and sentence.text == " ".join(sentence.text.split())
        for letter, (start, stop) in zip(sentence.text, sentence.places, strict=True):
            assert not letter.isalpha() or text[start:stop] == letter


@pytest.mark.parametrize("width", [60, 80, 1000])
@pytest.mark.parametrize(
    "heading", ["The boat", "Ida Berg\n3 May\nWhy row?", "What We Found Behind the Mill One Spring"]
)
def test_headings_stand_apart_without_a_blank_line(heading, width):
    part = f"{heading}\n{textwrap.fill(STORY, width)}\n"
    assert paragraphs(f"{part}* * *\n{part}", False) == [*heading.split("\n"), STORY] * 2


def test_a_heading_between_paragraphs_stands_apart_and_so_do_items():
    text = f"{STORY}\nSummer\n{STORY}\n- oars\n- a rope"
    assert paragraphs(text, False) == [STORY, "Summer", STORY, "- oars", "- a rope"]


def test_markdown_loses_its_markup_and_none_of_its_prose():
    text = """\
        ---
        title: Boats
        ---
        # The *boat*
        Zoë **found** [it](boat.html)[^1] &amp; `rowed`. ![A boat](boat.png)<!-- check -->

        > She
        > <b>sang</b>.

        1. Oars
        2. Rope

        ```
        row(boat)
        ```

        | a | b |
        |---|---|
        | 1 | 2 |

        <p>Omar {term}`slept`.</p>

        (target)=
        % A remark

        $$
        x = 1
        $$

        :::{figure} boat.png
        :width: 60%
        :::

        It cost $5 or \\$6.

        [^1]: In May.
    """
    assert paragraphs(textwrap.dedent(text), True) == [
        *("The boat", "Zoë found it & rowed.", "She sang.", "Oars", "Rope"),
        *("Omar slept.", "It cost $5 or $6.", "In May."),
    ]


@pytest.fixture
def words(save):
    pytest.importorskip("en_core_web_sm")
    return lambda text, name="essay.txt": read(save(name, text))[0].words


@pytest.mark.parametrize("dash", ["--", "---", "—", "–"])
def test_a_dash_hides_no_pronoun(words, dash):
    text = 'Ida rowed;~she was cold,~he was not. "Stop!"~she said~it sank.'
    assert words(text.replace("~", dash)) == words(text.replace("~", f" {dash} "))
    assert words(text.replace("~", dash)).count("she") == 2


def test_offsets_count_the_line_breaks_of_the_file(tmp_path):
    pytest.importorskip("en_core_web_sm")
    (tmp_path / "a.txt").write_bytes(b"Boats\r\n\r\nIda rowed")
    assert read(tmp_path / "a.txt")[0].offsets == ((0, 5), (9, 12), (13, 18))


def test_an_inline_footnote_goes_to_the_end():
    assert sentences("Ida rowed^[In May.](twice). In June", True) == [
        "Ida rowed (twice).",
        "In June",
        "In May.",
    ]


def test_prose_may_start_with_a_hash(words):
    assert words("#RowDaily is her motto.")[-3:] == ("her", "motto", ".")
    assert words("#\xa0Boats", "essay.md") == ("Boats",)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "{\\rtf1\\ansi She rowed.\\par}", "this is RTF; save it as plain text"),
        ("a.rtf", "{\\rtf1\\ansi She rowed.\\par}", "this is RTF"),
        ("a.docx", "PK\x03\x04", "this is a Word document"),
        ("a.txt", "\n<!DOCTYPE html><p>She rowed.", "this is HTML"),
        ("a.txt", "\0".join("She rowed."), "not UTF-8"),
        ("a.txt", "Sie fand ein Boot hinter der Mühle und zeigte es dem Bruder.", "English only"),
        (
            "a.md",
            "Encontró un barco detrás del molino y se lo mostró a su hermano.",
            "English only",
        ),
        ("a.txt", "She/PRP rowed/VBD her/PRP$ boat/NN ./.", "part-of-speech tags"),
        ("a.txt", "Она нашла лодку за мельницей.", "English only"),
    ],
)
def test_what_is_not_english_prose_is_refused_with_the_cause(words, name, text, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        words(text, name)


@pytest.mark.filterwarnings("error::UserWarning")
def test_foreign_names_and_phrases_are_still_english(words):
    assert (
        len(words("Ana de la Cruz met Ben van der Berg at the fair. She said c'est la vie.")) > 10
    )


def test_a_language_without_a_list_gets_a_warning(words):
    with pytest.warns(UserWarning, match="may not be English"):
        words("Alipata mashua nyuma ya kinu. Alimwonyesha kaka yake. " * 3)


def test_the_shared_cases_read_as_their_twins(shared):
    pytest.importorskip("en_core_web_sm")
    folder = shared / "cases" / "texts"

    def story(path):
        (document,) = read(path)
        return [word.replace("’", "'") for word in document.words], document.sentence_starts

    twins = dict.fromkeys(("25-acute", "25-grave", "30-entities", "31-mojibake"), "25-apostrophes")
    twins["22-no-space"] = "22-no-space"
    for path in folder.glob("[23]*"):
        if path.stem in twins:
            assert story(path) == story(folder / f"{twins[path.stem]}.twin.txt"), path.name
        elif not path.stem.endswith("twin") and path.stem[:2] not in ("27", "29"):
            assert story(path) == story(folder / "clean.txt"), path.name
    assert story(folder / "27-dialogue.txt")[1] == (0, 8, 19, 31, 41)
    assert len(story(folder / "27-transcript.txt")[1]) == 5
    essays = {"clean": 7, "title-*": 8, "starts-*": 8, "markdown": 9, "two-*": 2}
    for name, count in essays.items():
        (path,) = (shared / "cases" / "essays").glob(f"{name}.*")
        assert len(story(path)[1]) == count, name
