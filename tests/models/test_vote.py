import pytest
import torch

from ctlib.document import Document
from ctlib.models.base import new_resolver
from ctlib.models.passages import passages
from ctlib.models.spans import NEVER, Ranking

[PASSAGE] = passages(Document("d", tuple("abcde"), (0,)), torch.device("cpu"))


class Believes(torch.nn.Module):
    """A member that gives these probabilities to the antecedents of one-word spans."""

    def __init__(self, beliefs):
        super().__init__()
        self.scores = torch.full((5, 5), NEVER)
        for span, antecedents in beliefs.items():
            for antecedent, belief in antecedents.items():
                odds = belief / (1 - sum(antecedents.values()))
                self.scores[span, antecedent] = torch.tensor(odds).log()

    def encoder(self, passage):
        return torch.arange(5)

    def in_context(self, encoded, passage):
        return encoded

    def rank(self, words, passage):
        return Ranking(words[:, None].expand(5, 2), words.expand(5, 5), self.scores, 0)


@pytest.mark.parametrize(
    ("members", "links"),
    [
        ([{1: {0: 0.9}}, {1: {0: 0.2}}], {1: 0}),
        ([{1: {0: 0.9}}, {}], {}),
        # Words 0 and 1 are one entity, which together beats the likeliest single antecedent.
        ([{1: {0: 0.9}, 3: {0: 0.25, 1: 0.25, 2: 0.4}}], {1: 0, 3: 0}),
        ([{1: {0: 0.4}, 3: {0: 0.25, 1: 0.25, 2: 0.4}}], {3: 2}),
    ],
)
def test_beliefs_are_averaged_over_members_and_summed_over_an_entity(members, links, small):
    resolver = new_resolver(small(model="c2f+vote"), [PASSAGE])
    resolver.members = torch.nn.ModuleList(map(Believes, members))
    assert {span[0]: first[0] for span, first in resolver.links(PASSAGE)} == links


def test_members_alternate_between_encoders(small, tiny, fit, texts):
    run = small(model="c2f+vote", encoder=tiny("bert"), members=3, link_bias=20)
    resolver = fit(run.replace(partner=tiny("roberta"), partner_layers=(2,)), texts[:2])
    assert [member.word_size for member in resolver.members] == [32, 16, 32]
    assert not torch.equal(*(resolver.members[i].project.weight for i in (0, 2)))
