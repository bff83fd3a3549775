"""Corpora by name or by path, a split at a time."""

import warnings
from pathlib import Path

from ctlib.corpora.download import combined_sha256, fetch, pinned, sha256
from ctlib.corpora.ellipse import load_ellipse
from ctlib.corpora.files import PAPERS_TEST, Location, files_in, genre_of, split_of
from ctlib.corpora.formats import read
from ctlib.corpora.parsing import parse_text
from ctlib.document import Document
from ctlib.errors import InputError

SPLITS = ("train", "dev", "test")
_PINNED = ("ontogum", "gum", "litbank", "gap", "ellipse")
SAMPLE = Path(__file__).parent / "sample"
FOLDS = tuple(f"ontogum-fold{n}" for n in range(5))
# Each named corpus, and whether it annotates entities with one mention.
CORPORA = {"ontogum": False, "gum": True, "litbank": True, "ellipse": False, "sample": False}
CORPORA |= dict.fromkeys(FOLDS, False)


def load(
    corpus: Location,
    split: str,
    *,
    singletons: bool | None = None,
    ends: str | None = None,
    word_column: int | None = None,
) -> tuple[Document, ...]:
    """The "train", "dev" or "test" documents of a corpus, sorted by id.

    `corpus` is "ontogum", "gum", "litbank", "sample", a fold from "ontogum-fold0" to
    "ontogum-fold4", or a path. "ellipse" has only test essays, which nobody has resolved. The
    other arguments are those of `read`.
    """
    if corpus == "ellipse":
        if split != "test":
            raise InputError(f"ellipse has only a test split, and no {split!r}")
        return tuple(parse_text(text, name) for name, text in load_ellipse().text.items())
    if singletons is None and isinstance(corpus, str):
        singletons = CORPORA.get(corpus)
    files = corpus_files(corpus, split)
    documents = read(files, singletons=singletons, ends=ends, word_column=word_column)
    if split != "test" and any((folder / PAPERS_TEST).is_dir() for folder in files[0].parents):
        documents = _with_coreference(documents)
    return tuple(sorted(documents, key=lambda document: document.id))


def _with_coreference(parts: tuple[Document, ...]) -> tuple[Document, ...]:
    """OntoNotes' v12 release has texts in which nobody annotated coreference. They are no gold."""
    annotated = {part.id.rpartition("_")[0] for part in parts if part.entities}
    kept = tuple(part for part in parts if part.id.rpartition("_")[0] in annotated)
    if len(kept) < len(parts):
        cause = f"left out {len(parts) - len(kept)} OntoNotes documents that have no coreference"
        warnings.warn(cause, stacklevel=3)
    return kept


def corpus_files(corpus: Location, split: str) -> list[Path]:
    """The files of one split, downloaded if need be."""
    if split not in SPLITS:
        raise InputError(f"the split must be train, dev or test, not {split!r}")
    if corpus in FOLDS:
        return fetch("ontogum", split, _fold(str(corpus)))
    if corpus in _PINNED:
        return fetch(str(corpus), split)
    files = [path for name, path in _own_files(corpus).items() if split_of(name) == split]
    if not files:
        expected = f"a folder named {split}, or files named like corpus-{split}.conllu"
        raise InputError(f"found no {split} split: expected {expected}", corpus)
    return files


def checksum(corpus: Location) -> str:
    """A SHA-256 of a corpus's content and splits. A named corpus needs no download for it."""
    if corpus in FOLDS:
        return combined_sha256(_fold(str(corpus)))
    if corpus in _PINNED:
        return combined_sha256(pinned(str(corpus)))
    files = _own_files(corpus)
    return combined_sha256([[name.as_posix(), sha256(path)] for name, path in files.items()])


def _fold(name: str) -> list[list[str]]:
    """OntoGUM's pinned files, dealt out genre by genre: a fifth to test, and one a genre to dev."""
    fold = FOLDS.index(name)
    # Within a genre, checksums give an order that is fixed and owes nothing to the topic.
    files = sorted((genre_of(file), digest, file) for _, file, digest in pinned("ontogum"))
    rows, in_dev = [], set()
    for n, (genre, digest, file) in enumerate(files):
        split = "test" if n % len(FOLDS) == fold else "train"
        if (n - 1) % len(FOLDS) == fold and genre not in in_dev:
            split = "dev"
            in_dev.add(genre)
        rows.append([split, file, digest])
    return rows


def _own_files(corpus: Location) -> dict[Path, Path]:
    """The files of a corpus that is not downloaded, by their names within it."""
    root = SAMPLE if corpus == "sample" else Path(corpus).expanduser()
    if not root.exists():
        raise InputError(f"no such file or folder, and not one of {', '.join(CORPORA)}", root)
    if not root.is_dir():
        return {Path(root.name): root}
    return {path.relative_to(root): path for path in files_in(root, quiet=True)}
