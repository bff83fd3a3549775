"""The three embeddings: each turns a passage into one vector a word."""

import zlib
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ctlib.files import digest, unless_damaged
from ctlib.models.devices import repeatable
from ctlib.models.passages import Passage
from ctlib.models.precision import Pretrained
from ctlib.models.pretrained import revision
from ctlib.models.run import Run
from ctlib.models.tensors import read_tensors, write_tensors
from ctlib.models.transformer import Transformer
from ctlib.models.vectors import static_vectors

FEATURES_VERSION = 1


class Frozen(Pretrained):
    """Pretrained vectors that training leaves alone, and so may keep in the folder `cache`."""

    def __init__(self, run: Run, cache: Path | None = None) -> None:
        super().__init__()
        self.run, self.cache = run, cache

    @cached_property
    def revision(self) -> str:
        return revision(self.run)

    def forward(self, passage: Passage) -> Tensor:
        path = self._path(passage)
        features = unless_damaged(read_tensors, path)
        if not features:
            # Half precision with or without a cache, so that both give the same predictions.
            features = {"words": self._compute(passage).half()}
            if path:
                write_tensors(path, features)
        return features["words"].to(passage.device).float()

    def read_ahead(self, passages: Sequence[Passage]) -> None:
        if self.run.embedding == "contextual" and not self.cache:
            self._transformer(passages[0].device).read_ahead(passages)

    def _path(self, passage: Passage) -> Path | None:
        if self.cache is None or passage.cropped:
            return None
        run = self.run
        key = digest(FEATURES_VERSION, self.revision, run.layers, run.window, run.overlap)
        folder = self.cache / f"{Path(run.encoder).name}-{self.precision}-{key}"
        return folder / f"{passage.key}.safetensors"

    @torch.no_grad()
    def _compute(self, passage: Passage) -> Tensor:
        if self.run.embedding == "static":
            look_up = static_vectors(self.run.encoder, self.revision)
            words = torch.from_numpy(np.stack([look_up(word) for word in passage.document.words]))
            return nn.functional.layer_norm(words, words.shape[1:])
        return self._transformer(passage.device)(passage)

    def _transformer(self, device: torch.device) -> Transformer:
        own = Run.of(self.run.model_dump(include={"encoder", "layers", "window", "overlap"}))
        return _shared_transformer(own, self.revision, self.precision, device)


@lru_cache(maxsize=2)  # A run's encoder, and its partner.
def _shared_transformer(
    run: Run, revision: str, precision: str, device: torch.device
) -> Transformer:
    with repeatable(run.seed):  # Loading draws numbers, and a warm cache would skip it.
        encoder = Transformer(run).to(device).eval()
    encoder.use(precision, device)
    return encoder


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
    """The run's embedding. Only one-hot words use the vocabulary, and frozen ones the cache."""
    if run.embedding == "one-hot":
        return OneHot(vocabulary, run.hidden)
    if run.fine_tuned:
        return Transformer(run)
    return Frozen(run, cache)
