"""Small layers that several resolvers use."""

import torch
from torch import Tensor, nn

from ctlib.models.passages import Passage

BUCKETS = 10


def bucket(distance: Tensor) -> Tensor:
    """The distance classes of Lee et al. (2017): 0, 1, 2, 3, 4, 5-7, 8-15, 16-31, 32-63, 64+."""
    edges = torch.tensor([1, 2, 3, 4, 5, 8, 16, 32, 64], device=distance.device)
    return torch.bucketize(distance.contiguous(), edges, right=True)


def rows(table: Tensor, index: Tensor) -> Tensor:
    """`table[index]`, by an operation whose gradient is several times as fast on a CPU."""
    return table.index_select(0, index.flatten()).view(*index.shape, *table.shape[1:])


def mean_by(vectors: Tensor, groups: Tensor, count: int) -> Tensor:
    """The mean of each group's rows, or zero if it has none: [rows, size] -> [count, size]."""
    sums = vectors.new_zeros(count, vectors.shape[1]).index_add(0, groups, vectors)
    return sums / torch.bincount(groups, minlength=count).clamp(min=1)[:, None]


class Dropout(nn.Dropout):
    """Dropout whose rows share a pool of masks: on a CPU, drawing costs more than the layer."""

    def forward(self, input: Tensor) -> Tensor:
        if not self.training:
            return input
        masks = super().forward(input.new_ones(64, input.shape[-1]))
        return rows(masks, torch.randint(64, input.shape[:-1], device=input.device)).mul_(input)


class SentenceLSTM(nn.Module):
    """Appends the states of a one-layer bidirectional LSTM to each word's vector."""

    def __init__(self, size: int, hidden: int) -> None:
        super().__init__()
        self.narrow = nn.Linear(size, hidden)
        self.lstm = nn.LSTM(hidden, hidden, bidirectional=True)

    def forward(self, words: Tensor, passage: Passage) -> Tensor:
        # Short sentences share a row of the batch, so that little of it is padding.
        lengths = [len(sentence) for sentence in passage.document.sentences]
        longest, groups = max(lengths), [0]
        for length in lengths:
            if groups[-1] + length > longest:
                groups.append(0)
            groups[-1] += length
        places = [step * len(groups) + row for row, n in enumerate(groups) for step in range(n)]
        index = torch.tensor(places, device=words.device)
        narrow = self.narrow(words)
        batch = narrow.new_zeros(longest * len(groups), narrow.shape[1]).index_copy(
            0, index, narrow
        )
        states, _ = self.lstm(batch.view(longest, len(groups), -1))
        return torch.cat([words, rows(states.flatten(0, 1), index)], dim=1)
