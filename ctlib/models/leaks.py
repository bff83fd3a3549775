"""Keeps a resolver from being tested on documents that it was trained on."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from ctlib.document import Document
from ctlib.errors import InputError
from ctlib.files import digest

_open_tests: list[None] = []  # Shared by all threads, since a tested function may start its own.


@contextmanager
def held_out() -> Iterator[None]:
    """Inside this block, a resolver's `predict` refuses the documents that it was trained on."""
    _open_tests.append(None)
    try:
        yield
    finally:
        _open_tests.pop()


def fingerprint(document: Document) -> str:
    """A digest of a document's words, which is the same under any name and in any order."""
    return digest(sorted(document.words))


def refuse_leaks(documents: Sequence[Document], trained_on: Collection[str]) -> None:
    """Inside `held_out`, raise an error if any document has one of these fingerprints."""
    if not _open_tests:
        return
    seen = [document.id for document in documents if fingerprint(document) in trained_on]
    if seen:
        raise InputError(
            f"the resolver was trained on {len(seen)} of these {len(documents)} documents, such as "
            f"{seen[0]}, so its score would be too high. Test it on its corpus's own test split "
            "or on another corpus, or give the study a Run, which is trained anew for each fold"
        )
