"""Word vectors from any transformers encoder, read in overlapping windows."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, Self

import torch
from torch import Tensor, nn

from ctlib.document import Document
from ctlib.errors import InputError
from ctlib.models.layers import Dropout, mean_by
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
        self._ready: dict[str, Tensor] = {}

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
            # Only hidden states of adapted layers drop out: attention would take a fifth of a step.
            for part in self.model.eval().modules():
                if isinstance(part, Dropout):
                    part.train(mode)
        return self

    def forward(self, passage: Passage) -> Tensor:
        if not self.training and passage.key in self._ready:
            return self._ready.pop(passage.key)
        ids, owners = subwords(self.tokenizer, passage.document)
        overlap = self.run.overlap
        if self.training and self.run.adapters:
            overlap = 0  # Adapters learn from windows that only touch, and save a fifth of a step.
        length, starts = windows(len(ids), self.run.window - 2, overlap)
        states = self._read([ids[start : start + length] for start in starts], passage.device)
        return _words(passage, owners, states, _kept(length, starts))

    def read_ahead(self, passages: Sequence[Passage]) -> None:
        alike, self._ready = defaultdict(list), {}
        for passage in passages:
            ids, owners = subwords(self.tokenizer, passage.document)
            if len(ids) <= self.run.window - 2:
                alike[len(ids)].append((ids, passage, owners))
        for group in alike.values():
            states = self._read([ids for ids, _, _ in group], passages[0].device)
            for (_, passage, owners), own in zip(group, states, strict=True):
                self._ready[passage.key] = _words(passage, owners, [own], [slice(1, -1)])

    def _read(self, texts: Sequence[Tensor], device: torch.device) -> list[Sequence[Tensor]]:
        """The layers of each of these windows, which are equally long so that none is padded."""
        cls, sep = torch.tensor([[self.tokenizer.cls_token_id], [self.tokenizer.sep_token_id]])
        inputs = torch.stack([torch.cat([cls, ids, sep]) for ids in texts]).to(device)
        size = CPU_BATCH
        if inputs.is_cuda or (self.training and not self.run.adapters):
            size = LARGE_BATCH
        batches = inputs.split(max(1, size // inputs.shape[1]))
        return [own for batch in batches for own in zip(*self._layers(batch), strict=True)]

    def _layers(self, ids: Tensor) -> list[Tensor]:
        if self._int8:
            return self._int8(ids)
        with self.arithmetic(ids.device):
            states = self.model(input_ids=ids, output_hidden_states=True).hidden_states
        return [states[layer] for layer in self.run.layers]


def _words(passage: Passage, owners: Tensor, states: Sequence, kept: Sequence[slice]) -> Tensor:
    """Each word's mean subword in the kept parts of the windows, layer beside layer."""
    owners, layers = owners.to(passage.device), []
    for layer in zip(*states, strict=True):
        parts = [window[part] for window, part in zip(layer, kept, strict=True)]
        words = mean_by(torch.cat(parts).float(), owners + 1, len(passage) + 1)[1:]
        layers.append(nn.functional.layer_norm(words, words.shape[1:]))
    return torch.cat(layers, dim=1)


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


def add_adapters(model: nn.Module, layers: nn.ModuleList, rank: int) -> None:
    """Train only a low-rank adapter (Hu et al., 2022) for each linear map in these layers."""
    import peft

    inside = set(layers.modules())
    parts = {name: part for name, part in model.named_modules() if part in inside}
    linear = [name for name, part in parts.items() if isinstance(part, nn.Linear)]
    model.requires_grad_(False)
    peft.inject_adapter_in_model(
        peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=linear), model
    )
    for name, part in parts.items():
        if isinstance(part, nn.Dropout):
            model.set_submodule(name, Dropout(part.p))
    for name in linear:  # Or peft copies each bfloat16 input to float32, and autocast back again.
        model.get_submodule(name).cast_input_dtype_enabled = False  # type: ignore[assignment]


def merge_adapters(model: nn.Module) -> None:
    """Add each adapter to its matrix, so that predicting costs no more than without them."""
    from peft.tuners.lora import LoraLayer

    for part in model.modules():
        if isinstance(part, LoraLayer):
            part.merge()
