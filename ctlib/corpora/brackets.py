"""A notation for typing a short discourse by hand, which needs no model and no parser."""

import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ctlib.corpora.source import MAX_NESTING, quote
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
    return _Reader(text.splitlines(), None).document(id)


def read_brackets(lines: Iterable[str], path: Path) -> Iterator[Document]:
    yield _Reader(lines, path).document(path.stem)


@dataclass
class _Span:
    start: int
    words: list[int] = field(default_factory=list)  # Those in no inner mention
    inner: list[int] = field(default_factory=list)  # The heads of the inner mentions


class _Reader:
    """Makes up a flat tree that holds just the roles: mentions hang on a word outside them."""

    def __init__(self, lines: Iterable[str], path: Path | None) -> None:
        self.path = path
        self.words: list[str] = []
        self.heads: list[int] = []
        self.relations: list[str] = []
        self.starts: list[int] = []
        self.entities: dict[str, list[Mention]] = {}
        self.named: set[str] = set()
        self.stack = [_Span(0)]  # The sentence, then the open mentions
        self.stopped = False
        for number, line in enumerate(lines, start=1):
            self._read_line(line, number)

    def _read_line(self, line: str, number: int) -> None:
        position = 0
        for mark in _MARK.finditer(line):
            self._add_words(line, position, mark.start())
            position = mark.end()
            if mark[0] == "[":
                self._end_if_stopped()
                self.stack.append(_Span(len(self.words)))
                if len(self.stack) > MAX_NESTING:
                    raise InputError(f"brackets nest over {MAX_NESTING} deep", self.path, number)
            else:
                self._close(mark, number)
        self._add_words(line, position, len(line))
        if len(self.stack) > 1:
            raise self._error("a [ is never closed on its line", number)
        self._end_sentence()

    def _error(self, cause: str, line: int) -> InputError:
        return (
            InputError(cause, self.path, line) if self.path else InputError(f"line {line}: {cause}")
        )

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

    def _close(self, mark: re.Match[str], line: int) -> None:
        if len(self.stack) == 1:
            raise self._error("a ] closes no [", line)
        span = self.stack.pop()
        if not span.words:
            raise self._error("a mention needs a word of its own", line)
        role = (mark["role"] or "other").strip().lower()
        if role not in _ROLES:
            raise self._error(f"expected [words:entity/subj] or /obj, not {quote(mark[0])}", line)
        *_, slash, last = ["", *self.words[span.start :]]
        if slash == "/" and last.lower() in _ROLES:
            raise self._error("the entity comes before the role, as in [He:John/subj]", line)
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

    def document(self, id: str) -> Document:
        if not self.entities:
            raise InputError("found no mention; mark one like [John/subj]", self.path)
        lemmas = tuple(word.lower() for word in self.words)
        for name in sorted(self.named):
            first, *others = self.entities[name]
            if not others and first.start == first.end and lemmas[first.start] in PRONOUNS:
                warnings.warn(f"only a pronoun mentions {name!r}; is it misspelt?", stacklevel=3)
        heads = {mention.head for entity in self.entities.values() for mention in entity}
        upos, xpos = [], []
        for i, lemma in enumerate(lemmas):
            pronoun = lemma in PRONOUNS and self.words[i] not in ("US", "IT")
            if i in heads:
                tags = ("PRON", PRONOUNS[lemma]) if pronoun else ("NOUN", "NN")
            else:
                tags = ("VERB", "VB") if self.relations[i] == "root" else ("X", "_")
            upos.append(tags[0])
            xpos.append(tags[1])
        syntax = Syntax(
            lemmas,
            tuple(upos),
            tuple(xpos),
            ("_",) * len(lemmas),
            tuple(self.heads),
            tuple(self.relations),
            source="brackets",
        )
        entities = as_entities(self.entities.values())
        return Document(id, tuple(self.words), tuple(self.starts), entities, syntax=syntax)
