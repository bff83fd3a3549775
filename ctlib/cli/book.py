"""`ctlib book` and `ctlib new`."""

from typing import Annotated

from cyclopts import Parameter

from ctlib.book import build, fork
from ctlib.cli.flags import Json, Params
from ctlib.cli.output import show, shown

Chapter = Annotated[str | None, Parameter(help="Build this chapter alone, beside the book.")]
Folder = Annotated[str, Parameter(help="A new or empty folder.")]


def book(chapter: Chapter = None, /, *, params: Params = None, json: Json = False) -> None:
    """Build the pages, and say where the first is."""
    page = str(build(params, chapter))
    show(json, {"book": page}, f"Built {shown(page)}")


def new(folder: Folder, /, *, json: Json = False) -> None:
    """Fork the study."""
    written = str(fork(folder))
    show(json, {"folder": written}, f"Wrote the study to {shown(written)}. Run `make book` there.")
