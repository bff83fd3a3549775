"""One string in, and the spaCy component."""

import subprocess
import sys
import tomllib
from importlib.metadata import EntryPoint
from pathlib import Path
from types import SimpleNamespace

import pytest

import ctlib
from ctlib import centering, corpora
from ctlib.essays import analysis
from ctlib.models import string_match

spacy = pytest.importorskip("spacy")
pytest.importorskip("en_core_web_sm")


@pytest.fixture
def loads(monkeypatch):
    """The folders of the models that get loaded. Each is string match."""
    folders = []

    def load(folder):
        folders.append(folder)
        return SimpleNamespace(predict=string_match)

    monkeypatch.setattr("ctlib.models.load_resolver", load)
    analysis._load.cache_clear()
    yield folders
    analysis._load.cache_clear()


@pytest.mark.parametrize(
    ("text", "markdown", "spellings"),
    [
        ("🐕👍🏽 Zoë met Omar.\r\n\r\n  Omar thanked\r\nZoe\u0308.", False, ["Zoë", "Zoe\u0308"]),
        ("<b>ZoÃ«</b> met Omar.Omar thanked Zo&euml;.[1]", False, ["ZoÃ«", "Zo&euml;"]),
        (
            "[Rain](Zoë.html) hit *Zoë*.\n\n`````\nZoë\n`````\n> 1. Omar dried Zoë.",
            True,
            ["Zoë"] * 2,
        ),
    ],
)
def test_offsets_count_the_characters_of_the_text_as_given(text, markdown, spellings):
    found = ctlib.analyse(text, string_match, markdown=markdown)
    first, second = found.entities[0]
    assert [found.text[m.start_char : m.end_char] for m in (first, second)] == spellings
    assert [first.text, second.text] == spellings
    assert text[first.end_char :].startswith((" met", "</b>", "*."))
    assert second.start_char == text.rindex(spellings[1])


def test_the_frame_has_a_row_a_sentence_and_a_notebook_gets_the_viewer():
    found = ctlib.analyse("Ida met Omar.\nOmar paid Ida. Ida left.", string_match)
    assert found.to_frame().fillna("").to_numpy().tolist() == [
        ["Ida met Omar.", 0, 13, "", "Ida", ""],
        ["Omar paid Ida.", 14, 28, "Ida", "Omar", "retain"],
        ["Ida left.", 29, 38, "Ida", "Ida", "continue"],
    ]
    assert "retain" in found._repr_html_() and "retain" in repr(found)


def test_settings_apply_and_a_text_without_entities_is_no_error():
    settings = centering.Settings(candidates="include-singleton")
    assert ctlib.analyse("Ida ran.", string_match).to_frame().cp.isna().all()
    assert ctlib.analyse("Ida ran.", string_match, settings).to_frame().cp.tolist() == ["Ida"]


@pytest.mark.parametrize("text", [" \n", ["Ida ran."]])
def test_what_is_no_text_is_refused(text):
    with pytest.raises(ctlib.InputError, match=r"no words|one string"):
        ctlib.analyse(text, string_match)


def test_a_model_is_loaded_once(loads, tmp_path):
    for resolver in (None, tmp_path, None, str(tmp_path)):
        assert ctlib.analyse("Ida ran. Ida fell.", resolver).entities[0][1] == ("Ida", 9, 12)
    assert loads == [None, tmp_path]


def test_importing_the_package_loads_no_library():
    code = "import sys, ctlib; assert not {'numpy', 'pandas', 'pydantic'} & set(sys.modules)"
    code += "; import ctlib.essays; assert not {'pandas', 'spacy', 'torch'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("load", [lambda: spacy.load("en_core_web_sm"), lambda: spacy.blank("en")])
def test_the_entry_point_gives_spacy_a_component_that_fills_span_groups(load, loads):
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    EntryPoint("ctlib", project["entry-points"]["spacy_factories"]["ctlib"], "").load()
    nlp = load()
    nlp.add_pipe("ctlib")
    doc = nlp.make_doc("Ida  met Omar.\n\nOmar paid Ida.")
    doc.spans["coref_clusters_3"] = [doc[2:3]]
    doc = nlp(doc)
    starts = {key: [span.start_char for span in group] for key, group in doc.spans.items()}
    assert starts == {"coref_clusters_1": [0, 26], "coref_clusters_2": [9, 16]}
    assert [corpora.from_spacy(nlp(text)).annotated for text in ("", "Go.")] == [True, True]
    assert not corpora.from_spacy(nlp.make_doc("Go.")).annotated
