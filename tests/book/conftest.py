"""Run a chapter as a plain script, in this process, which spares starting a kernel."""

import json
import re
import warnings
from contextlib import chdir
from dataclasses import dataclass, field
from html import unescape
from pathlib import Path

import matplotlib
import pytest

from ctlib.book.parameters import chapter_parameters
from ctlib.report import text

ROOT = Path(__file__).parents[2]


@dataclass
class Page:
    outputs: list[dict] = field(default_factory=list)
    variables: dict = field(default_factory=lambda: {"__name__": "__main__"})
    markdown: str = ""

    @property
    def glued(self):
        """The Markdown's sentences that hold a glued number, with it."""
        named = {o["scrapbook"]["name"]: o for o in self.outputs if "scrapbook" in o}
        key = "application/papermill.record/text/plain"
        paragraphs = " ".join(p for p in self.markdown.split("\n\n") if "{glue:text}" in p)
        return re.sub(r"\{glue:text\}`(\w+)`", lambda m: eval(named[m[1]][key]), paragraphs)

    @property
    def text(self):
        """Prose, tables, captions and descriptions of figures, on one line."""
        html = (output.get("text/html", "") for output in self.outputs if "image/png" in output)
        captions = [unescape(part.partition("<figcaption>")[2]) for part in html]
        return " ".join(
            " ".join(
                [*(o.get("text/plain", "") for o in self.outputs), *captions, self.glued]
            ).split()
        )

    @property
    def claims(self):
        return {
            "{number}{part}".format_map(o["claim"]): o["claim"]
            for o in self.outputs
            if "claim" in o
        }

    @property
    def verdicts(self):
        return {number: set(claim["verdicts"]) for number, claim in self.claims.items()}

    @property
    def figures(self):
        return [output["image/png"] for output in self.outputs if "image/png" in output]

    @property
    def finding(self):
        return re.search(r":::\{admonition\} Finding (.*?) :::", self.text)[1]


@pytest.fixture
def execute(tmp_path, monkeypatch):
    """With the smoke parameters and some `changes`. The page must have no warning or raw NaN."""

    def execute(chapter, folder=tmp_path, scorers="scorers = []", **changes):
        given = chapter_parameters(chapter, ROOT / "params/smoke.yml") | changes
        cells = json.loads((ROOT / f"notebooks/{chapter}.ipynb").read_bytes())["cells"]
        lines = []
        for cell in (cell for cell in cells if cell["cell_type"] == "code"):
            lines.append("".join(cell["source"]).replace("scorers = []", scorers))
            if "parameters" in cell["metadata"].get("tags", []):
                lines += [f"{name} = {value!r}" for name, value in given.items()]
        page = Page(
            markdown="\n\n".join("".join(c["source"]) for c in cells if c["cell_type"] != "code")
        )
        monkeypatch.setattr(
            text, "display", lambda data, raw, metadata: page.outputs.append(data | metadata)
        )
        with chdir(folder), matplotlib.rc_context(), warnings.catch_warnings(record=True) as warned:
            exec("\n".join(lines), page.variables)
        assert not [
            str(w.message) for w in warned if not issubclass(w.category, DeprecationWarning)
        ]
        assert not re.search(r"\bnan\b", page.text)
        return page

    return execute


@pytest.fixture
def manuals_scorer():
    """The cell that the manual tells a reader to write."""
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "book/manual/forking.md").read_text(), re.S)
    [cell] = [block for block in blocks if "scorers = [" in block]
    return cell
