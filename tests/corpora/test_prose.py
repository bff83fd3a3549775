"""Prose as people save it."""

import textwrap
import unicodedata

import pytest

from ctlib import InputError
from ctlib.corpora import read
from ctlib.corpora.prose import paragraphs

STORY = (
    "Zoë found a fine old boat behind the well-known mill. She showed it to her brother "
    "Omar and Mr. Reyes, who owned the field. They patched it in May, and Omar rowed first."
)
SAVED = {
    "decomposed accents": unicodedata.normalize("NFD", STORY),
    "ligatures": STORY.replace("fi", "ﬁ"),
    "soft hyphens": STORY.replace("brother", "bro\xadther"),
    "no-break spaces": STORY.replace(". ", ".\xa0 "),
    "indented": f"\t{STORY} \n\n",
    **{f"wrapped at {width}": textwrap.fill(STORY, width) for width in range(20, 101, 4)},
}


@pytest.mark.parametrize("markdown", [False, True])
@pytest.mark.parametrize("way", SAVED)
def test_the_way_of_saving_changes_nothing(way, markdown):
    assert paragraphs(SAVED[way], markdown) == [STORY]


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

        <p>Omar slept.</p>

        [^1]: In May.
    """
    assert paragraphs(textwrap.dedent(text), True) == [
        *("The boat", "Zoë found it & rowed.", "She sang.", "Oars", "Rope"),
        *("Omar slept.", "In May."),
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


def test_prose_may_start_with_a_hash(words):
    assert words("#RowDaily is her motto.")[-3:] == ("her", "motto", ".")
    assert words("# Boats", "essay.md") == ("Boats",)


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
