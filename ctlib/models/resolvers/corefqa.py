"""Coreference as question answering (Wu, Wang, Yuan, Wu and Li, 2020).

The run's encoder proposes mentions, and the run's `pretraining` epochs train that alone. Its
`reader`, a model tuned on SQuAD, then reads each mention's question beside the text.
"""

from itertools import chain
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ctlib.models.base import Inventory, Resolver
from ctlib.models.layers import BUCKETS, bucket
from ctlib.models.passages import Passage
from ctlib.models.precision import Pretrained
from ctlib.models.pretrained import load_pretrained
from ctlib.models.proposal import Proposal, Proposer, ahead, best_spans, look_up
from ctlib.models.run import Run
from ctlib.models.spans import NEVER, Ranking, Span, earlier_only, in_order, mention_loss
from ctlib.models.transformer import layer_stack, train_top, windows, word_pieces

# Each question costs a pass of the reader, so only spans that score above these get one: the
# first as a proposed mention, the second as an answer that was not proposed.
PROPOSED, RECOVERED = -1.0, 0.0
QUESTION_CONTEXT = 6  # Words of the mention's sentence that the question keeps on each side.
BATCH = 8
TAG_GAIN = 5  # Tags have few steps in which to grow as large as the states that they join.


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
    subwords: Tensor  # [subwords, 3]: the id, and the two tags.
    text: int  # Where the window of text starts in `subwords`,
    start: int  # and in the question's whole reach.


