"""What every resolver shares: reading words, and resolving documents of any length."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from ctlib.document import Document, Entities
from ctlib.models.encoders import build_encoder
from ctlib.models.layers import Dropout, SentenceLSTM
from ctlib.models.passages import PASSAGE_WORDS, Passage, passages
from ctlib.models.precision import set_precision
from ctlib.models.registry import resolver_class
from ctlib.models.run import Run
from ctlib.models.spans import Ranking, Span, cluster
from ctlib.models.transformer import Encoder

SHORT_WORDS = 200  # Two such texts fit in one window.


@dataclass(frozen=True)
class Inventory:
    """What a resolver's shape takes from its encoder and training documents."""

    size: int
    genres: Sequence[str]
    vocabulary: Sequence[str]


class Resolver(nn.Module):
    """A resolver is a registered subclass whose `forward` ranks antecedents."""

    def __init__(self, run: Run, inventory: Inventory, encoder: nn.Module) -> None:
        super().__init__()
        self.run, self.inventory, self.encoder = run, inventory, encoder
        self.dropout = Dropout(run.dropout)
        self.context = SentenceLSTM(inventory.size, run.lstm) if run.lstm else None
        self.word_size = inventory.size + 2 * run.lstm

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def learned(self) -> dict[str, Tensor]:
        """The weights and statistics that came from the training documents."""
        weights = {n: w.detach() for n, w in self.named_parameters() if w.requires_grad}
        return weights | {n: b for n, b in self.named_buffers() if ".model." not in n}

    def read(self, passage: Passage) -> Tensor:
        """One vector a word: [words, word_size]."""
        return self.in_context(self.encoder(passage), passage)

    def in_context(self, encoded: Tensor, passage: Passage) -> Tensor:
        words = self.dropout(encoded)
        return self.context(words, passage) if self.context else words

    def forward(self, passage: Passage) -> Ranking:
        raise NotImplementedError

    def loss(self, passage: Passage) -> Tensor:
        return self(passage).loss(passage)

    def pretraining_loss(self, passage: Passage) -> Tensor:
        """The loss of the run's `pretraining` epochs, which come first and are not scored."""
        return self.loss(passage)

    def links(self, passage: Passage) -> Iterable[tuple[Span, Span]]:
        """The passage's spans that have an antecedent, each with it."""
        return self(passage).links(self.run.link_bias)

    def predict(self, documents: Iterable[Document]) -> list[Entities]:
        """The entities of each document, in the documents' order."""
        self.eval()
        found: list[Entities] = []
        encoders = [part for part in self.modules() if isinstance(part, Encoder)]
        for group in _groups(documents):
            short = [
                p for d in group if len(d.words) <= SHORT_WORDS for p in passages(d, self.device)
            ]
            with torch.inference_mode(), ExitStack() as stack:
                for encoder in encoders:
                    stack.enter_context(encoder.reading_ahead(short))
                found += map(self.resolve, group)
        return found

    def resolve(self, document: Document) -> Entities:
        return cluster(self._all_links(document))

    def _all_links(self, document: Document) -> Iterator[tuple[Span, Span]]:
        # Passages overlap so that entities chain across them; a span is linked only once.
        done = 0
        for passage in passages(document, self.device, overlap=PASSAGE_WORDS // 4):
            shift = passage.offset
            for (start, end), (first, last) in self.links(passage):
                if end + shift >= done:
                    yield (start + shift, end + shift), (first + shift, last + shift)
            done = shift + len(passage)


def _groups(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Short documents that follow each other, up to a passage of words; a long one ends a group."""
    group, words = [], 0
    for document in documents:
        group.append(document)
        words += len(document.words)
        if len(document.words) > SHORT_WORDS or words > PASSAGE_WORDS:
            yield group
            group, words = [], 0
    yield group


def new_resolver(
    run: Run, examples: Sequence[Passage], cache: Path | None = None, precision: str = "float32"
) -> Resolver:
    """An untrained resolver, shaped for these training passages."""
    texts = [passage.document for passage in examples]
    vocabulary = []
    if run.embedding == "one-hot":
        counts = Counter(word.lower() for text in texts for word in text.words)
        vocabulary = sorted(word for word, count in counts.items() if count > 1)
    torch.manual_seed(run.seed)
    device = examples[0].device
    encoder = build_encoder(run, vocabulary, cache).to(device)
    set_precision(encoder, precision, device)
    with torch.no_grad():
        size = encoder(examples[0]).shape[1]
    # Seed again: loading an encoder draws random numbers, unless its features were cached.
    torch.manual_seed(run.seed)
    inventory = Inventory(size, sorted({text.genre for text in texts} - {""}), vocabulary)
    resolver = resolver_class(run.model)(run, inventory, encoder).to(device)
    set_precision(resolver, precision, device)
    return resolver
