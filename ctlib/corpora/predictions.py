"""Read another system's entities, and give each document of a corpus its own."""

import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ctlib.corpora.alignment import letters, overt
from ctlib.corpora.files import Location, files_in
from ctlib.corpora.formats import READERS, opened
from ctlib.corpora.jsonlines import FEWEST_TO_DOUBT, numbered_documents, out_of_range
from ctlib.corpora.places import sides
from ctlib.corpora.running_text import past_blanks
from ctlib.corpora.source import Hints
from ctlib.document import Document, Entities, Mention
from ctlib.errors import InputError


class Moved(tuple):
    """Entities in the key's offsets, which cannot hold every zero, with the response that does."""

    response: Document


class _Response(NamedTuple):
    document: Document
    path: Path
    line: int | None


def read_predictions(
    path: Location,
    documents: Iterable[Document],
    *,
    ends: str | None = None,
    word_column: int | None = None,
) -> dict[str, Entities]:
    """Each document's predicted entities, in that document's word offsets.

    A document without predictions is an error, and predictions for no document are a warning.
    `ends` and `word_column` are those of `read`.
    """
    documents = tuple(documents)
    responses: dict[str, _Response] = {}
    for response in _responses(path, Hints(ends, word_column, "response")):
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
    predictions = {}
    for document in documents:
        response = matched[document.id]
        try:
            predictions[document.id] = _align(response.document, document)
        except InputError as error:
            raise InputError(str(error), response.path, response.line) from None
    if not any(response.document.entities for response in matched.values()):
        warnings.warn(f"{path}: there is no entity in any document", stacklevel=2)
    if not ends and all(response.line for response in matched.values()):  # Only jsonlines has any.
        _check_ends(documents, predictions, path)
    return predictions


def _responses(location: Location, hints: Hints) -> Iterator[_Response]:
    for path in files_in(location):
        kind, lines = opened(path)
        if kind == "text":
            raise InputError("plain text holds no predictions", path)
        if kind == "jsonlines":
            yield from (_Response(d, path, n) for n, d in numbered_documents(lines, path, hints))
        else:
            yield from (_Response(d, path, None) for d in READERS[kind](lines, path, hints))


def _some(names: list[str]) -> str:
    return ", ".join(map(repr, names[:3])) + (", ..." if len(names) > 3 else "")


def _match(documents: tuple[Document, ...], left: dict[str, _Response]) -> dict[str, _Response]:
    """Take each document's response out of `left`: by id, by text, and if nameless by order."""
    matched = {d.id: left.pop(d.id) for d in documents if d.id in left}
    for document in documents:
        for name in (f"{document.id}_0", document.id.removesuffix("_0")):
            if document.id not in matched and name in left:
                matched[document.id] = left.pop(name)
    by_text: dict[str, list[str]] = {}  # fastcoref and Maverick write no keys.
    for name, response in left.items():
        by_text.setdefault("".join(letters(response.document)), []).append(name)
    renamed = []
    for document in documents:
        if document.id not in matched and (names := by_text.get("".join(letters(document)))):
            matched[document.id] = left.pop(names.pop(0))
            renamed.append(document.id)
    if renamed:
        warnings.warn(f"matched by their text, not by key: {_some(renamed)}", stacklevel=3)
    rest = [document.id for document in documents if document.id not in matched]
    if rest and len(rest) == len(left) and all(map(_is_nameless, left.values())):
        warnings.warn(f"matched by their order, not by key: {_some(rest)}", stacklevel=3)
        matched |= zip(rest, left.values(), strict=True)
        left.clear()
    return matched


def _is_nameless(response: _Response) -> bool:
    """Whether it is called after its file, and has words by which a wrong match would show."""
    document, stem = response.document, re.escape(response.path.stem)
    return bool(document.words and re.fullmatch(rf"{stem}(-\d+)?", document.id))


def _align(found: Document, key: Document) -> Entities:
    if not found.words:
        blanks = key.origin.blanks if key.origin else ()
        size = len(key.words) + len(blanks)
        for mention in (mention for entity in found.entities for mention in entity):
            if mention.end >= size:
                raise InputError(f"{key.id}: {out_of_range(mention.start, mention.end, size)}")
        return past_blanks(found.entities, blanks) if blanks else found.entities
    if len(found.words) == len(key.words) and len(overt(found)) != len(overt(key)):
        # A format without empty nodes writes them as words.
        unmarked = not (found.empty_nodes and key.empty_nodes)
        if unmarked and "".join(letters(found)) != "".join(letters(key)):
            found = replace(found, empty_nodes=key.empty_nodes, origin=None)
    same = found.words == key.words and not (found.empty_nodes or key.empty_nodes)
    moved = Moved(found.entities if same else _move(found, key))
    moved.response = found
    return moved


def _move(found: Document, key: Document) -> Entities:
    ours, theirs = sides(key, found)
    offsets: dict[float, int] = {i: i for i in overt(key)}
    for field in ("parents", "place"):  # A zero is the key's that has its role, or else its place.
        waiting: dict[object, list[int]] = {}
        taken = set(offsets.values())
        for node in ours.nodes:
            if node.offset is not None and node.offset not in taken and getattr(node, field):
                waiting.setdefault(getattr(node, field), []).append(node.offset)
        for node in theirs.nodes:
            if node.offset is None or node.place in offsets:
                continue
            if alike := waiting.get(getattr(node, field)):
                offsets[node.place] = alike.pop(0)

    def words(theirs_at: Iterable[int]) -> list[int]:
        return sorted({offsets[p] for i in theirs_at for p in theirs.covered[i] if p in offsets})

    entities, lost = [], 0
    for entity in found.entities:
        mentions = []
        for mention in entity:
            if own := words(mention.words):
                gaps = tuple(
                    i for i in words(mention.gaps) if own[0] < i < own[-1] and i not in own
                )
                heads = words(() if mention.head is None else [mention.head])
                mentions.append(
                    Mention(own[0], own[-1], gaps, heads[0] if len(heads) == 1 else None)
                )
        lost += len(entity) - len(mentions)
        if mentions:
            entities.append(tuple(sorted(mentions)))
    if lost:
        message = f"left out {lost} mentions of empty nodes that the corpus lacks"
        warnings.warn(f"{found.id}: centering has {message}; `evaluate` counts them", stacklevel=2)
    return tuple(sorted(entities, key=lambda entity: entity[0]))


def _check_ends(keys: tuple[Document, ...], found: dict[str, Entities], path: Location) -> None:
    """Spans that all run one word past the key's are another convention, not a poor resolver."""
    right = long = 0
    for key in keys:
        spans = {(m.start, m.end) for entity in key.entities for m in entity}
        for mention in (mention for entity in found[key.id] for mention in entity):
            if mention.start == mention.end:
                return
            right += (mention.start, mention.end) in spans
            long += (mention.start, mention.end - 1) in spans
    if long >= FEWEST_TO_DOUBT / 2 and long > 2 * right:
        cause = f"{long} mentions are one word longer than the corpus's, and {right} are equal"
        raise InputError(f"{cause}; give --ends excluded, or else --ends included", path)
