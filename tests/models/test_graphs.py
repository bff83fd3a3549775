"""The controls of s2e+se_ct, and what is read off its graph."""

from dataclasses import replace

import pytest
import torch

from ctlib import InputError
from ctlib.corpora import from_brackets
from ctlib.models import Run
from ctlib.models.base import new_resolver
from ctlib.models.passages import passages
from ctlib.models.resolvers.s2e_se_ct import adjacency, given_graph
from ctlib.models.spans import NEVER

CPU = torch.device("cpu")
# Cb: none, Ana, Ana, Ben, none. Cp: Ana, Ana, Ben, Ben, none.
STORY = from_brackets(
    "[Ana/subj] woke. [She:Ana/subj] ate. [Ben/subj] saw [Ana/obj]. [He:Ben/subj] left. Rain fell."
)
[PASSAGE] = passages(STORY, CPU)


def gold_graph(name, passage):
    return adjacency(given_graph(name, passage))


def parts(resolver, passage):
    words = resolver.eval().read(passage)
    return resolver.sentences(words, passage), words, resolver(passage).spans, passage


def test_gold_transitions_follow_the_table():
    assert gold_graph("gold-transitions", PASSAGE).tolist() == [
        [1, 0, 0, 0, 0],
        [1, 3, 3, 1, 1],
        [1, 2, 2, 1, 1],
        [1, 1, 1, 3, 1],
        [0, 0, 0, 0, 1],
    ]


def test_gold_overlap_ignores_order_and_rank():
    assert gold_graph("gold-overlap", PASSAGE).tolist() == [
        [3, 3, 3, 1, 1],
        [3, 3, 3, 1, 1],
        [3, 3, 3, 3, 1],
        [1, 1, 3, 3, 1],
        [0, 0, 0, 0, 1],
    ]


def test_the_distance_graph_has_four_kinds_of_edge():
    [passage] = passages(from_brackets("[Ana] woke. " * 7), CPU)
    graph = adjacency(given_graph("distance", passage))
    assert graph[0].tolist() == graph[:, 0].tolist() == [3, 2, 1, 1, 1, 0, 0]


def test_a_later_passage_gets_its_own_part_of_the_gold_graph():
    _, second, *_ = passages(STORY, CPU, size=6)
    whole = gold_graph("gold-transitions", PASSAGE)
    assert second.sentences == slice(2, 4)
    assert torch.equal(gold_graph("gold-transitions", second), whole[2:4, 2:4])


def test_shuffling_keeps_the_edges_and_moves_them_the_same_way_each_time(small, texts):
    [passage] = passages(texts[0], CPU)
    plain, shuffled = (
        new_resolver(
            small(model="s2e+se_ct", threshold=0.1, own_centers=False, graph=graph), [passage]
        )
        for graph in ("learned", "shuffled")
    )
    before, after, again = (
        adjacency(r.graph(*parts(r, passage))) for r in (plain, shuffled, shuffled)
    )
    assert torch.equal(after, again)
    assert not torch.equal(before, after)
    assert torch.equal(before.sum(dim=1).sort().values, after.sum(dim=1).sort().values)
    assert (after.diagonal() > 0).all()


@pytest.mark.parametrize(
    ("side", "mixed"),
    [("candidate", [False, True]), ("query", [True, False]), ("both", [True] * 2)],
)
def test_only_the_chosen_side_is_aggregated(side, mixed, small):
    resolver = new_resolver(small(model="s2e+se_ct", graph="gold-overlap", side=side), [PASSAGE])
    given = parts(resolver, PASSAGE)
    resolver.bilinear = lambda *sides: sides
    assert [not torch.equal(given[0], own) for own in resolver.between(*given)] == mixed


def test_an_edge_adds_the_score_of_its_kind_from_the_query_to_the_candidate(small):
    run = small(model="s2e+se_ct", graph="gold-transitions", mechanism="edges")
    resolver = new_resolver(run, [PASSAGE])
    given = parts(resolver, PASSAGE)
    assert not resolver.between(*given).any()
    resolver.edge_scores.data = torch.tensor([0, 0.1, 0.2, 0.3])
    assert torch.allclose(resolver.between(*given), gold_graph(run.graph, PASSAGE))


def test_a_direction_that_all_words_share_kills_the_graph_unless_centers_are_their_own(
    small, texts
):
    [passage] = passages(texts[0], CPU)
    kinds = []
    for own in (False, True):
        run = small(model="s2e+se_ct", own_centers=own, gold_mentions=True, threshold=0.3)
        resolver = new_resolver(run, [passage])
        _, words, spans, _ = parts(resolver, passage)
        words = words + 20
        graph = resolver.graph(resolver.sentences(words, passage), words, spans, passage)
        kinds.append(set(adjacency(graph).diagonal(-1).tolist()) - {0})
    assert kinds[0] == {1, 3}  # The one shift is from the first sentence, which has no Cb.
    assert kinds[1] == {1, 2, 3}


def test_edge_scores_teach_the_centers(small, fit, texts):
    resolver = fit(small(model="s2e+se_ct", own_centers=True, mechanism="edges", threshold=0.3))
    resolver.zero_grad()
    resolver.train().loss(next(passages(texts[0], CPU))).backward()
    for weight in (resolver.edge_scores, resolver.center.weight, resolver.query.weight):
        assert weight.grad.abs().sum() > 0


def test_the_centers_are_the_most_salient_mentions(small):
    resolver = new_resolver(small(model="s2e+se_ct", gold_mentions=True, centers=1), [PASSAGE])
    resolver.salience = lambda _, present: torch.where(present, -torch.arange(2.0), NEVER)
    found = resolver.transitions(*parts(resolver, PASSAGE))
    # The mentions are Ana, She, Ben, Ana and He.
    assert found.cp.tolist() == [0, 1, 2, 4, -1]
    assert found.cb.tolist() == [-1, 0, 1, 2, -1]

    resolver.salience = lambda _, present: torch.where(present, torch.arange(2.0), NEVER)
    found = resolver.transitions(*parts(resolver, PASSAGE))
    assert (found.cp.tolist(), found.cb.tolist()) == ([0, 1, 3, 4, -1], [-1, 0, 1, 3, -1])


@pytest.mark.parametrize("mechanism", ["aggregation", "edges"])
@pytest.mark.parametrize("graph", ["shuffled", "distance", "gold-transitions", "gold-overlap"])
def test_a_control_trains_and_only_a_gold_graph_reads_labels(graph, mechanism, small, fit, texts):
    resolver = fit(small(model="s2e+se_ct", graph=graph, mechanism=mechanism)).eval()
    scores = [
        resolver(next(passages(text, CPU))).scores
        for text in (texts[0], replace(texts[0], entities=()))
    ]
    assert torch.equal(*scores) != graph.startswith("gold")
    assert graph in resolver.run.control


def test_settings_that_a_run_cannot_use_name_no_new_run():
    gold = {"model": "s2e+se_ct", "graph": "gold-overlap"}
    assert Run.of(gold | {"threshold": 0.5, "heads": 3}) == Run.of(gold)
    assert Run(model="s2e", graph="shuffled", side="both") == Run(model="s2e")
    with pytest.raises(InputError, match="side must be 'candidate', 'query' or 'both'"):
        Run(model="s2e+se_ct", side="left")
    with pytest.raises(InputError, match="side is a setting of the mechanism aggregation"):
        Run(model="s2e+se_ct", side="query", mechanism="edges")
