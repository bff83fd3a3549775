"""The Sphinx extension: local MathJax and Vega, links to source, and the front page's findings.

- {source}`ctlib.stats.mean`, or {source}`text <ctlib.stats.mean>`, links to that function's code.
- The `claims` directive tabulates what the chapters passed to `report.claim`.
- The `answer` directive joins what they passed to `report.answer` into a list.
- The `parameters` directive shows the code of its chapter's parameters cell.
"""

import inspect
import json
import pkgutil
import shutil
import sys
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.util.docutils import ReferenceRole, SphinxDirective
from sphinx.util.logging import getLogger
from sphinx.util.osutil import relative_uri

from ctlib.book.parameters import parameters_cell

# This build holds every TeX package and its own glyphs, so it fetches nothing more.
MATHJAX = Path(sys.prefix, "lib", "mathjax", "es5", "tex-svg-full.js")


class Source(ReferenceRole):
    def run(self) -> tuple[list[Any], list[Any]]:
        try:
            target = inspect.unwrap(pkgutil.resolve_name(self.target))
            module = getattr(target, "__module__", target.__name__)
            line = max(inspect.getsourcelines(target)[1], 1)
        except (AttributeError, ImportError, OSError, TypeError, ValueError):
            problem = f"no source for {self.target}"
            return [], [self.inliner.reporter.warning(problem, line=self.lineno)]
        self.env.linked_modules = {module, *getattr(self.env, "linked_modules", ())}
        page = relative_uri(f"{self.env.docname}.html", f"source/{module}.html")
        text = nodes.Text(self.title) if self.has_explicit_title else nodes.literal("", self.title)
        return [nodes.reference("", "", text, refuri=f"{page}#line-{line}", internal=True)], []


class Claims(SphinxDirective):
    def run(self) -> list[Any]:
        from ctlib.report.claims import overview

        rows = [
            claim | {"page": relative_uri(f"{self.env.docname}.html", f"{page}.html")}
            for page, claim in _recorded(self.env, "claim")
        ]
        return [nodes.raw("", overview(rows), format="html")]


class Answer(SphinxDirective):
    def run(self) -> list[Any]:
        parts = sorted((p["place"], p["sentence"]) for _, p in _recorded(self.env, "answer"))
        items = (nodes.list_item("", nodes.paragraph("", sentence)) for _, sentence in parts)
        return [nodes.bullet_list("", *items, classes=["mathjax_ignore"])]


class Parameters(SphinxDirective):
    def run(self) -> list[Any]:
        code = parameters_cell(Path(self.env.doc2path(self.env.docname)))
        return [nodes.literal_block(code, code, language="python")]


def _recorded(env: Any, kind: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each record of this kind in the chapters' outputs, with its page."""
    for page in sorted(env.found_docs):
        for output in _outputs(Path(env.doc2path(page))):
            if record := output.get("metadata", {}).get(kind):
                yield page, record


def _outputs(page: Path) -> list[dict[str, Any]]:
    cells = json.loads(page.read_bytes())["cells"] if page.suffix == ".ipynb" else []
    return [output for cell in cells for output in cell.get("outputs", [])]


def _source_pages(app: Any) -> Iterator[tuple[str, dict[str, str], str]]:
    for module in sorted(getattr(app.env, "linked_modules", ())):
        source = inspect.getsource(pkgutil.resolve_name(module))
        code = app.builder.highlighter.highlight_block(source, "python", linespans="line")
        body = f"<h1>{escape(module)}</h1>{code}"
        yield f"source/{module}", {"title": module, "body": body}, "page.html"


def _refuse_unfinished(app: Any, page: str, _: list[str]) -> None:
    """Papermill writes its output even when a chapter crashes, and Sphinx would publish it."""
    if any(out["output_type"] == "error" for out in _outputs(Path(app.env.doc2path(page)))):
        getLogger(__name__).warning("the chapter stopped with an error", location=page)


def _link_claims(app: Any, tree: Any) -> None:
    """A claim's anchor is in a cell's HTML, where MyST does not look for it."""
    for link in list(tree.findall(addnodes.pending_xref)):
        if link["reftype"] == "myst" and link["reftarget"].startswith("claim-"):
            place = f"#{link['reftarget']}"
            link.replace_self(nodes.reference("", "", *link.children, refuri=place, internal=True))


def _use_local_mathjax(app: Any) -> None:
    """Outside the conda environment there is no local copy, and pages load MathJax online."""
    if MATHJAX.is_file():
        app.config.mathjax_path = MATHJAX.name
        static = Path(app.outdir, "_static")
        static.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(MATHJAX, static / MATHJAX.name)


def _add_charts(app: Any, page: str, *_: Any) -> None:
    """Only a page with an interactive chart loads Vega, from a copy beside the pages."""
    outputs = _outputs(Path(app.env.doc2path(page)))
    if any(
        '<div class="chart"' in "".join(o.get("data", {}).get("text/html", "")) for o in outputs
    ):
        if not (bundle := Path(app.outdir, "_static", "vega.js")).exists():
            import vl_convert

            bundle.parent.mkdir(parents=True, exist_ok=True)
            # In a function, so that its names do not meet those of Sphinx's scripts.
            bundle.write_text(f"(() => {{{vl_convert.javascript_bundle()}\n}})();", "utf-8")
        app.add_js_file("vega.js")
        app.add_js_file("charts.js")


def _drop_thebe(app: Any, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """The book has no live code, and Jupyter Book adds Thebe's script twice, which is an error."""
    scripts = context.get("script_files", [])
    scripts[:] = [s for s in scripts if "thebe" not in f"{s.filename} {s.attributes}"]


def setup(app: Any) -> dict[str, bool]:
    app.add_role("source", Source())
    app.add_directive("claims", Claims)
    app.add_directive("answer", Answer)
    app.add_directive("parameters", Parameters)
    app.connect("builder-inited", _use_local_mathjax)
    app.connect("source-read", _refuse_unfinished)
    app.connect("doctree-read", _link_claims)
    app.connect("html-page-context", _add_charts)
    app.connect("html-page-context", _drop_thebe)
    app.connect("html-collect-pages", _source_pages)
    return {"parallel_read_safe": False}
