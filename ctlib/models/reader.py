"""CorefQA's reader: it asks about a mention, and scores every span nearby as the answer."""

from itertools import accumulate, chain
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ctlib.models.devices import mixed_precision
from ctlib.models.passages import Passage
from ctlib.models.proposal import ahead
from ctlib.models.run import Run
from ctlib.models.spans import NEVER
from ctlib.models.transformer import layer_stack, load_pretrained, train_top, windows, word_pieces

QUESTION_CONTEXT = 6  # Words of the mention's sentence that the question keeps on each side.
BATCH = 8


class Answer(NamedTuple):
    """The scores of the spans that start within reach of one question."""

    low: int
    table: Tensor  # [first word - low, width - 1]

    def of(self, spans: Tensor) -> Tensor:
        row = spans[:, 0] - self.low
        near = (row >= 0) & (row < len(self.table))
        return torch.where(near, self.table[row * near, spans[:, 1] - spans[:, 0]], NEVER)


class _Pass(NamedTuple):
    question: int
    ids: list[int]
    text: int  # Where the window of text starts in `ids`,
    start: int  # and in the subwords of the question's whole reach.


class Reader(nn.Module):
    def __init__(self, run: Run) -> None:
        super().__init__()
        self.run = run
        self.tokenizer, self.model = load_pretrained(run.reader, run.window, answers=True)
        train_top(self.model.base_model, layer_stack(self.model), run.reader_layers)
        self.scale = nn.Parameter(torch.tensor(0.5))
        self.bias = nn.Parameter(torch.zeros(()))

    def forward(self, passage: Passage, spans: Tensor) -> list[Answer]:
        """Ask about each span. A word takes its best score in the windows that hold it."""
        words, reach = passage.document.words, self.run.reach
        *pieces, opening, closing = word_pieces(self.tokenizer, [*words, "[", "]"])
        cls, sep = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        sentences, sentence_of = passage.document.sentences, passage.sentence_of.tolist()
        passes, reaches = [], []
        for number, (first, last) in enumerate(spans.tolist()):
            sentence = sentences[sentence_of[first]]
            mention = [opening, *pieces[first : last + 1], closing]
            before = pieces[max(sentence.start, first - QUESTION_CONTEXT) : first]
            after = pieces[last + 1 : min(sentence.stop, last + 1 + QUESTION_CONTEXT)]
            question = [cls, *[*chain(*before, *mention, *after)][: self.run.window // 4], sep]
            low, high = max(0, first - reach), min(len(words), last + 1 + reach)
            # The mention is tagged in the text too, so the reader knows what is near it.
            tagged = [*pieces[low:first], *mention, *pieces[last + 1 : high]]
            text, bounds = [*chain(*tagged)], [0, *accumulate(map(len, tagged))]
            items = [i - low + (i >= first) + (i > last) for i in range(low, high)]
            ends = [[bounds[i] for i in items], [bounds[i + 1] - 1 for i in items]]
            reaches.append((low, len(text), spans.new_tensor(ends)))
            limit = self.run.window - len(question) - 1
            length, starts = windows(len(text), limit, min(self.run.overlap, limit // 2))
            passes += [
                _Pass(number, [*question, *text[s : s + length], sep], len(question), s)
                for s in starts
            ]

        logits = [self.bias.new_full((2, size), NEVER) for _, size, _ in reaches]
        passes.sort(key=lambda one: len(one.ids))
        for index in range(0, len(passes), BATCH):
            batch = passes[index : index + BATCH]
            for one, row in zip(batch, self._logits(batch, passage.device), strict=True):
                window = row[:, one.text : len(one.ids) - 1]
                rest = logits[one.question].shape[1] - one.start - window.shape[1]
                placed = nn.functional.pad(window, (one.start, rest), value=NEVER)
                logits[one.question] = torch.maximum(logits[one.question], placed)
        return [
            self._answer(low, *subwords.gather(1, ends), span)
            for (low, _, ends), subwords, span in zip(reaches, logits, spans.tolist(), strict=True)
        ]

    def _logits(self, batch: list[_Pass], device: torch.device) -> Tensor:
        """Start and end logits: [passes, 2, subwords]."""
        inputs = self.tokenizer.pad({"input_ids": [one.ids for one in batch]}, return_tensors="pt")
        if getattr(self.model.config, "type_vocab_size", 1) > 1:
            text = torch.tensor([[one.text] for one in batch])
            inputs["token_type_ids"] = (torch.arange(inputs["input_ids"].shape[1]) >= text).long()
        with mixed_precision(device):
            output = self.model(**inputs.to(device))
        return torch.stack([output.start_logits, output.end_logits], dim=1).float()

    def _answer(self, low: int, start: Tensor, end: Tensor, question: list[int]) -> Answer:
        table = (start[:, None] + ahead(end, self.run.width)) * self.scale + self.bias
        first = torch.arange(low, low + len(start), device=start.device)[:, None]
        last = first + torch.arange(self.run.width, device=start.device)
        itself = (first == question[0]) & (last == question[1])
        return Answer(low, table.masked_fill(itself | (last >= low + len(start)), NEVER))
