"""A notation for typing a short discourse by hand, which needs no model and no parser."""

import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ctlib.corpora.source import MAX_NESTING, Hints, Line, quote
from ctlib.corpora.words import PRONOUNS, word_spans
from ctlib.document import Document, Mention, Syntax, as_entities
from ctlib.errors import InputError

_ROLES = {"subj": "nsubj", "subject": "nsubj", "obj": "obj", "object": "obj", "other": "obl"}
_MARK = re.compile(r"\[|(?::(?P<name>[^][:/]*+))?(?:/(?P<role>[^][:/]*+))?\]")
_STOPS = (".", "!", "?")


def from_brackets(text: str, id: str = "text") -> Document:
    """Read `[John/subj] called [Mike/obj]. [He:John/subj] missed [[his:John] friend:Mike/obj].`

    A mention is `[words:entity/role]`. The entity's name defaults to the words, and case does
    not matter. The role is `subj`, `obj` or, by default, `other`. Pronouns are recognised.
    A sentence ends at a full stop, a question or exclamation mark, or the end of a line.
    """
    lines = [Line(Path(id), n, line) for n, line in enumerate(text.splitlines(), start=1)]
    return _Reader(lines).document(id)


def read_brackets(lines: Iterable[Line], hints: Hints) -> Iterator[tuple[Line, Document]]:
    first, *others = lines
    yield first, _Reader([first, *others]).document(first.path.stem)


@dataclass
class _Span:
    start: int
    words: list[int] = field(default_factory=list)  # Those in no inner mention
    inner: list[int] = field(default_factory=list)  # The heads of the inner mentions


class _Reader:
    """Makes up a flat tree that holds just the roles: mentions hang on a word outside them."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self.words: list[str] = []
        self.heads: list[int] = []
        self.relations: list[str] = []
        self.starts: list[int] = []
        self.entities: dict[str, list[Mention]] = {}
        self.named: set[str] = set()
        self.stack = [_Span(0)]  # The sentence, then the open mentions
        self.stopped = False
        for line in lines:
            self._read_line(line)

    def _read_line(self, line: Line) -> None:
        position = 0
        for mark in _MARK.finditer(line.text):
            self._add_words(line.text, position, mark.start())
            position = mark.end()
            if mark[0] == "[":
                self._end_if_stopped()
                self.stack.append(_Span(len(self.words)))
                if len(self.stack) > MAX_NESTING:
                    raise line.error(f"brackets nest over {MAX_NESTING} deep")
            else:
                self._close(mark, line)
        self._add_words(line.text, position, len(line.text))
        if len(self.stack) > 1:
            raise line.error("a [ is never closed on its line")
        self._end_sentence()

    def _add_words(self, line: str, start: int, stop: int) -> None:
        for first, last in word_spans(line, start, stop):
            if line[first - 1 : first].isspace():  # A closing quote stays with its sentence.
                self._end_if_stopped()
            self.stack[-1].words.append(len(self.words))
            self.words.append(line[first:last])
            self.heads.append(-1)
            self.relations.append("dep")
            if self.words[-1] in _STOPS or self.words[-1].isalnum():
                self.stopped = self.words[-1] in _STOPS and len(self.stack) == 1

    def _close(self, mark: re.Match[str], line: Line) -> None:
        if len(self.stack) == 1:
            raise line.error("a ] closes no [")
        span = self.stack.pop()
        if not span.words:
            raise line.error("a mention needs a word of its own")
        role = (mark["role"] or "other").strip().lower()
        if role not in _ROLES:
            raise line.error(f"expected [words:entity/subj] or /obj, not {quote(mark[0])}")
        *_, slash, last = ["", *self.words[span.start :]]
        if slash == "/" and last.lower() in _ROLES:
            raise line.error("the entity comes before the role, as in [He:John/subj]")
        head = span.words[-1]
        self._hang(span, head)
        self.relations[head] = _ROLES[role]
        self.stack[-1].inner.append(head)
        given = (mark["name"] or "").strip()
        name = "".join((given or "".join(self.words[span.start :])).casefold().split())
        if given:
            self.named.add(name)
        mention = Mention(span.start, len(self.words) - 1, head=head)
        self.entities.setdefault(name, []).append(mention)

    def _hang(self, span: _Span, head: int) -> None:
        for word in span.words + span.inner:
            if word != head:
                self.heads[word] = head

    def _end_if_stopped(self) -> None:
        if self.stopped:
            self._end_sentence()

    def _end_sentence(self) -> None:
        sentence = self.stack[0]
        if sentence.words:
            self._hang(sentence, sentence.words[0])
            self.relations[sentence.words[0]] = "root"
        if sentence.words or sentence.inner:
            self.starts.append(sentence.start)
        self.stack, self.stopped = [_Span(len(self.words))], False

    def _tags(self, i: int, is_head: bool) -> tuple[str, str]:
        word = self.words[i]
        if is_head and word.lower() in PRONOUNS and word not in ("US", "IT"):
            return "PRON", PRONOUNS[word.lower()]
        if is_head:
            return "NOUN", "NN"
        return ("VERB", "VB") if self.relations[i] == "root" else ("X", "_")

    def document(self, id: str) -> Document:
        if not self.entities:
            raise InputError(f"found no mention in {id}; mark one like [John/subj]")
        lemmas = tuple(word.lower() for word in self.words)
        for name in sorted(self.named):
            first, *others = self.entities[name]
            if not others and first.start == first.end and lemmas[first.start] in PRONOUNS:
                warnings.warn(f"only a pronoun mentions {name!r}; is it misspelt?", stacklevel=3)
        heads = {mention.head for entity in self.entities.values() for mention in entity}
        upos, xpos = zip(*(self._tags(i, i in heads) for i in range(len(lemmas))), strict=True)
        tree = tuple(self.heads), tuple(self.relations)
        syntax = Syntax(lemmas, upos, xpos, ("_",) * len(lemmas), *tree, source="brackets")
        entities = as_entities(self.entities.values())
        return Document(id, tuple(self.words), tuple(self.starts), entities, syntax=syntax)
