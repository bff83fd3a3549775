"""The three embeddings: each turns a passage into one vector a word."""

import zlib
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from ctlib.errors import InputError
from ctlib.files import atomic, digest
from ctlib.models.passages import Passage
from ctlib.models.precision import Pretrained
from ctlib.models.run import Run
from ctlib.models.transformer import Transformer

FEATURES_VERSION = 1


class Frozen(Pretrained):
    """Pretrained vectors that training leaves alone, and so may keep in the folder `cache`."""

    def __init__(self, run: Run, cache: Path | None = None) -> None:
        super().__init__()
        self.run, self.cache = run, cache
        self._latest: tuple[Passage, Tensor] | None = None  # Several heads may read one passage.

    def forward(self, passage: Passage) -> Tensor:
        if self.cache is None or passage.cropped:
            if self._latest is None or self._latest[0] is not passage:
                self._latest = passage, self._compute(passage)
            return self._latest[1].float()
        run, text = self.run, passage.document
        settings = (run.encoder, run.layers, run.window, run.overlap, self.precision)
        name = digest(text.words, text.sentence_starts, text.speakers)
        path = self.cache / digest(FEATURES_VERSION, settings) / f"{name}.safetensors"
        if not path.exists():
            with atomic(path) as draft:
                save_file({"words": self._compute(passage)}, draft)
        return load_file(path)["words"].to(passage.device).float()

    @torch.no_grad()
    def _compute(self, passage: Passage) -> Tensor:
        # Half precision with or without a cache, so that both give the same predictions.
        run = self.run
        if run.embedding == "static":
            vectors = np.stack([*map(_static_vectors(run.encoder), passage.document.words)])
            unit = nn.functional.layer_norm(torch.from_numpy(vectors), vectors.shape[1:])
            return unit.half().to(passage.device)
        encoder = Run(
            encoder=run.encoder, layers=run.layers, window=run.window, overlap=run.overlap
        )
        return _shared_transformer(encoder, self.precision, passage.device)(passage).half()


@lru_cache(maxsize=2)  # A run's encoder, and its partner.
def _shared_transformer(run: Run, precision: str, device: torch.device) -> Transformer:
    encoder = Transformer(run).to(device).eval()
    encoder.use(precision, device)
    return encoder


@lru_cache(maxsize=1)
def _static_vectors(name: str) -> Callable[[str], np.ndarray]:
    """A look-up in a GloVe text file or a spaCy pipeline. Unknown words are zero."""
    if Path(name).is_file():
        table = _read_glove(Path(name))
        unknown = np.zeros_like(next(iter(table.values())))
        return lambda word: table.get(word, table.get(word.lower(), unknown))
    import spacy

    if not (spacy.util.is_package(name) or Path(name, "meta.json").is_file()):
        raise InputError(f"{name!r} is neither a GloVe file nor an installed spaCy pipeline")
    vocabulary = spacy.load(name).vocab
    return lambda word: vocabulary.get_vector(word if vocabulary.has_vector(word) else word.lower())


def _read_glove(path: Path) -> dict[str, np.ndarray]:
    table: dict[str, np.ndarray] = {}
    size = 0
    try:
        with path.open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                # Only spaces and tabs part cells: other white space is a word in some files.
                cells = list(filter(None, line.rstrip("\n").replace("\t", " ").split(" ")))
                if not cells:
                    continue
                if not size and len(cells) == 2 and all(map(str.isdecimal, cells)):
                    size = int(cells[1])  # word2vec and fastText start with the table's shape.
                    continue
                size = size or max(len(cells) - 1, 1)
                # A few of GloVe's words contain spaces, but none goes on with a number.
                word, values = cells[:-size], cells[-size:]
                surplus = len(word) > 1 and word[-1].lstrip("-")[:1].isdecimal()
                try:
                    vector = np.array(values, dtype=np.float32)
                except ValueError:
                    vector = np.array([np.nan])
                if not word or surplus or not np.isfinite(vector).all():
                    raise InputError(f"expected a word and {size} numbers", path, number)
                table[" ".join(word)] = vector
    except UnicodeDecodeError:
        raise InputError("not UTF-8 text; unpack it, or save it as UTF-8 text", path) from None
    if not table:
        raise InputError("the file holds no vectors", path)
    return table


class OneHot(nn.Module):
    """One-hot words times a trained matrix, which is a look-up. Nothing is pretrained."""

    SPARE = 512  # Words outside the vocabulary share these rows, so that repeats still match.

    def __init__(self, vocabulary: Sequence[str], size: int) -> None:
        super().__init__()
        self.rows = {word: row for row, word in enumerate(vocabulary, self.SPARE)}
        self.matrix = nn.Embedding(self.SPARE + len(vocabulary), size)

    def forward(self, passage: Passage) -> Tensor:
        words = map(str.lower, passage.document.words)
        rows = [self.rows.get(word) or zlib.crc32(word.encode()) % self.SPARE for word in words]
        return self.matrix(torch.tensor(rows, device=passage.device))


def build_encoder(run: Run, vocabulary: Sequence[str], cache: Path | None = None) -> nn.Module:
    if run.embedding == "one-hot":
        return OneHot(vocabulary, run.hidden)
    return Transformer(run) if run.fine_tuned else Frozen(run, cache)
