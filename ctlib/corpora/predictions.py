"""Read another system's entities, and line them up with a corpus's documents and words."""

import warnings
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from ctlib.corpora.files import Location, files_in
from ctlib.corpora.formats import READERS, opened
from ctlib.corpora.jsonlines import numbered_documents, out_of_range
from ctlib.document import Document, Entities, Mention
from ctlib.errors import InputError


class _Response(NamedTuple):
    document: Document
    path: Path
    line: int | None


def read_predictions(path: Location, documents: Iterable[Document]) -> dict[str, Entities]:
    """Each document's predicted entities, in that document's word offsets.

    A document without predictions is an error, and predictions for no document are a warning.
    """
    documents = tuple(documents)
    responses: dict[str, _Response] = {}
    for response in _responses(path):
        if (name := response.document.id) in responses:
            raise InputError(f"a second prediction for {name!r}", response.path, response.line)
        responses[name] = response
    matched = _match(documents, responses)
    if missing := [document.id for document in documents if document.id not in matched]:
        cause = f"no predictions for {len(missing)} of {len(documents)} documents: {_some(missing)}"
        if responses:
            cause += f". These keys match no document: {_some(list(responses))}"
        raise InputError(cause, path)
    if responses:
        ignored = f"ignored {len(responses)} keys that match no document: {_some(list(responses))}"
        warnings.warn(f"{path}: {ignored}", stacklevel=2)
    return {document.id: _align(matched[document.id], document) for document in documents}


def _responses(location: Location) -> Iterator[_Response]:
    for path in files_in(location):
        kind, lines = opened(path)
        if kind == "text":
            raise InputError("plain text holds no predictions", path)
        if kind == "jsonlines":
            for line, document in numbered_documents(lines, path, predicted=True):
                yield _Response(document, path, line)
        else:
            yield from (_Response(document, path, None) for document in READERS[kind](lines, path))


def _some(names: list[str]) -> str:
    return ", ".join(map(repr, names[:3])) + (", ..." if len(names) > 3 else "")


def _match(documents: tuple[Document, ...], left: dict[str, _Response]) -> dict[str, _Response]:
    """Take each document's response out of `left`: by id, by id less part 0, then by text."""
    matched = {d.id: left.pop(d.id) for d in documents if d.id in left}
    for document in documents:
        for name in (f"{document.id}_0", document.id.removesuffix("_0")):
            if document.id not in matched and name in left:
                matched[document.id] = left.pop(name)
    by_text: dict[str, list[str]] = {}  # fastcoref and Maverick write no keys.
    for name, response in left.items():
        by_text.setdefault("".join(_letters(response.document)), []).append(name)
    renamed = []
    for document in documents:
        if document.id not in matched and (names := by_text.get("".join(_letters(document)))):
            matched[document.id] = left.pop(names.pop(0))
            renamed.append(document.id)
    if renamed:
        warnings.warn(f"matched by their text, not by key: {_some(renamed)}", stacklevel=3)
    return matched


def _letters(document: Document) -> list[str]:
    """What each word adds to the text, without spaces."""
    empty = set(document.empty_nodes)
    return ["" if i in empty else "".join(w.split()) for i, w in enumerate(document.words)]


def _align(response: _Response, key: Document) -> Entities:
    found = response.document
    if not found.words:
        for mention in (mention for entity in found.entities for mention in entity):
            if mention.end >= len(key.words):
                cause = out_of_range(mention.start, mention.end, len(key.words))
                raise InputError(f"{key.id}: {cause}", response.path, response.line)
        return found.entities
    theirs, ours = _letters(found), _letters(key)
    if theirs != ours and "".join(theirs) == "".join(ours):
        return _move(found, _by_letters(theirs, ours))
    if len(theirs) == len(ours):  # The same words, even if masked or spelt another way
        return found.entities
    cause = f"{key.id} has {len(ours)} words, but its prediction has {len(theirs)} and other text"
    raise InputError(cause, response.path, response.line)


def _by_letters(theirs: list[str], ours: list[str]) -> list[range]:
    """Our words that each of theirs overlaps. Empty nodes pair up in order, place by place."""
    stops = list(accumulate(map(len, ours)))
    empty: dict[int, list[range]] = {}
    for i, word in enumerate(ours):
        if not word:
            empty.setdefault(stops[i], []).append(range(i, i + 1))
    covered = []
    for word, stop in zip(theirs, accumulate(map(len, theirs)), strict=True):
        if word:
            first, last = bisect_right(stops, stop - len(word)), bisect_right(stops, stop - 1)
            covered.append(range(first, last + 1))
        else:
            covered.append(empty[stop].pop(0) if empty.get(stop) else range(0))
    return covered


def _move(found: Document, covered: list[range]) -> Entities:
    entities, lost = [], 0
    for entity in found.entities:
        mentions = []
        for mention in entity:
            words = [word for i in mention.words for word in covered[i]]
            if words:
                gaps = {word for i in mention.gaps for word in covered[i]} - set(words)
                inside = tuple(sorted(gap for gap in gaps if words[0] < gap < words[-1]))
                mentions.append(Mention(words[0], words[-1], inside))
        lost += len(entity) - len(mentions)
        if mentions:
            entities.append(tuple(sorted(mentions)))
    if lost:
        message = f"{found.id}: left out {lost} mentions of empty nodes that the corpus lacks"
        warnings.warn(message, stacklevel=2)
    return tuple(sorted(entities, key=lambda entity: entity[0]))
