from dataclasses import replace

import pytest
import torch

from ctlib.document import Document, as_entities
from ctlib.evaluation import conll_f1, count
from ctlib.models import base, string_match
from ctlib.models.base import new_resolver
from ctlib.models.passages import passages
from ctlib.models.proposal import Proposer
from ctlib.models.registry import BUILT_IN
from ctlib.models.resolvers import incremental
from ctlib.models.resolvers.corefqa import Answer
from ctlib.models.spans import NEVER

CPU = torch.device("cpu")


def f1(documents, found):
    return conll_f1(sum(count(d.entities, e) for d, e in zip(documents, found, strict=True)))


def whole(document):
    return next(passages(document, CPU))


def repeated(document, times):
    size = len(document.words)
    return Document(
        "long",
        document.words * times,
        tuple(start + size * i for i in range(times) for start in document.sentence_starts),
    )


@pytest.mark.parametrize(
    "settings",
    [
        {"model": "c2f"},
        {"model": "c2f", "order": 2, "word_match": True, "average": 0.9},
        {"model": "c2f+vote"},
        {"model": "s2e"},
        {"model": "s2e+se"},
        {"model": "s2e+se_ct"},
        {"model": "incremental", "pretraining": 50, "epochs": 8},
    ],
    ids=str,
)
def test_a_resolver_learns_its_training_documents(settings, small, fit, texts):
    options = {"epochs": 60, "lstm": 16, "learning_rate": 0.02, "dropout": 0} | settings
    resolver = fit(small(**options), texts[:2])
    assert f1(texts[:2], resolver.predict(texts[:2])) > 0.75


def test_corefqa_learns_its_training_document(small, fit, texts):
    run = small(model="corefqa", lstm=16, dropout=0, pretraining=60, epochs=60)
    run = run.replace(learning_rate=0.02, encoder_learning_rate=0.01, reach=30, questions=40)
    assert f1(texts[:1], fit(run, texts[:1]).predict(texts[:1])) > 0.5


@pytest.mark.parametrize("model", BUILT_IN)
def test_given_gold_mentions_a_resolver_links_only_those(model, small, fit, texts):
    resolver = fit(small(model=model, gold_mentions=True, link_bias=10))
    found = resolver.predict(texts)
    assert any(found)
    for text, entities in zip(texts, found, strict=True):
        assert {m for e in entities for m in e} <= {m for e in text.entities for m in e}
    assert resolver.predict([replace(texts[0], entities=())]) == [()]


@pytest.mark.parametrize("model", BUILT_IN)
def test_predictions_do_not_read_the_annotation(model, small, fit, texts):
    resolver = fit(small(model=model, epochs=8, learning_rate=0.03), texts[:3])
    bare = [replace(text, entities=(), syntax=None) for text in texts]
    assert resolver.predict(bare) == resolver.predict(texts)
    assert resolver.predict([Document("empty", (), ()), Document("one", ("Hi",), (0,))]) == [(), ()]


