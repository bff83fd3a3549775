"""Word vectors from any transformers encoder, read in overlapping windows."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Self

import torch
from torch import Tensor, nn

from ctlib.document import Document
from ctlib.errors import InputError
from ctlib.models.adapters import add_adapters, drop_out_cheaply
from ctlib.models.layers import mean_by
from ctlib.models.passages import Passage
from ctlib.models.precision import Pretrained, to_bfloat16
from ctlib.models.run import Run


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

    def use(self, precision: str, device: torch.device) -> None:
        super().use(precision, device)
        if precision == "bfloat16":
            to_bfloat16(self.model, device)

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
        first, last = torch.tensor([[self.tokenizer.cls_token_id], [self.tokenizer.sep_token_id]])
        batch = torch.stack([torch.cat([first, ids[s : s + length], last]) for s in starts])
        # A CPU is faster on one window at a time, whose activations stay in its cache.
        together = passage.device.type != "cpu" or (self.training and not self.run.adapters)
        with self.arithmetic(passage.device):
            outputs = [
                self.model(input_ids=part, output_hidden_states=True).hidden_states
                for part in batch.to(passage.device).split(len(batch) if together else 1)
            ]
        # Each subword is read in the window where it has the most context.
        cuts = [0, *((a + length + b) // 2 for a, b in pairwise(starts)), len(ids)]
        kept = [
            slice(1 + low - start, 1 + high - start)
            for start, (low, high) in zip(starts, pairwise(cuts), strict=True)
        ]
        layers = []
        for layer in self.run.layers:
            read = (window for output in outputs for window in output[layer])
            states = torch.cat([w[part] for w, part in zip(read, kept, strict=True)]).float()
            words = mean_by(states, owners.to(passage.device) + 1, len(passage) + 1)[1:]
            layers.append(nn.functional.layer_norm(words, words.shape[1:]))
        return torch.cat(layers, dim=1)


def load_pretrained(name: str, window: int, *, answers: bool = False) -> tuple[Any, Any]:
    """The tokenizer and model in a folder or on the hub, with its head if it `answers`."""
    import transformers

    # The loading report lists pretraining heads that an encoder rightly leaves unused.
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    kind = transformers.AutoModelForQuestionAnswering if answers else transformers.AutoModel
    # Without a tokenizer configuration, BERT's tokenizer would lower-case a cased model's text.
    case = {"do_lower_case": False} if name.endswith("-cased") else {}
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, add_prefix_space=True, **case)
        model = kind.from_pretrained(name, dtype=torch.float32)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot load the encoder {name!r}: {error}") from error
    finally:
        transformers.logging.set_verbosity(verbosity)
    limit = min(
        tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", window)
    )
    if window > limit:
        raise InputError(f"window is {window}, but {name} reads at most {limit} subwords")
    return tokenizer, model


def hidden_size(name: str) -> int:
    """The size of an encoder's vectors, without loading its weights."""
    import transformers

    try:
        return transformers.AutoConfig.from_pretrained(name).hidden_size
    except (OSError, ValueError) as error:
        raise InputError(f"cannot load the encoder {name!r}: {error}") from error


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
    for number, sentence in enumerate(document.sentences):
        speaker = document.speakers[number] if document.speakers else ""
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
