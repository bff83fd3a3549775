"""Coreference in CoNLL-U's last column that is not written as CorefUD's `Entity=`."""

import re
from collections.abc import Iterator
from pathlib import Path

from ctlib.corpora.source import quote
from ctlib.document import Mention
from ctlib.errors import InputError

BRACKETS = re.compile(r"(?:(?:\([ce]?\d++\)?|[ce]?\d++\))\|?)++")
_STANZA = re.compile(r"(unit|start|middle|end)-(?:repr-)?id(\d+)")
_POSITIONS = {"unit": "({})", "start": "({}", "middle": "", "end": "{})"}
_SPAN = re.compile(r"(\d+(?:\.\d+)?)(?:-(\d+(?:\.\d+)?))?")
# An attribute with a name like coreference's, or any value in numbered brackets
_SUSPECT = re.compile(
    r"(?:^|\|)(?:(?:\w*?(?:coref|cluster|mention|chain|anteced)|entit(?:y|ies)(?:_?ids?)?\b)[^|=]*"
    r"|(?!Gloss|Translit|LTranslit|CorrectForm)(?:\w+=)?\([\w-]*\d)[^|]*",
    re.IGNORECASE,
)


def as_brackets(misc: str) -> str:
    """Rewrite bare brackets, and Stanza's `coref_chains`, as `Entity=`."""
    found = []
    for item in re.sub(r"\((\w+)\|\1\)", r"(\1)", misc).split("|"):
        name, _, value = item.partition("=")
        if BRACKETS.fullmatch(item):
            found += re.findall(r"\(?\w+\)?", item)
        elif name == "coref_chains" and all(map(_STANZA.fullmatch, value.split(","))):
            found += [_POSITIONS[where].format(chain) for where, chain in _STANZA.findall(value)]
    # "(1" and then "2)" would run together, so they keep the order: closings, openings.
    found.sort(key=lambda bracket: bracket.startswith("("))
    return f"Entity={''.join(found)}" if any(found) else misc


def listed_mentions(
    head: str, misc: str, offsets: dict[str, int], path: Path, line: int
) -> Iterator[tuple[str, Mention]]:
    """CorefUD 0.x puts `ClusterId[1]=c4|MentionSpan[1]=1-2,5` on each mention's head."""
    attributes = dict(item.partition("=")[::2] for item in misc.split("|"))
    for name, entity in attributes.items():
        if name.partition("[")[0] != "ClusterId":
            continue
        span = attributes.get(name.replace("ClusterId", "MentionSpan"), head)
        words = {offsets[head]}
        for part in span.split(","):
            match = _SPAN.fullmatch(part)
            if not match or any(i and "." not in i and i not in offsets for i in match.groups()):
                raise InputError(
                    f"the MentionSpan {quote(span)} is not in its sentence", path, line
                )
            first, last = _order(match[1]), _order(match[2] or match[1])
            words |= {i for id, i in offsets.items() if i >= 0 and first <= _order(id) <= last}
        gaps = tuple(i for i in range(min(words), max(words)) if i not in words)
        yield entity, Mention(min(words), max(words), gaps, offsets[head])


def _order(id: str) -> list[int]:
    return [int(number[:9]) for number in id.split(".")]


def refuse_unknown(*cells: str, path: Path, line: int) -> None:
    """In a document where nothing was read, what looks like coreference must not pass for none."""
    for cell in cells:
        if match := _SUSPECT.search(cell):
            raise InputError(
                f"cannot read the annotation {quote(match[0].lstrip('|'))}; "
                "write coreference in the last column as Entity=(e1 and Entity=e1)",
                path,
                line,
            )
