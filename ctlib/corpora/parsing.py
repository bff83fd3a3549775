"""Plain text and spaCy Docs, and syntax from spaCy for sources that have none."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ctlib.corpora.files import MARKDOWN
from ctlib.corpora.language import check_english
from ctlib.corpora.source import printable
from ctlib.corpora.spacy_labels import to_ud
from ctlib.document import Document, Mention, Syntax, as_entities
from ctlib.errors import InputError

if TYPE_CHECKING:
    from spacy.tokens import Doc

PIPELINE = "en_core_web_sm"
MAX_SENTENCE = 1_000_000  # Characters. The parser needs about 1 GB for each 100,000.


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
    tokens = [token for token in doc if not token.is_space]
    numbers = {token.i: n for n, token in enumerate(tokens)}
    spans = [[[numbers[t.i] for t in span if not t.is_space] for span in c] for c in clusters]
    return replace(
        _joined([doc], id, pipeline),
        entities=as_entities([Mention(w[0], w[-1]) for w in cluster if w] for cluster in spans),
        annotated=bool(clusters or doc.user_data.get("resolved")),
        offsets=tuple((token.idx, token.idx + len(token)) for token in tokens),
    )


def read_plain_text(lines: Iterable[str], path: Path) -> Iterator[Document]:
    """English prose, as plain text or, by its suffix, as Markdown."""
    document = parse_text("".join(lines), path, path.suffix.lower() in MARKDOWN)
    yield replace(document, id=printable(path.stem))


def parse_text(text: str, id: str | Path = "text", markdown: bool = False) -> Document:
    """English prose as a Document with syntax and `offsets`, which is yet to be resolved."""
    from ctlib.corpora import prose  # Other formats need none of its libraries.

    sentences = list(prose.sentences(text, markdown))
    if not sentences:
        raise InputError("the text has no words", id)
    _check_length([len(sentence.text) for sentence in sentences], id)
    nlp = _load(PIPELINE)
    check_english(" ".join(sentence.text for sentence in sentences), id)
    docs = [nlp.make_doc(sentence.text) for sentence in sentences]
    offsets = tuple(
        sentence.place(token.idx, token.idx + len(token))
        for sentence, doc in zip(sentences, docs, strict=True)
        for token in doc
    )
    parsed = _joined(nlp.pipe(map(_as_one_sentence, docs)), str(id), PIPELINE)
    return replace(parsed, annotated=False, offsets=offsets)


def with_syntax(documents: Iterable[Document], pipeline: str = PIPELINE) -> tuple[Document, ...]:
    """Parse the documents that have no syntax, keeping their words and sentences.

    The parser also finds the sentences of a document that has no sentence breaks.
    """
    return tuple(d if d.syntax or not d.words else _parse(d, pipeline) for d in documents)


def _parse(document: Document, pipeline: str) -> Document:
    nlp = _load(pipeline)
    from spacy.tokens import Doc

    words = [word.strip() or "_" for word in document.words]
    docs = [Doc(nlp.vocab, words[s.start : s.stop]) for s in document.sentences]
    _check_length([len(doc.text) for doc in docs], document.id)
    if len(docs) > 1:
        docs = list(map(_as_one_sentence, docs))
    parsed = _joined(nlp.pipe(docs), document.id, pipeline)
    if parsed.syntax is None:
        raise InputError(f"the spaCy pipeline {pipeline} has no parser")
    if len(docs) > 1:
        return replace(document, syntax=parsed.syntax)
    starts = parsed.sentence_starts
    speakers = document.speakers * len(starts)
    return replace(document, syntax=parsed.syntax, sentence_starts=starts, speakers=speakers)


def _as_one_sentence(doc: "Doc") -> "Doc":
    starts = doc.to_array("SENT_START")
    starts.view("int64")[1:] = -1  # Setting each token's flag would take quadratic time.
    return doc.from_array("SENT_START", starts)


def _check_length(sentences: list[int], name: str | Path) -> None:
    if max(sentences) > MAX_SENTENCE:
        raise InputError(f"it has over {MAX_SENTENCE:,} characters in one sentence", name)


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
