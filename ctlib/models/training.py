"""The one training loop. It resumes where it was killed, and reaches the same weights."""

import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn

from ctlib.document import Document
from ctlib.errors import InputError
from ctlib.files import unless_damaged
from ctlib.models.base import Resolver, new_resolver
from ctlib.models.devices import repeatable
from ctlib.models.leaks import fingerprint
from ctlib.models.passages import Passage, crop, passages
from ctlib.models.run import Run
from ctlib.models.tensors import read_tensors, write_tensors

WARM_UP_STEPS = 100


def training_share(run: Run, documents: Sequence[Document]) -> list[Document]:
    """The run's fraction of the documents. For one seed, larger shares contain smaller ones."""
    order = np.random.default_rng(run.seed).permutation(len(documents))
    return [documents[i] for i in order[: math.ceil(run.fraction * len(documents))]]


def train(
    run: Run,
    documents: Sequence[Document],
    device: torch.device,
    state: Path,
    cache: Path | None = None,
    on_step: Callable[[int, int], object] = lambda step, steps: None,
    precision: str = "float32",
) -> Iterator[tuple[int, Resolver]]:
    """Yield each epoch's number, from 1, and its resolver.

    The file `state` is written when the caller asks for the next epoch, so an epoch that the
    caller did not finish with is trained and yielded again.
    """
    examples = [p for text in training_share(run, documents) for p in passages(text, device)]
    if not any(passage.document.entities for passage in examples):
        raise InputError("the training documents have no coreference annotation")
    resolver = new_resolver(run, examples, cache, precision)
    resolver.trained_on = frozenset(fingerprint(passage.source) for passage in examples)
    trainer = _Trainer(resolver, len(examples))
    done = unless_damaged(trainer.restore, state) or 0
    for number in range(done, run.pretraining + run.epochs):
        epoch = number + 1 - run.pretraining
        random = np.random.default_rng([run.seed, number])
        with repeatable(int(random.integers(2**63)), device):
            for step, index in enumerate(random.permutation(len(examples)), number * len(examples)):
                crops = [crop(examples[index], random) for _ in range(run.crops)]
                trainer.step(examples[index], crops, step, epoch)
                on_step(step + 1, trainer.steps)
        if epoch > 0:
            trainer.swap()  # The running mean predicts.
            yield epoch, resolver
            trainer.swap()
        trainer.save(state, number + 1)


class _Trainer:
    """AdamW with warm-up and linear decay, one passage a step, and a running mean of weights."""

    def __init__(self, resolver: Resolver, examples: int) -> None:
        self.resolver, run = resolver, resolver.run
        self.steps = examples * (run.pretraining + run.epochs)
        self.switch = examples * run.pretraining
        self.weights = {n: w for n, w in resolver.named_parameters() if w.requires_grad}
        # Transformers are held in an attribute called `model`, and learn more slowly.
        slow = {name for name in self.weights if ".model." in name}
        self.rates = [run.learning_rate, run.encoder_learning_rate]
        groups = [
            {"params": [w for name, w in self.weights.items() if (name in slow) == is_slow]}
            for is_slow in (False, True)
        ]
        self.optimizer = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
        self.means = {n: w.detach().clone() for n, w in self.weights.items() if run.average}

    def step(self, passage: Passage, crops: Sequence[Passage], step: int, epoch: int) -> None:
        resolver = self.resolver.train()
        loss_of = resolver.loss if epoch > 0 else resolver.pretraining_loss
        loss = sum(map(loss_of, crops), loss_of(passage))
        self.optimizer.zero_grad()
        if loss.requires_grad:
            loss.backward()
        norm = nn.utils.clip_grad_norm_(self.weights.values(), 1.0)
        if not (loss.isfinite() and norm.isfinite()):
            raise InputError(
                f"the loss is not a number in epoch {max(epoch, 0)}, on {passage.document.id}; "
                "the last good checkpoint is kept. Try a lower learning_rate"
            )
        scale = self.schedule(step)
        for group, rate in zip(self.optimizer.param_groups, self.rates, strict=True):
            group["lr"] = rate * scale
        self.optimizer.step()
        decay = min(resolver.run.average, step / (step + 10))
        for name, mean in self.means.items():
            mean.lerp_(self.weights[name].detach(), 1 - decay)

    def schedule(self, step: int) -> float:
        """The share of the learning rate at a step. Pretraining has a rise and fall of its own."""
        steps = self.switch
        if step >= self.switch:
            step, steps = step - self.switch, self.steps - self.switch
        warm_up = min(WARM_UP_STEPS, steps / 10)
        return min((step + 1) / warm_up, 1, (steps - step) / (steps - warm_up))

    def swap(self) -> None:
        """Exchange the resolver's weights with their running mean, if the run keeps one."""
        for name, mean in self.means.items():
            self.means[name], self.weights[name].data = self.weights[name].data, mean

    def save(self, path: Path, done: int) -> None:
        tensors = {"done": torch.tensor(done)}
        for name, weight in self.weights.items():
            parts = {"weight": weight.detach(), **self.optimizer.state[weight]}
            if self.means:
                parts["mean"] = self.means[name]
            tensors |= {f"{name}/{part}": value for part, value in parts.items()}
        write_tensors(path, tensors)

    def restore(self, path: Path) -> int:
        tensors = read_tensors(path)
        device, done = self.resolver.device, int(tensors.pop("done"))
        for key, value in tensors.items():
            name, part = key.split("/")
            if part == "weight":
                self.weights[name].data.copy_(value)
            elif part == "mean":
                self.means[name].copy_(value)
            else:
                self.optimizer.state[self.weights[name]][part] = value.to(device, copy=True)
        return done
