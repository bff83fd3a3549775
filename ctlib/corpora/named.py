"""Corpora by name or by path, a split at a time."""

from pathlib import Path

from ctlib.corpora.conll import genre_of
from ctlib.corpora.download import combined_sha256, fetch, pinned, sha256
from ctlib.corpora.files import Location, files_in, split_files
from ctlib.corpora.formats import read
from ctlib.document import Document
from ctlib.errors import InputError

SPLITS = ("train", "dev", "test")
SAMPLE = Path(__file__).parent / "sample"
FOLDS = tuple(f"ontogum-fold{n}" for n in range(5))
# Each named corpus, and whether it annotates entities with one mention.
CORPORA = {"ontogum": False, "gum": True, "litbank": True, "sample": False}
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
    "ontogum-fold4", or a path. The other arguments are those of `read`.
    """
    if singletons is None and isinstance(corpus, str):
        singletons = CORPORA.get(corpus)
    files = corpus_files(corpus, split)
    documents = read(files, singletons=singletons, ends=ends, word_column=word_column)
    return tuple(sorted(documents, key=lambda document: document.id))


def check_split(split: str) -> None:
    if split not in SPLITS:
        raise InputError(f"the split must be train, dev or test, not {split!r}")


def corpus_files(corpus: Location, split: str) -> list[Path]:
    check_split(split)
    if corpus in FOLDS:
        return fetch("ontogum", split, _fold(str(corpus)))
    return fetch(str(corpus), split) if _is_pinned(corpus) else split_files(_path(corpus), split)


def checksum(corpus: Location) -> str:
    """A SHA-256 of a corpus's content and splits. A named corpus needs no download for it."""
    if _is_pinned(corpus):
        rows = _fold(str(corpus)) if corpus in FOLDS else pinned(str(corpus))
    else:
        root = _path(corpus)
        base = root if root.is_dir() else root.parent
        rows = [
            [path.relative_to(base).as_posix(), sha256(path)] for path in files_in(root, quiet=True)
        ]
    return combined_sha256(rows)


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


def _is_pinned(corpus: Location) -> bool:
    return corpus in CORPORA and corpus != "sample"


def _path(corpus: Location) -> Path:
    path = SAMPLE if corpus == "sample" else Path(corpus).expanduser()
    if not path.exists():
        raise InputError(f"no such file or folder, and not one of {', '.join(CORPORA)}", path)
    return path
