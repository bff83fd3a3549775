"""The bracket cells of the CoNLL formats, such as `(3(4)` and `2)3)`."""

import re
from pathlib import Path
from typing import NamedTuple

from ctlib.corpora.source import MAX_NESTING, quote
from ctlib.errors import InputError

_BRACKET = re.compile(r"(\(?)([^()|]++)(\)?)\|?")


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
