"""The bracket cells of the CoNLL formats, such as `(3(4)`, `2)3)` and `(S(NP*)`."""

import re
import warnings
from pathlib import Path
from typing import NamedTuple

from ctlib.corpora.source import MAX_NESTING, quote
from ctlib.errors import InputError

_BRACKET = re.compile(r"(\(?)([^()|]++)(\)?)\|?")
_NUMBERED = re.compile(r"[\d()|_,;+ -]+")
_PIECE = re.compile(r"\(?\d+\)?")
_SPLIT_ANTECEDENT = re.compile(r"\(\d+(?:\+\d+)+\)")
_TYPES = re.compile(
    r"abstract|animal|event|object|organi[sz]ation|person|place|plant|quantity|substance|time"
    r"|per|org|loc|location|gpe|fac|veh|misc|date|other|arg[\dm]|np",
    re.IGNORECASE,
)
_BIT = re.compile(r"((?:\([^()*]++)*+)\*(\)*+)")


def labelled_spans(
    bits: list[tuple[int, str]], kind: str, path: Path
) -> list[tuple[int, int, str]]:
    """The (start, end, label) in a sentence's column of (line, bit), inner ones first."""
    spans = []
    stack: list[Opening] = []
    for offset, (line, bit) in enumerate(bits):
        if bit in ("*", "-", "_"):
            continue
        if not (match := _BIT.fullmatch(bit)):
            raise InputError(f"malformed {kind} brackets: {quote(bit)}", path, line)
        stack += [Opening(offset, line, label) for label in match[1].split("(")[1:]]
        if len(stack) > MAX_NESTING:
            raise InputError(f"{kind} brackets nest more than {MAX_NESTING} deep", path, line)
        if len(match[2]) > len(stack):
            raise InputError(f"{kind} brackets close more than they opened", path, line)
        for _ in match[2]:
            opening = stack.pop()
            spans.append((opening.start, offset, opening.label))
    if stack:
        cause = f"the {kind} bracket {quote('(' + stack[-1].label)} is never closed"
        raise InputError(cause, path, stack[-1].line)
    return spans


def check_entity(name: str, path: Path, line: int) -> None:
    """Refuse a label that would make one entity of all people, and another of all places."""
    if _TYPES.fullmatch(name):
        cause = f"{quote(name)} is a type of mention, where the number of its entity should be"
        raise InputError(cause, path, line)


class Opening(NamedTuple):
    start: int
    line: int
    label: str


class OpenSpans:
    """The mentions that have begun and not ended. A bracket closes its entity's latest."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.stacks: dict[str, list[Opening]] = {}
        self.depth = 0

    def brackets(self, cell: str, line: int) -> list[tuple[str, str, str]]:
        """Cut a cell into ("(" or "", label, ")" or "")."""
        found = _BRACKET.findall(cell)
        rebuilt = "".join(["".join(bracket) for bracket in found if bracket[0] or bracket[2]])
        if not found or rebuilt != cell.replace("|", ""):
            cause = f"expected coreference brackets such as (1, 1) or (1), but found {quote(cell)}"
            raise InputError(cause, self.path, line)
        return found

    def loose_brackets(self, cell: str, line: int) -> list[tuple[str, str, str]]:
        """A CoNLL cell as the reference scorer reads it, with the openings first.

        Numbers may have any separator between them, and that of an open mention adds nothing.
        """
        if not _NUMBERED.fullmatch(cell) or re.search(r"\d \d|\(\(|\)\)|\(\)", cell):
            found = self.brackets(cell, line)
        else:
            cell, split = _SPLIT_ANTECEDENT.subn("", cell)
            if split:
                warnings.warn(f"{self.path}:{line}: left out a split antecedent", stacklevel=2)
            pieces = [piece for piece in _PIECE.findall(cell) if not self.stacks.get(piece)]
            stray = re.findall(r"[()]", _PIECE.sub("", cell))
            found = [b for piece in pieces + stray for b in self.brackets(piece, line)]
        return sorted(found, key=lambda bracket: not bracket[0])

    def open(self, entity: str, opening: Opening) -> None:
        self.stacks.setdefault(entity, []).append(opening)
        self.depth += 1
        if self.depth > MAX_NESTING:
            cause = f"more than {MAX_NESTING} mentions are open at once"
            raise InputError(cause, self.path, opening.line)

    def close(self, entity: str, line: int) -> Opening:
        if not self.stacks.get(entity):
            cause = f"a mention of entity {quote(entity)} is closed but was never opened"
            raise InputError(cause, self.path, line)
        self.depth -= 1
        return self.stacks[entity].pop()

    def check_closed(self) -> None:
        if self.depth:
            line, entity = min((stack[0].line, e) for e, stack in self.stacks.items() if stack)
            cause = f"a mention of entity {quote(entity)} is opened but never closed"
            raise InputError(cause, self.path, line)
