"""Mentions from cells of brackets, such as `(3(4)`, `(e1-person-2` or `e5[1/2])`."""

import re
from collections import defaultdict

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
# A part of a discontinuous mention: CorefUD's e5[1/2], or CRAFT's 5a on each part of one mention
_PART = re.compile(r"(.+)\[(\d{1,9})/(\d{1,9})\]|(\d+)[a-z]")

Opening = tuple[int, str, Line]  # A bracket's word, label and line


class Mentions:
    """Gathers one document's mentions. A closing bracket ends its entity's latest."""

    def __init__(self, fields: list[str]) -> None:
        self.fields = fields  # Those of a label, if `global.Entity` declares them
        self.position = fields.index("eid") if fields else 0
        self.types: dict[str, str] = {}
        self.depth = 0
        self.open: dict[str, list[Opening]] = {}
        self.closed: dict[str, list[Mention]] = defaultdict(list)
        self.labels: dict[str, list[str]] = defaultdict(list)  # Of those, in the same order
        # The parts of discontinuous mentions, by the name of the part that they wait for
        self.waiting: dict[str, list[tuple[range | list[int], Line]]] = defaultdict(list)

    def add(self, cell: str, word: int, line: Line, *, openings_first: bool = False) -> None:
        """Read the brackets of one word."""
        if not _CELL.fullmatch(cell):
            raise line.error(f"expected coreference brackets such as (1 or 1), not {quote(cell)}")
        brackets = _BRACKET.findall(cell)
        if openings_first:
            brackets.sort(key=lambda bracket: not bracket[0])
        for opens, label, closes in brackets:
            name = self._name(label, line)
            if name not in self.open:
                if _TYPES.fullmatch(name):
                    raise line.error(f"{quote(name)} is a type of mention, not an entity's number")
                self.open[name] = []
            if opens:
                self.open[name].append((word, label, line))
                self.depth += 1
            if self.depth > MAX_NESTING:
                raise line.error(f"more than {MAX_NESTING} mentions are open at once")
            if closes:
                if not self.open[name]:
                    raise line.error(f"a mention of {quote(name)} is closed but was never opened")
                self._close(name, word, *self.open[name].pop())
                self.depth -= 1

    def _name(self, label: str, line: Line) -> str:
        if self.fields:
            values = label.split("-", self.position + 1)
            return values[self.position if self.position < len(values) else 0]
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

    def _close(self, name: str, end: int, start: int, label: str, line: Line) -> None:
        words: range | list[int] = range(start, end + 1)
        part = None if name[-1:].isdecimal() else _PART.fullmatch(name)
        if part and part[4] and not self.fields:
            self.waiting[name].append((words, line))
            return
        if part and part[1]:
            entity, number, total = part[1], int(part[2]), int(part[3])
            if number > 1:
                if not self.waiting[name]:
                    raise line.error(f"a mention of {quote(entity)} lacks part {number - 1}")
                words = sorted({*self.waiting[name].pop()[0], *words})
            if number < total:
                self.waiting[f"{entity}[{number + 1}/{total}]"].append((words, line))
                return
            name = entity
        head = self._head(words, label, line) if "head" in self.fields else None
        self.closed[name].append(Mention.of(words, head))
        self.labels[name].append(label)

    def _head(self, words: range | list[int], label: str, line: Line) -> int | None:
        """The `head` field counts a mention's words from 1."""
        head = dict(zip(self.fields, label.split("-"), strict=False)).get("head")
        if not head:
            return None
        if not (head.isdecimal() and len(head) < 10 and 1 <= int(head) <= len(words)):
            raise line.error(f"the head {quote(head)} is outside its mention of {len(words)} words")
        return words[int(head) - 1]

    def entities(self) -> dict[str, list[Mention]]:
        """Each entity's mentions by its name, in the order of their first brackets."""
        for name, stack in self.open.items():
            for _, _, line in stack:
                raise line.error(f"a mention of {quote(name)} is opened but never closed")
        for name, parts in self.waiting.items():
            if len(parts) == 1 or (parts and name.endswith("]")):
                raise parts[0][1].error(f"a discontinuous mention lacks its part {quote(name)}")
            if parts:
                self.closed[name[:-1]].append(Mention.of({i for words, _ in parts for i in words}))
        return {name: self.closed[name] for name in self.open | self.closed if name in self.closed}
