"""Word vectors from any transformers encoder, read in overlapping windows."""

import hashlib
import math
from collections.abc import Callable, Sequence
from itertools import chain, pairwise
from typing import Any, Self

import torch
from torch import Tensor, nn

from ctlib.document import Document
from ctlib.errors import InputError
from ctlib.models.adapters import add_adapters, drop_out_cheaply
from ctlib.models.layers import mean_by
from ctlib.models.passages import Passage, speakers_of
from ctlib.models.precision import Pretrained
from ctlib.models.pretrained import load_pretrained, revision
from ctlib.models.run import Run

# Subwords in a batch. A CPU is fastest on one full window, whose activations stay in its cache.
CPU_BATCH, LARGE_BATCH = 512, 32_768


class Transformer(Pretrained):
    """The run's layers, each normalised and then joined: [words, layers * hidden]."""

    def __init__(self, run: Run) -> None:
        super().__init__()
        self.run = run
        self.tokenizer, self.model = load_pretrained(run.encoder, run.window)
        stack = layer_stack(self.model)
        if max(run.layers) > len(stack):
            raise InputError(
                f"layers asks for layer {max(run.layers)}, but {run.encoder} has {len(stack)}"
            )
        del stack[max(1, *run.layers) :]
        if run.adapters:
            add_adapters(self.model, stack[-run.trained_layers :], run.adapters)
        else:
            train_top(self.model, stack, run.trained_layers)
        self._int8: Callable[[Tensor], list[Tensor]] | None = None

    def use(self, precision: str, device: torch.device) -> None:
        super().use(precision, device)
        if precision == "int8":
            from ctlib.models.int8 import int8_encoder

            weights = hashlib.sha256(revision(self.run).encode())
            for weight in self.model.parameters():
                if weight.requires_grad:
                    weights.update(weight.detach().numpy().tobytes())
            model, layers = self.model.eval(), self.run.layers
            self._int8 = int8_encoder(model, self.tokenizer, layers, weights.hexdigest())

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        if self.run.adapters:
            drop_out_cheaply(self.model, mode)
        return self

    def forward(self, passage: Passage) -> Tensor:
        ids, owners = subwords(self.tokenizer, passage.document)
        # Adapters learn from windows that only touch, which saves a fifth of the work.
        overlap = 0 if self.training and self.run.adapters else self.run.overlap
        length, starts = windows(len(ids), self.run.window - 2, overlap)
        cls, sep = torch.tensor([[self.tokenizer.cls_token_id], [self.tokenizer.sep_token_id]])
        inputs = torch.stack([torch.cat([cls, ids[s : s + length], sep]) for s in starts])
        batches = self._batches(inputs.to(passage.device))
        owners, kept = owners.to(passage.device), _kept(length, starts)

        layers = []
        for states in zip(*map(self._layers, batches), strict=True):
            parts = [window[part] for window, part in zip(chain(*states), kept, strict=True)]
            words = mean_by(torch.cat(parts).float(), owners + 1, len(passage) + 1)[1:]
            layers.append(nn.functional.layer_norm(words, words.shape[1:]))
        return torch.cat(layers, dim=1)

    def _batches(self, inputs: Tensor) -> Sequence[Tensor]:
        size = CPU_BATCH
        if inputs.is_cuda or (self.training and not self.run.adapters):
            size = LARGE_BATCH
        return inputs.split(max(1, size // inputs.shape[1]))

    def _layers(self, ids: Tensor) -> list[Tensor]:
        if self._int8:
            return self._int8(ids)
        with self.arithmetic(ids.device):
            states = self.model(input_ids=ids, output_hidden_states=True).hidden_states
        return [states[layer] for layer in self.run.layers]


def _kept(length: int, starts: Sequence[int]) -> list[slice]:
    """The part of each window that is used: a subword is read where it has the most context."""
    cuts = [0, *((a + length + b) // 2 for a, b in pairwise(starts)), starts[-1] + length]
    bounds = zip(starts, pairwise(cuts), strict=True)
    return [slice(1 + low - start, 1 + high - start) for start, (low, high) in bounds]


def layer_stack(model: Any) -> nn.ModuleList:
    """The encoder's transformer layers, whatever its architecture calls them."""
    depth = model.config.num_hidden_layers
    return next(m for m in model.modules() if isinstance(m, nn.ModuleList) and len(m) == depth)


def train_top(model: nn.Module, stack: nn.ModuleList, count: int) -> None:
    """Train only the top `count` layers, or the embeddings too if that is all of them."""
    model.requires_grad_(count >= len(stack))
    stack[max(0, len(stack) - count) :].requires_grad_(True)


def word_pieces(tokenizer: Any, words: Sequence[str]) -> list[list[int]]:
    """The subword ids of each word: at least one, and never a special token by its spelling."""
    distinct = list(dict.fromkeys(words))
    encoded = tokenizer(distinct, add_special_tokens=False, split_special_tokens=True)
    pieces = dict(zip(distinct, encoded["input_ids"], strict=True))
    return [pieces[word] or [tokenizer.unk_token_id] for word in words]


def subwords(tokenizer: Any, document: Document) -> tuple[Tensor, Tensor]:
    """Subword ids, and the word that each belongs to.

    A speaker's name is written into the text wherever the speaker changes, as in s2e and
    CorefQA. Its subwords belong to word -1.
    """
    items: list[tuple[str, int]] = []
    previous = ""
    for sentence, speaker in zip(document.sentences, speakers_of(document), strict=True):
        if speaker and speaker != previous:
            items += [(speaker, -1), (":", -1)]
        previous = speaker
        items += [(document.words[i], i) for i in sentence]
    texts, words = zip(*items, strict=True)
    pieces = zip(word_pieces(tokenizer, texts), words, strict=True)
    ids, owners = torch.tensor([(piece, word) for some, word in pieces for piece in some]).T
    return ids, owners


def windows(total: int, limit: int, overlap: int) -> tuple[int, list[int]]:
    """The length and starts of the fewest equal windows that cover `total`: none is padded."""
    count = max(1, math.ceil((total - overlap) / (limit - overlap)))
    length = math.ceil((total + (count - 1) * overlap) / count)
    return length, torch.linspace(0, total - length, count).round().long().tolist()
