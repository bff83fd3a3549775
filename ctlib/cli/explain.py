"""`ctlib explain`."""

from dataclasses import replace
from typing import Any

from rich.console import Console

from ctlib import viewer
from ctlib.centering import Settings
from ctlib.cli.flags import NO_FLAGS, Force, Json, flags_of
from ctlib.cli.inputs import AS_FOUND, Files, Source
from ctlib.cli.output import print_text, show, shown
from ctlib.cli.target import Target
from ctlib.errors import InputError

CenterFlags: Any = flags_of(Settings, without=("permutations",))


def explain(
    *files: Files,
    document: str | None = None,
    html: str | None = None,
    source: Source = AS_FOUND,
    settings: CenterFlags = NO_FLAGS,
    force: Force = False,
    json: Json = False,
) -> None:
    """Show the viewer in the terminal, or write it as a page.

    Args:
        document: Show only the document with this id.
        html: Write a page of this name instead.
    """
    if html and not html.lower().endswith((".html", ".htm")):
        raise InputError("the page's name must end in .html", html)
    page = html and Target(html, [*files, source.predictions], force)
    checked, found = Settings(**settings), source.read(files)
    predictions = source.predicted(found.documents.values())
    chosen = {name: d for name, d in found.documents.items() if document in (None, name)}
    if not chosen:
        first = next(iter(found.documents))
        raise InputError(f"no document is called {document!r}; the first is {first!r}")
    prose = [chosen[name] for name in chosen if name in found.prose]
    if prose:
        for text, entities in zip(prose, source.resolver()(prose), strict=True):
            chosen[text.id] = replace(text, entities=entities, annotated=True)
    explanation = viewer.explain(chosen.values(), predictions, checked)

    if page:
        page.write(lambda draft: draft.write_text(explanation.to_html(), "utf-8"))
    if json or html:
        show(json, explanation.to_dict(), shown(f"Wrote {html}"))
    else:
        console = Console()
        colour = bool(console.color_system) and not console.no_color
        print_text(explanation.to_text(min(console.width, 160), colour), coloured=colour)
    found.check()
