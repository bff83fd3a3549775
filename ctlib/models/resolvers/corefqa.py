"""Coreference as question answering (Wu, Wang, Yuan, Wu and Li, 2020).

The run's encoder proposes mentions, and the run's `pretraining` epochs train that alone. Its
`reader`, a model tuned on SQuAD, then reads each mention's question beside the text.
"""

import torch
from torch import Tensor, nn

from ctlib.models.base import Inventory, Resolver
from ctlib.models.passages import Passage
from ctlib.models.proposal import Proposal, Proposer, best_spans, look_up
from ctlib.models.reader import Answer, Reader
from ctlib.models.run import Run
from ctlib.models.spans import NEVER, Ranking, earlier_only, in_order, mention_loss

# Each question costs a pass of the reader, so only spans that score above these get one: the
# first as a proposed mention, the second as an answer that was not proposed.
PROPOSED, RECOVERED = -1.0, 0.0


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
