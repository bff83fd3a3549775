"""What every resolver shares: reading words, and resolving documents of any length."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from ctlib.document import Document, Entities
from ctlib.models.devices import repeatable
from ctlib.models.encoders import build_encoder
from ctlib.models.layers import Dropout, SentenceLSTM
from ctlib.models.leaks import refuse_leaks
from ctlib.models.passages import PASSAGE_WORDS, Passage, passages
from ctlib.models.precision import Pretrained, set_precision
from ctlib.models.registry import resolver_class
from ctlib.models.run import Run
from ctlib.models.spans import Ranking, Span, cluster

SHORT_WORDS, SHORT_GROUP = 100, 128  # Texts that are read in batches, and how many at a time.


@dataclass(frozen=True)
class Inventory:
    """What a resolver's shape takes from its encoder and training documents."""

    size: int
    genres: Sequence[str]
    vocabulary: Sequence[str]


class Resolver(nn.Module):
    """A resolver is a registered subclass whose `forward` ranks antecedents."""

    trained_on: frozenset[str] = frozenset()  # The fingerprints of its training documents.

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
        documents = list(documents)
        refuse_leaks(documents, self.trained_on)
        if self.training:  # Switching visits every module, at a cost that a short text notices.
            self.eval()
        found: list[Entities] = []
        for first in range(0, len(documents), SHORT_GROUP):
            group = documents[first : first + SHORT_GROUP]
            with repeatable(self.run.seed, self.device), torch.inference_mode():
                self._read_ahead([text for text in group if 0 < len(text.words) <= SHORT_WORDS])
                found += map(self.resolve, group)
        return found

    def _read_ahead(self, texts: Sequence[Document]) -> None:
        if len(texts) > 1:
            short = [next(passages(text, self.device)) for text in texts]
            for part in self.modules():
                if isinstance(part, Pretrained):
                    part.read_ahead(short)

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


def new_resolver(
    run: Run, examples: Sequence[Passage], cache: Path | None = None, precision: str = "float32"
) -> Resolver:
    """An untrained resolver, shaped for these training passages."""
    texts = [passage.document for passage in examples]
    vocabulary = []
    if run.embedding == "one-hot":
        counts = Counter(word.lower() for text in texts for word in text.words)
        vocabulary = sorted(word for word, count in counts.items() if count > 1)
    genres = sorted({text.genre for text in texts} - {""})
    device = examples[0].device
    with repeatable(run.seed, device):
        encoder = build_encoder(run, vocabulary, cache).to(device)
        set_precision(encoder, precision, device)
        with torch.no_grad():
            inventory = Inventory(encoder(examples[0]).shape[1], genres, vocabulary)
    with repeatable(run.seed, device):  # Afresh, so that the head starts alike on any encoder.
        resolver = resolver_class(run.model)(run, inventory, encoder).to(device)
    set_precision(resolver, precision, device)
    return resolver
