"""Every chapter is an ordinary notebook, committed bare."""

import re
from pathlib import Path

import nbformat
import papermill
import pytest
from myst_parser.mdit_to_docutils.base import default_slugify

from ctlib.book.parameters import distribute, notebooks, with_values

ROOT = Path(__file__).parents[2]
every_notebook = pytest.mark.parametrize("path", notebooks(ROOT).values(), ids=notebooks(ROOT))
MYST = re.compile(r"\{[\w:-]+\}`|^(```|:::)+\{|^:::|^\([\w-]+\)=$", re.MULTILINE)


def cells(path, kind):
    return [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == kind]


@every_notebook
def test_a_notebook_has_no_outputs_and_hides_no_code(path):
    for cell in cells(path, "code"):
        assert not cell.outputs
        tags = set(cell.metadata.get("tags", []))
        assert tags <= {"parameters", "hide-input", "hide-cell"}
        # JupyterLab knows no tags, and folds by its own key. The parameters stay open there.
        folded = cell.metadata.get("jupyter", {}).get("source_hidden", False)
        assert folded == (bool(tags) and "parameters" not in tags)


@every_notebook
def test_its_markdown_is_plain_and_its_links_lead_somewhere(path):
    markdown = "\n\n".join(cell.source for cell in cells(path, "markdown"))
    assert not MYST.search(markdown)
    for target, anchor in re.findall(r"\]\((?!https://)([^)#]+)#?([^)]*)\)", markdown):
        assert re.fullmatch(r"\w+\.ipynb|\.\./book/.*\.md", target)  # Right from `book/` too.
        page = (path.parent / target).read_text("utf-8")
        if anchor and target.endswith(".md"):
            assert anchor in map(default_slugify, re.findall(r"^#+ (.*)", page, re.MULTILINE))


@every_notebook
def test_its_parameters_are_checked_and_default_to_the_published_ones(path):
    code = cells(path, "code")
    assert "parameters" in code[0].metadata.tags
    assert f'check_parameters("{path.stem}", globals())' in code[1].source
    defaults = {}
    exec(code[0].source, defaults)
    assert set(papermill.inspect_notebook(path)) == set(defaults["__annotations__"])
    published = distribute(ROOT / "params/published.yml", ROOT)[path.stem]
    assert published == {name: defaults[name] for name in published}


@pytest.mark.parametrize("file", sorted(ROOT.glob("params/*.yml")), ids=lambda file: file.stem)
def test_a_shipped_file_suits_every_chapter(file):
    for chapter, values in distribute(file, ROOT).items():
        assert with_values(notebooks(ROOT)[chapter], values).cells


def test_the_contents_list_every_notebook_but_the_template():
    listed = re.findall(r"file: book/(\w+)$", (ROOT / "_toc.yml").read_text(), re.MULTILINE)
    assert notebooks(ROOT).keys() - set(listed) == {"template"}


def test_the_glossary_reads_in_any_viewer_and_the_api_page_has_every_package():
    assert not MYST.search((ROOT / "book/glossary.md").read_text("utf-8"))
    page = (ROOT / "book/manual/api.md").read_text()
    packages = {path.parent.name for path in ROOT.glob("ctlib/*/__init__.py")} - {"cli"}
    assert packages <= set(re.findall(r"automodule:: ctlib\.(\w+)", page))
