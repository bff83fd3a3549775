"""Plain text and spaCy Docs, and syntax from spaCy for sources that have none."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ctlib.corpora import prose
from ctlib.corpora.files import MARKDOWN
from ctlib.corpora.language import check_english
from ctlib.corpora.spacy_labels import to_ud
from ctlib.document import Document, Mention, Syntax, as_entities
from ctlib.errors import InputError

if TYPE_CHECKING:
    from spacy.tokens import Doc

PIPELINE = "en_core_web_sm"
MAX_PARAGRAPH = 1_000_000  # Characters. The parser needs about 1 GB for each 100,000.


def from_spacy(doc: "Doc", id: str = "text", pipeline: str = "spaCy") -> Document:
    """A Doc's words, sentences and syntax, with the entities of its coreference component.

    Those are the span groups `coref_clusters_*`, or fastcoref's `doc._.coref_clusters`. Tokens
    of white space are left out. `pipeline` is recorded as the source of the syntax.
    """
    clusters = [group for name, group in doc.spans.items() if name.startswith("coref_clusters")]
    if not clusters and doc.has_extension("coref_clusters"):
        clusters = [
            [doc.char_span(*span, alignment_mode="expand") for span in cluster if span]
            for cluster in doc._.coref_clusters or ()
        ]
    offsets = {token.i: n for n, token in enumerate(t for t in doc if not t.is_space)}
    spans = [[[offsets[t.i] for t in span if not t.is_space] for span in c] for c in clusters]
    entities = as_entities([Mention(w[0], w[-1]) for w in cluster if w] for cluster in spans)
    return replace(_joined([doc], id, pipeline), entities=entities)


def read_plain_text(lines: Iterable[str], path: Path) -> Iterator[Document]:
    """English prose, as plain text or, by its suffix, as Markdown."""
    paragraphs = prose.paragraphs("".join(lines), path.suffix.lower() in MARKDOWN)
    if any(len(paragraph) > MAX_PARAGRAPH for paragraph in paragraphs):
        raise InputError(f"a paragraph has over {MAX_PARAGRAPH:,} characters", path)
    if paragraphs:
        nlp = _load(PIPELINE)
        check_english(" ".join(paragraphs), path)
        yield _joined(nlp.pipe(paragraphs, batch_size=16), path.stem, PIPELINE)


def with_syntax(documents: Iterable[Document], pipeline: str = PIPELINE) -> tuple[Document, ...]:
    """Parse the documents that have no syntax, keeping their words and sentences.

    The parser also finds the sentences of a document that has no sentence breaks.
    """
    return tuple(d if d.syntax or not d.words else _parse(d, pipeline) for d in documents)


def _parse(document: Document, pipeline: str) -> Document:
    nlp = _load(pipeline)
    from spacy.tokens import Doc

    words = [word.strip() or "_" for word in document.words]
    unbroken = len(document.sentence_starts) == 1
    if unbroken and sum(map(len, words)) > MAX_PARAGRAPH:
        raise InputError(f"{document.id} has over {MAX_PARAGRAPH:,} characters in one sentence")
    docs = (
        Doc(
            nlp.vocab,
            words[sentence.start : sentence.stop],
            sent_starts=None if unbroken else [i == sentence.start for i in sentence],
        )
        for sentence in document.sentences
    )
    parsed = _joined(nlp.pipe(docs), document.id, pipeline)
    if parsed.syntax is None:
        raise InputError(f"the spaCy pipeline {pipeline} has no parser")
    starts = parsed.sentence_starts if unbroken else document.sentence_starts
    speakers = document.speakers * len(starts) if unbroken else document.speakers
    return replace(document, syntax=parsed.syntax, sentence_starts=starts, speakers=speakers)


@cache
def _load(pipeline: str) -> Any:
    try:
        import spacy

        return spacy.load(pipeline, exclude=["ner"])
    except (ImportError, OSError) as error:
        raise InputError(
            f"this input has no syntax, and parsing it needs spaCy's {pipeline}: "
            f"pip install spacy && python -m spacy download {pipeline}"
        ) from error


def _joined(docs: Iterable["Doc"], id: str, pipeline: str) -> Document:
    rows: list[Sequence[str]] = []
    heads: list[int] = []
    starts = []
    parsed = True
    for doc in docs:
        parsed = parsed and doc.has_annotation("DEP")
        for sentence in doc.sents if doc.has_annotation("SENT_START") else [doc]:
            tokens = [token for token in sentence if not token.is_space]
            offsets = {token.i: len(rows) + n for n, token in enumerate(tokens)}
            if tokens:
                starts.append(len(rows))
            for t in tokens:
                heads.append(next((offsets[a.i] for a in t.ancestors if a.i in offsets), -1))
                cells = (t.text, t.lemma_, t.pos_, t.tag_, str(t.morph), t.dep_)
                rows.append([cell or "_" for cell in cells])
    words, lemmas, upos, xpos, features, labels = (tuple(r[i] for r in rows) for i in range(6))
    syntax = Syntax(lemmas, upos, xpos, features, *to_ud(heads, labels, lemmas, upos), pipeline)
    return Document(id, words, tuple(starts), singletons=False, syntax=syntax if parsed else None)