def test_a_long_document_is_resolved_to_its_end(small, fit, texts):
    resolver = fit(small(epochs=60, lstm=16, learning_rate=0.02, dropout=0), texts[:1])
    document = repeated(texts[0], 3 * base.PASSAGE_WORDS // len(texts[0].words))
    [entities] = resolver.predict([document])
    mentions = [mention for entity in entities for mention in entity]
    assert len(mentions) == len(set(mentions))
    assert {m.start // 1000 for m in mentions} >= set(range(len(document.words) // 1000))


def test_passages_cover_a_document_even_without_sentence_breaks(texts):
    for document in (texts[0], replace(texts[0], sentence_starts=(0,), speakers=())):
        parts = list(passages(document, CPU, size=32))
        assert sum((part.document.words for part in parts), ()) == document.words
        assert all(len(part) <= 32 and part.document.sentence_starts[0] == 0 for part in parts)


def test_proposal_scores_are_the_biaffine_function_and_do_not_cross(small, texts):
    torch.manual_seed(0)
    passage, proposer = whole(texts[0]), Proposer(small(width=5), nested=True).eval()
    start, end = torch.randn(2, len(passage), 16)
    spans, scores, _, _ = proposer(start, end, passage)
    left, right = proposer.bilinear(start[spans[:, 0]]), end[spans[:, 1]]
    plain = (left[:, :-1] * right).sum(1) / 4 + left[:, -1] + proposer.end(right)[:, 0]
    torch.testing.assert_close(scores, plain)
    assert torch.equal(*passage.sentence_of[spans.T])
    assert not any(a < c <= b < d for a, b in spans.tolist() for c, d in spans.tolist())


def test_c2f_uses_speakers(small, fit, texts):
    spoken = next(text for text in texts if len(set(text.speakers)) > 1)
    resolver = fit(small()).eval()
    scores = [resolver(whole(text)).scores for text in (spoken, replace(spoken, speakers=()))]
    assert not torch.equal(*scores)


def test_the_three_s2e_variants_start_as_one_function(small, texts):
    examples = [whole(texts[0])]
    plain, *others = (
        new_resolver(small(model=model), examples).eval()(examples[0]).scores
        for model in ("s2e", "s2e+se", "s2e+se_ct")
    )
    assert all(torch.equal(plain, scores) for scores in others)


def test_the_loss_reaches_the_attention_that_chooses_centers(small, fit, texts):
    resolver = fit(small(model="s2e+se_ct", threshold=0.3))
    resolver.zero_grad()
    resolver.train().loss(whole(texts[0])).backward()
    for layer in (resolver.query, resolver.key, resolver.position):
        assert layer.weight.grad.abs().sum() > 0


def test_the_graph_follows_the_table_of_transitions(small):
    document = Document("d", tuple("AABABBxC"), (0, 1, 2, 4, 5, 6, 7))
    passage = whole(document)
    resolver = new_resolver(small(model="s2e+se_ct"), [passage])
    resolver.embed = torch.nn.Identity()
    # The first mention of each sentence is the most salient.
    resolver.salience = lambda _, present: torch.where(present, -torch.arange(2.0), NEVER)
    words = torch.eye(16)[["ABCx".index(word) for word in document.words]]
    spans = torch.tensor([[i, i] for i, word in enumerate(document.words) if word != "x"])
    sentences = torch.stack([words[s.start : s.stop].mean(0) for s in document.sentences])
    graph = resolver.graph(sentences, words, spans, passage).argmax(dim=-1)
    # A | A | B A | B | B | x | C: the centers Cb are none, A, A, B, B, none, none.
    assert graph.diagonal(-1).tolist() == [1, 2, 1, 3, 0, 0]
    assert graph[1, 2] == 3
    assert graph[0].tolist() == [1, 0, 0, 0, 0, 0, 0]


def test_incremental_memory_stays_flat_and_evicted_entities_are_output(
    small, fit, texts, monkeypatch
):
    resolver = fit(small(model="incremental", pretraining=40, learning_rate=0.02), texts[:1])
    for name, words in (("SEGMENT_WORDS", 20), ("EVICT_SINGLETON_AFTER", 20), ("EVICT_AFTER", 40)):
        monkeypatch.setattr(incremental, name, words)
    sizes, join = [], resolver.join
    resolver.join = lambda memory, *rest: sizes.append(len(memory.vectors)) or join(memory, *rest)
    [short] = resolver.predict([repeated(texts[0], 3)])
    peak = max(sizes)
    [long] = resolver.predict([repeated(texts[0], 30)])
    assert max(sizes) <= 1.5 * peak
    assert sum(map(len, long)) > 8 * sum(map(len, short)) > 0


def test_corefqa_recovers_an_answer_and_averages_both_directions(small, texts):
    passage = whole(Document("d", tuple("abcd"), (0,)))
    resolver = new_resolver(small(model="corefqa", width=1), [passage]).eval()
    table = torch.tensor([[-2.0], [-50], [-50], [50]])  # Only the last word is proposed.
    resolver.propose = lambda _: (torch.tensor([[3, 3]]), table[3], table, 0)
    replies = {3: [9.0, -9, -9, NEVER], 0: [NEVER, -9, -9, 5]}
    resolver.reader.forward = lambda _, spans: [
        Answer(0, torch.tensor(replies[first])[:, None]) for first, _ in spans.tolist()
    ]
    ranking = resolver(passage)
    assert ranking.links() == [((3, 3), (0, 0))]
    mention = torch.nn.functional.logsigmoid(torch.tensor(-2.0))
    torch.testing.assert_close(ranking.scores.max(), (9 + 5) / 2 + mention)


def test_the_reader_covers_its_reach_with_windows_and_never_answers_with_the_question(small, texts):
    passage = whole(texts[0])
    reader = new_resolver(small(model="corefqa", reach=500), [passage]).reader
    [answer] = reader(passage, torch.tensor([[4, 4]]))
    assert (answer.table[:, 0] > NEVER / 4).tolist() == [i != 4 for i in range(len(passage))]


def test_string_match_links_identical_nouns_and_pronouns(texts):
    words = ("Dogs", "run", "dogs", "run", "they", "cats", "They")
    tags = ("NOUN", "VERB", "NOUN", "VERB", "PRON", "NOUN", "PRON")
    document = Document("d", words, (0,), syntax=replace(texts[0].syntax, upos=tags))
    assert string_match([document]) == [as_entities([[(0, 0), (2, 2)], [(4, 4), (6, 6)]])]
