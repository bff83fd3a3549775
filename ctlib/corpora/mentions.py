"""Mentions from cells of brackets, such as `(3(4)`, `(e1-person-2` or `e5[1/2])`."""

import re
from collections import defaultdict
from typing import NamedTuple

from ctlib.corpora.source import MAX_NESTING, Line, quote
from ctlib.document import Mention

NUMBERED = re.compile(r"(?:(?:\([ce]?\d++[a-z]?\)?|[ce]?\d++[a-z]?\))\|?)++")
_CELL = re.compile(r"(?:\([^()|]++\)?|[^()|]++\)|\|)*+")
_BRACKET = re.compile(r"(\(?)([^()|]++)(\)?)")
# Where no fields are declared, the entity comes first (e1-person) or after its type (person-1).
_LABEL = re.compile(r"(?:([^\W\d]++)-(?=[ce]?\d))?([\w.]++(?:\[\d+/\d+\])?)(?:-.*)?")
_TYPES = re.compile(
    r"abstract|animal|event|object|organi[sz]ation|person|place|plant|quantity|substance|time"
    r"|per|org|loc|location|gpe|fac|veh|misc|date|other|arg[\dm]|np",
    re.IGNORECASE,
)
_COUNTED_PART = re.compile(r"(.+)\[(\d{1,9})/(\d{1,9})\]")  # CorefUD's e5[1/2]
_LETTERED_PART = re.compile(r"(\d+)[a-z]")  # CRAFT's 5a, on each part of one mention of entity 5


class _Part(NamedTuple):
    """Some neighbouring words of a mention, with the bracket that opens them."""

    words: range
    label: str
    line: Line


class Mentions:
    """Gathers one document's mentions. A closing bracket ends its entity's latest."""

    def __init__(self, fields: list[str]) -> None:
        self.fields = fields  # Those of a label, if `global.Entity` declares them
        self.open: dict[str, list[tuple[int, str, Line]]] = {}
        self.depth = 0
        self.types: dict[str, str] = {}
        self.closed: dict[str, list[list[_Part]]] = defaultdict(list)  # By their entity
        self.waiting: dict[str, list[list[_Part]]] = defaultdict(list)  # By their next part

    def add(self, cell: str, word: int, line: Line, *, openings_first: bool = False) -> None:
        """Read the brackets of one word."""
        if not _CELL.fullmatch(cell):
            raise line.error(f"expected coreference brackets such as (1 or 1), not {quote(cell)}")
        brackets = _BRACKET.findall(cell)
        if openings_first:
            brackets.sort(key=lambda bracket: not bracket[0])
        for opens, label, closes in brackets:
            name = self._name(label, line)
            if name not in self.open and _TYPES.fullmatch(name):
                raise line.error(f"{quote(name)} is a type of mention, and not an entity's number")
            stack = self.open.setdefault(name, [])
            if opens:
                stack.append((word, label, line))
            self.depth += len(opens) - len(closes)
            if self.depth > MAX_NESTING:
                raise line.error(f"more than {MAX_NESTING} mentions are open at once")
            if not stack:
                raise line.error(f"a mention of {quote(name)} is closed but was never opened")
            if closes:
                start, label, opened = stack.pop()
                self._add_part(name, _Part(range(start, word + 1), label, opened))

    def _name(self, label: str, line: Line) -> str:
        if self.fields:
            values, position = label.split("-"), self.fields.index("eid")
            return values[position if position < len(values) else 0]
        match = _LABEL.fullmatch(label)
        if not match:
            raise line.error(f"{quote(label)} is not an entity's number")
        kind, name = match.groups()
        if kind and self.types.setdefault(name, kind) != kind:
            raise line.error(
                f"are {self.types[name]}-{name} and {kind}-{name} one entity? "
                "Name the fields in a first line such as '# global.Entity = etype-eid'"
            )
        return name

    def _add_part(self, name: str, part: _Part) -> None:
        """Join a part to the mention that waits for it, or else begin a mention."""
        counted, lettered = _COUNTED_PART.fullmatch(name), _LETTERED_PART.fullmatch(name)
        entity, awaited = name, None
        if counted:
            entity, number, total = counted[1], int(counted[2]), int(counted[3])
            if number > 1 and not self.waiting[name]:
                raise part.line.error(f"a mention of {quote(entity)} lacks part {number - 1}")
            if number < total:
                awaited = f"{entity}[{number + 1}/{total}]"
        elif lettered and not self.fields:
            entity, awaited = lettered[1], name
        if entity != name and self.waiting[name]:
            parts = self.waiting[name].pop()
        else:
            parts = []
            self.closed[entity].append(parts)
        parts.append(part)
        if awaited:
            self.waiting[awaited].append(parts)

    def entities(self) -> dict[str, list[Mention]]:
        """Each entity's mentions by its name, in the order of their first brackets."""
        for name, stack in self.open.items():
            for _, _, line in stack:
                raise line.error(f"a mention of {quote(name)} is opened but never closed")
        for name, mentions in self.waiting.items():
            for first, *others in mentions:
                if _COUNTED_PART.fullmatch(name) or not others:
                    raise first.line.error(f"a discontinuous mention lacks its part {quote(name)}")
        names = [name for name in self.open | self.closed if name in self.closed]
        return {name: list(map(self._mention, self.closed[name])) for name in names}

    def _mention(self, parts: list[_Part]) -> Mention:
        words = [word for part in parts for word in part.words]
        head = dict(zip(self.fields, parts[-1].label.split("-"), strict=False)).get("head")
        if not head:
            return Mention.of(words)
        if not (head.isdecimal() and len(head) < 10 and 1 <= int(head) <= len(words)):
            cause = f"the head {quote(head)} is outside its mention of {len(words)} words"
            raise parts[-1].line.error(cause)
        return Mention.of(words, words[int(head) - 1])