class Reader(Pretrained):
    """A question-answering model, in which vectors tag the mention that is asked about.

    Each subword is tagged with its distance from the mention, and with whether its word is one
    of the mention's. A few thousand questions are too few to learn that from bracket tokens.
    """

    def __init__(self, run: Run) -> None:
        super().__init__()
        self.run = run
        self.tokenizer, whole = load_pretrained(run.reader, run.window, answers=True)
        self.model, self.head = whole.base_model, whole.qa_outputs
        train_top(self.model, layer_stack(self.model), run.reader_layers)
        # SQuAD's logits are confident and, for these questions, mostly wrong. Left that large,
        # they teach the layers to give every word the same state.
        self.head.weight.data *= 0.1
        nn.init.constant_(self.head.bias, -1.0)
        self.tags = nn.Parameter(0.06 * torch.randn(2 * BUCKETS + 4, self.model.config.hidden_size))

    def forward(self, passage: Passage, spans: Tensor) -> list[Answer]:
        """Ask about each span. A word takes its best score in the windows that hold it."""
        pieces = word_pieces(self.tokenizer, passage.document.words)
        cls, sep = spans.new_tensor(
            [[[self.tokenizer.cls_token_id, 0, 0]], [[self.tokenizer.sep_token_id, 0, 0]]]
        )
        sentences, passes, reaches = passage.document.sentences, [], []
        for number, (first, last) in enumerate(spans.tolist()):
            sentence = sentences[passage.sentence_of[first]]
            low = max(sentence.start, first - QUESTION_CONTEXT)
            asked = range(low, min(sentence.stop, last + 1 + QUESTION_CONTEXT))
            question = _tagged(passage, pieces, asked, (first, last))[: self.run.window // 4]
            near = range(
                max(0, first - self.run.reach), min(len(passage), last + 1 + self.run.reach)
            )
            text = _tagged(passage, pieces, near, (first, last))
            reaches.append((near, len(text), (first, last)))
            limit = self.run.window - len(question) - 3
            length, starts = windows(len(text), limit, min(self.run.overlap, limit // 2))
            for start in starts:
                joined = torch.cat([cls, question, sep, text[start : start + length], sep])
                passes.append(_Pass(number, joined, len(question) + 2, start))

        logits = [self.tags.new_full((2, size), NEVER) for _, size, _ in reaches]
        passes.sort(key=lambda one: len(one.subwords))
        for index in range(0, len(passes), BATCH):
            batch = passes[index : index + BATCH]
            for one, row in zip(batch, self._logits(batch), strict=True):
                window = row[:, one.text : len(one.subwords) - 1]
                rest = logits[one.question].shape[1] - one.start - window.shape[1]
                placed = nn.functional.pad(window, (one.start, rest), value=NEVER)
                logits[one.question] = torch.maximum(logits[one.question], placed)

        answers = []
        for (near, _, span), (start, end) in zip(reaches, logits, strict=True):
            sizes = spans.new_tensor([len(pieces[word]) for word in near])
            after = sizes.cumsum(0)
            answers.append(self._answer(near.start, start[after - sizes], end[after - 1], span))
        return answers

    def _logits(self, batch: list[_Pass]) -> Tensor:
        """Start and end logits: [passes, 2, subwords]."""
        padded = nn.utils.rnn.pad_sequence([one.subwords for one in batch], batch_first=True)
        position = torch.arange(padded.shape[1], device=padded.device)
        text, length = padded.new_tensor([(one.text, len(one.subwords)) for one in batch]).T
        inputs = {"input_ids": padded[..., 0], "attention_mask": position < length[:, None]}
        if getattr(self.model.config, "type_vocab_size", 1) > 1:
            inputs["token_type_ids"] = (position >= text[:, None]).long()
        # Tags enter at the lowest trained layer, so that no gradient passes through those below.
        tags = TAG_GAIN * nn.functional.embedding(padded[..., 1:], self.tags).sum(dim=2)
        layer = layer_stack(self.model)[-max(1, self.run.reader_layers) :][0]
        with (
            layer.register_forward_pre_hook(lambda _, given: (given[0] + tags, *given[1:])),
            self.arithmetic(padded.device),
        ):
            output = self.model(**inputs)
        return self.head(output.last_hidden_state.float()).mT

    def _answer(self, low: int, start: Tensor, end: Tensor, question: Span) -> Answer:
        table = start[:, None] + ahead(end, self.run.width)
        first = torch.arange(low, low + len(start), device=start.device)[:, None]
        last = first + torch.arange(self.run.width, device=start.device)
        itself = (first == question[0]) & (last == question[1])
        return Answer(low, table.masked_fill(itself | (last >= low + len(start)), NEVER))


def _tagged(passage: Passage, pieces: list[list[int]], words: range, mention: Span) -> Tensor:
    """The subwords of these words, each with its two rows of `Reader.tags`: [subwords, 3]."""
    first, last = mention
    position = torch.arange(words.start, words.stop, device=passage.device)
    place = 1 + torch.where(
        position > last, BUCKETS + bucket(position - last), bucket(first - position)
    )
    spelling, own = passage.spelling_of[position], passage.spelling_of[first : last + 1]
    match = 1 + 2 * BUCKETS + torch.isin(spelling, own).long() + (spelling == own[-1])
    chosen = pieces[words.start : words.stop]
    sizes = position.new_tensor([*map(len, chosen)])
    tags = torch.stack([place, match], dim=1).repeat_interleave(sizes, dim=0)
    return torch.cat([position.new_tensor([*chain(*chosen)])[:, None], tags], dim=1)


class CorefQA(Resolver):
    def __init__(self, run: Run, inventory: Inventory, encoder: nn.Module) -> None:
        super().__init__(run, inventory, encoder)
        self.project = nn.Sequential(nn.Linear(self.word_size, 2 * run.hidden), nn.GELU())
        self.proposer = Proposer(run, nested=False)
        self.reader = Reader(run)

    def propose(self, passage: Passage) -> Proposal:
        start, end = self.dropout(self.project(self.read(passage))).chunk(2, dim=1)
        return self.proposer(start, end, passage)

    def pretraining_loss(self, passage: Passage) -> Tensor:
        return self.propose(passage).loss

    def forward(self, passage: Passage) -> Ranking:
        spans, scores, table, loss = self.propose(passage)
        mention = nn.functional.logsigmoid(table)  # An unlikely mention makes an unlikely answer.
        if self.run.gold_mentions:
            spans = spans[spans[:, 1] - spans[:, 0] < self.run.width]
            mention = torch.full_like(table, NEVER)
            mention[spans[:, 0], spans[:, 1] - spans[:, 0]] = 0
        else:
            spans = spans[(scores > PROPOSED) | (self.training & (passage.entity_of(spans) > 0))]
        if self.training:  # A stretch of questions, so that each is asked in both directions.
            first = int(torch.randint(max(1, len(spans) - self.run.questions + 1), ()))
            proposed, spans = spans, spans[first : first + self.run.questions]
            answers = self.reader(passage, spans)
            entities = passage.entity_of(proposed)
            for answer, entity in zip(answers, entities[first:], strict=False):
                # Every proposed span in reach is taught, not only the stretch's.
                scores = answer.of(proposed) + look_up(mention, proposed)
                near = scores > NEVER / 2
                loss = loss + mention_loss(scores[near], entity * (entities[near] == entity))
        else:
            spans, answers = self.ask(passage, spans, mention)

        # forward[i, j]: how well span j answers the question about span i.
        forward = table.new_zeros(0, 0)
        if answers:
            forward = torch.stack([answer.of(spans) for answer in answers])
        own = look_up(mention, spans)
        both = ((forward + forward.T) / 2 + own[:, None] + own).clamp(min=NEVER)
        both = both.masked_fill(torch.minimum(forward, forward.T) < NEVER / 2, NEVER)
        both, candidates = earlier_only(both).topk(min(self.run.antecedents, len(spans)))
        return Ranking(spans, candidates, both, loss)

    def ask(self, passage: Passage, spans: Tensor, mention: Tensor) -> tuple[Tensor, list[Answer]]:
        """Ask about the proposed spans, and then about the good answers that were not proposed."""
        asked = dict(zip(map(tuple, spans.tolist()), self.reader(passage, spans), strict=True))
        found = [spans]
        for answer in asked.values():
            table = answer.table + mention[answer.low : answer.low + len(answer.table)]
            shortlist = best_spans(table, self.run.antecedents)
            found.append(shortlist[look_up(table, shortlist) > RECOVERED] + answer.low)
        spans = in_order(torch.cat(found), len(passage))
        new = [span for span in map(tuple, spans.tolist()) if span not in asked]
        asked |= zip(new, self.reader(passage, spans.new_tensor(new)), strict=True)
        return spans, [asked[span] for span in map(tuple, spans.tolist())]
