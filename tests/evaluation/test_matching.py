"""Head match, singletons, zeros and the error analysis, on cases that are worked out here."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from ctlib import Document, InputError, Mention
from ctlib.corpora import from_brackets, load, read, read_predictions
from ctlib.document import as_entities
from ctlib.evaluation import count, error_analysis, evaluate
from ctlib.evaluation.counts import best_alignment

pytestmark = pytest.mark.filterwarnings("ignore:.*centering has left out")
SAILOR = "1 El 2 (a--2, 2 marino 3 a), 3 vino 0 _; 0.1 _ 1:nsubj (a--1), 1 Vio 0 _, 2 algo 1 _"


@pytest.fixture
def scored(tmp_path):
    """Score two texts of rows like "id word head entity", which `;` groups into sentences."""

    def row(text):
        id, word, head, entity = text.split()
        tree = ["_", "_", head] if "." in id else [head, "dep", "_"]
        return "\t".join([id, word, *"____", *tree, f"Entity={entity}" if entity != "_" else "_"])

    def scored(key, response, **options):
        for name, text in (("key", key), ("response", response)):
            body = "\n\n".join("\n".join(map(row, s.split(","))) for s in text.split(";"))
            header = "# newdoc id = d\n# global.Entity = eid-etype-head\n"
            (tmp_path / f"{name}.conllu").write_text(header + body)
        documents = read(tmp_path / "key.conllu")
        predictions = read_predictions(tmp_path / "response.conllu", documents)
        muc = evaluate(documents, predictions, **options).to_dict()["muc"]
        return muc["recall"], muc["precision"]

    return scored


def test_a_zero_that_the_key_lacks_costs_precision(scored):
    assert scored(SAILOR, SAILOR + ", 2.1 _ 1:obl (a--1)") == (1, 1 / 2)


def test_zeros_pair_by_dependency_or_by_position(scored):
    moved = SAILOR.replace("0.1 _ 1:nsubj (a--1), 1 Vio 0 _", "1 Vio 0 _, 1.1 _ 1:nsubj (a--1)")
    assert scored(SAILOR, moved) == (1, 1)
    assert scored(SAILOR, moved, zeros="position") == (0, 0)
    assert scored(SAILOR, moved.replace("1:nsubj", "1:obj")) == (1, 1)
    assert scored(SAILOR, moved.replace("1:nsubj", "2:nsubj")) == (0, 0)


def test_head_match_needs_the_same_head_and_not_the_same_words(scored):
    short = SAILOR.replace("(a--2", "_").replace("3 a)", "3 (a--1)")
    assert (scored(SAILOR, short), scored(SAILOR, short, match="head")) == ((0, 0), (1, 1))
    other = SAILOR.replace("(a--2", "(a--1")
    assert (scored(SAILOR, other), scored(SAILOR, other, match="head")) == ((1, 1), (0, 0))


def test_an_empty_node_without_brackets_can_be_a_head(scored):
    key = "1 el 0 (a--2, 1.1 _ 0:root _, 2 rojo 1 a), 3 lo 1 (a--1)"
    assert scored(key, key, match="head") == (1, 1)
    assert scored(key, key.replace("(a--2", "(a--1"), match="head") == (0, 0)


def test_of_two_mentions_with_the_head_the_one_that_overlaps_more_matches():
    key = as_entities([[Mention(0, 3, head=1), Mention(5, 5)]])
    near, far = Mention(0, 2, head=1), Mention(1, 1)
    document = Document("d", tuple("abcdef"), (0,), key)
    for linked, alone, recall in ((near, far, 1), (far, near, 0)):
        found = {"d": as_entities([[linked, (5, 5)], [alone]])}
        assert evaluate([document], found, match="head").to_dict()["muc"]["recall"] == recall


def test_undeclared_heads_come_from_the_keys_tree():
    documents = load("sample", "dev")
    heads = {
        d.id: as_entities([(d.syntax.head_of(m),) * 2 for m in entity] for entity in d.entities)
        for d in documents
    }
    assert evaluate(documents, heads, match="head").conll == 1 > evaluate(documents, heads).conll


def test_singletons_are_left_out_of_both_sides():
    key = Document("d", tuple("abcd"), (0,), as_entities([[(0, 0), (1, 1)], [(2, 2)]]))
    found = {"d": as_entities([[(0, 0), (1, 1)], [(3, 3)]])}
    without = evaluate([key], found, singletons=False)
    assert without.conll == 1 > evaluate([key], found).conll
    assert without.signature.endswith("singletons:left-out")
    with pytest.raises(InputError, match="match must be exact or head"):
        evaluate([key], found, match="partial")


def test_without_repeated_spans_both_scorers_count_alike():
    rng = np.random.default_rng(0)
    for _ in range(50):
        key, found = (
            as_entities([(i, i) for i in np.flatnonzero(labels == n).tolist()] for n in range(6))
            for labels in rng.integers(8, size=(2, 15))
        )
        document = Document("d", ("w",) * 15, (0,), key)
        counts = evaluate([document], {"d": found}, match="head").counts[0]
        assert counts == pytest.approx(count(key, found))


def test_the_sparse_alignment_is_as_good_as_the_dense_one():
    rng = np.random.default_rng(0)
    for _ in range(100):
        shape = rng.integers(1, 9, size=2)
        dense = rng.integers(1, 7, size=shape) / 7 * (rng.random(shape) < 0.4)
        pairs = {pair: dense[pair] for pair in zip(*dense.nonzero(), strict=True)}
        best = dense[linear_sum_assignment(dense, maximize=True)].sum()
        assert best_alignment(pairs) == pytest.approx(best)


def test_a_chain_of_rival_entities_needs_no_square_matrix():
    size = 3000  # A square matrix would take 72 MB.
    key, found = (
        as_entities([(i, i), (i + 1, i + 1)] for i in range(first, 2 * size, 2)) for first in (0, 1)
    )
    count(key[:3], found[:3])  # So that SciPy's import is not measured.
    tracemalloc.start()
    aligned = count(key, found)[8]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert aligned == pytest.approx(size / 2)
    assert peak < 20e6


def test_errors_by_kind_distance_genre_and_document():
    text = "[Ann] met [Bo]. [She:Ann] left. It rained. [He:Bo] called [Ann]."
    key = replace(from_brackets(text), genre="story")
    (ann, she, _), (bo, he) = key.entities
    found = {"text": ((ann, she, he), (bo,)), "clean": key.entities}
    tables = error_analysis([key, replace(key, id="clean", genre="news")], found)

    def rows(table):
        names = ("in_key", "recall", "in_response", "precision")
        return {row["group"]: tuple(map(row.get, names)) for row in tables[table]}

    assert rows("mentions") == {"pronoun": (4, 1, 4, 1), "noun": (6, 5 / 6, 5, 1)}
    assert rows("kind") == {"pronoun": (4, 3 / 4, 4, 3 / 4), "noun": (2, 1 / 2, 1, 1)}
    assert rows("distance") == {"1": (2, 1, 2, 1), "2-4": (4, 1 / 2, 3, 2 / 3)}
    assert rows("genre") == {"news": (3, 1, 3, 1), "story": (3, 1 / 3, 2, 1 / 2)}
    assert [row["document"] for row in tables["worst"]] == ["text", "clean"]
