"""Read another system's entities, and give each document of a corpus its own."""

import re
import warnings
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from typing import Any

from ctlib.corpora.alignment import letters, overt
from ctlib.corpora.files import Location, files_in
from ctlib.corpora.formats import opened, read_files
from ctlib.corpora.jsonlines import check_range, records
from ctlib.corpora.places import Side, sides
from ctlib.corpora.running_text import past_blanks
from ctlib.corpora.source import Hints, Line
from ctlib.document import Document, Entities, Mention, Origin
from ctlib.errors import InputError


class Moved(tuple):
    """Entities in the key's offsets, which cannot hold every zero, with the response that does."""

    response: Document


def predicted_ids(path: Location) -> tuple[str, ...]:
    """The ids of the documents that a file or folder of predictions holds."""
    ids: list[str] = []
    for file in files_in(path, quiet=True):
        kind, lines = opened(file)
        if kind == "jsonlines":
            ids += [record.name for record in records(lines)]
        else:
            ids += read_files(file, Hints("response"))
    return tuple(ids)


def read_predictions(
    path: Location,
    documents: Iterable[Document],
    *,
    subset: bool = False,
    ends: str | None = None,
    word_column: int | None = None,
) -> dict[str, Entities]:
    """Each document's predicted entities, in that document's word offsets.

    A document without predictions is an error, and so are predictions for other words.
    Predictions for no document are a warning, unless the documents are meant to be a `subset`.
    `ends` and `word_column` are those of `read`.
    """
    keys = tuple(documents)
    found = read_files(path, Hints("response", ends, word_column))
    names = _match(keys, found)
    missing = [key.id for key in keys if key.id not in names]
    others = sorted(name for name in found.keys() - names.values() if not subset)
    if missing:
        cause = f"no predictions for {len(missing)} of {len(keys)} documents: {_some(missing)}"
        if others:
            cause += f". These keys match no document: {_some(others)}"
        raise InputError(cause, path)
    if others:
        cause = f"ignored {len(others)} keys that match no document: {_some(others)}"
        warnings.warn(f"{path}: {cause}", stacklevel=2)
    predictions = {key.id: _align(*found[names[key.id]], key) for key in keys}
    if not any(found[name][1].entities for name in names.values()):
        warnings.warn(f"{path}: there is no entity in any document", stacklevel=2)
    if not ends:
        _check_ends(keys, predictions, path)
    return predictions


def _some(ids: Iterable[str]) -> str:
    names = list(map(repr, ids))
    if len(names) > 3:
        names[3:] = ["..."]
    return ", ".join(names)


def _pair(wanted: dict, offered: dict, trait: Callable[[Any], Hashable]) -> dict:
    """Take out of both the items that share a trait, and return their keys in pairs."""
    if not wanted:
        return {}
    waiting: dict[Hashable, list] = {}
    for name, item in offered.items():
        waiting.setdefault(trait(item), []).append(name)
    pairs = {}
    for name, item in list(wanted.items()):
        if trait(item) and waiting.get(trait(item)):
            pairs[name] = waiting[trait(item)].pop(0)
            del wanted[name], offered[pairs[name]]
    return pairs


def _match(keys: Iterable[Document], found: dict[str, tuple[Line, Document]]) -> dict[str, str]:
    """The id of each document's response: by id, by text, and if nameless by order."""
    wanted = {key.id: key for key in keys}
    offered = {name: response for name, (_, response) in found.items()}
    names = _pair(wanted, offered, lambda document: document.id)
    names |= _pair(wanted, offered, lambda document: document.id.removesuffix("_0"))
    guessed = {"text": _pair(wanted, offered, lambda document: "".join(letters(document)))}
    if len(wanted) == len(offered) and all(_is_nameless(*found[name]) for name in offered):
        guessed["order"] = dict(zip(wanted, offered, strict=True))
    for how, pairs in guessed.items():
        names |= pairs
        if pairs:
            warnings.warn(f"matched by their {how}, not by key: {_some(pairs)}", stacklevel=3)
    return names


def _is_nameless(line: Line, response: Document) -> bool:
    """Whether it is called after its file, and has words by which a wrong match would show."""
    stem = re.escape(line.path.stem)
    return bool(response.words and re.fullmatch(rf"{stem}(-\d+)?", response.id))


def _align(line: Line, response: Document, key: Document) -> Entities:
    """The response's entities in the key's offsets."""
    if not response.words:
        blanks = key.origin.blanks
        last = max((m.end for entity in response.entities for m in entity), default=-1)
        check_range(line, last, len(key.words) + len(blanks))
        return past_blanks(response.entities, blanks) if blanks else response.entities
    # A format without empty nodes writes them as words.
    one_sided = bool(response.empty_nodes) != bool(key.empty_nodes)
    unmarked = one_sided and "".join(letters(response)) != "".join(letters(key))
    if unmarked and len(response.words) == len(key.words):
        response = replace(response, empty_nodes=key.empty_nodes, origin=Origin())
    if response.words == key.words and not (response.empty_nodes or key.empty_nodes):
        moved = Moved(response.entities)
    else:
        try:
            moved = Moved(_move(*sides(key, response)))
        except InputError as error:
            raise line.error(str(error)) from None
    moved.response = response
    return moved


def _move(key: Side, response: Side) -> Entities:
    # A zero is the key's that has its role, or else its place, or else its heads.
    wanted = {n.place: n for n in response.nodes.values() if n.offset is not None}
    offered = {n.offset: n for n in key.nodes.values() if n.offset is not None}
    offsets: dict[float, int] = {i: i for i in overt(key.document)}
    for trait in (lambda n: n.parents, lambda n: n.place, lambda n: frozenset(dict(n.parents))):
        offsets |= _pair(wanted, offered, trait)

    def in_key(words: Iterable[int]) -> list[int]:
        return sorted({offsets[p] for i in words for p in response.covered[i] if p in offsets})

    entities, lost = [], 0
    for entity in response.document.entities:
        mentions = []
        for mention in entity:
            words = in_key(mention.words)
            if not words:
                lost += 1
                continue
            gaps = [i for i in in_key(mention.gaps) if words[0] < i < words[-1] and i not in words]
            heads = in_key([] if mention.head is None else [mention.head])
            head = heads[0] if len(heads) == 1 else None
            mentions.append(Mention(words[0], words[-1], tuple(gaps), head))
        entities.append(tuple(sorted(mentions)))
    if lost:
        cause = f"centering has left out {lost} mentions of empty nodes that the corpus lacks"
        warnings.warn(f"{response.document.id}: {cause}; `evaluate` counts them", stacklevel=2)
    return tuple(sorted(filter(None, entities), key=lambda entity: entity[0]))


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
    if long >= 3 and long > 2 * right:
        cause = f"{long} mentions are one word longer than the corpus's, and {right} are equal"
        raise InputError(f"{cause}; give --ends excluded, or else --ends included", path)
