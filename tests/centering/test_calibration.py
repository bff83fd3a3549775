from dataclasses import replace

import numpy as np
import pytest

from ctlib import InputError
from ctlib.centering import METRICS, Settings, calibrated, score
from ctlib.centering.calibration import comparable, copies_among, share_won, shuffled_copies
from ctlib.document import as_entities, shuffle


def gold(documents):
    return [document.entities for document in documents]


def nearsighted(documents):
    """Gold's links, where they reach no further back than the previous sentence."""
    found = []
    for document in documents:
        chains = []
        for entity in document.entities:
            for before, mention in zip((None, *entity), entity, strict=False):
                if before is None or mention.start // 6 - before.start // 6 > 1:
                    chains.append([])
                chains[-1].append(mention)
        found.append(as_entities(chains))
    return found


@pytest.mark.parametrize("settings", [Settings(), Settings(window=4)])
def test_chance_is_50_for_a_resolver_that_only_links_nearby(draw, settings):
    documents = [shuffle(draw(seed, 12)) for seed in range(250)]
    frame = calibrated(documents, nearsighted, settings).to_frame()
    for metric in METRICS:
        assert abs(frame[metric].mean() - 50) < 3 * frame[metric].sem()
        assert abs(frame[f"{metric}_z"].mean()) < 3 * frame[f"{metric}_z"].sem()
    assert frame["kp"].sem() < 2.5
    predictions = dict(zip(frame["document"], nearsighted(documents), strict=True))
    assert score(documents, predictions, settings).scores["kp"] > (60 if settings.window else 85)


@pytest.fixture
def chain(write):
    return write(*(f"a/nsubj/{i} met/root b/obj/{i + 1}" for i in range(9)))


def test_a_chain_beats_its_copies_and_gold_needs_no_other_call(chain):
    result = calibrated(chain, gold, copies=5)
    assert result.scores["not_nocb"] == 100
    assert result == calibrated([chain], None, Settings(permutations=7), 5)
    assert result.documents[0].counts == score(chain).documents[0].counts
    assert "|copies:5|" in result.signature


def test_links_are_reported_for_the_real_text_and_the_copies(chain):
    def only_real(documents):
        return [d.entities if d is chain else () for d in documents]

    result = calibrated([chain], only_real)
    assert (result.to_dict()["links"], result.to_dict()["shuffled_links"]) == (8, 0)
    assert result.to_frame().loc[0, ["links", "shuffled_links"]].tolist() == [8, 0]
    assert "Links: 8 in the real order, and 0.0 in a shuffled copy" in str(result)


def test_a_block_is_short_only_if_it_is_short_in_every_copy(chain):
    (lost,) = calibrated(chain, lambda ds: [() if d is chain else d.entities for d in ds]).documents
    assert (lost.utterances, lost.short_blocks) == (0, 0)
    assert lost.scores["kp"] < 50
    (empty,) = calibrated(chain, lambda ds: [()] * len(ds)).documents
    assert empty.short_blocks == 1
    assert set(empty.scores.values()) == {50}


def test_a_copy_in_the_real_order_is_a_tie(write):
    pair = write("Ana/nsubj/a met/root Ben/obj/b", "Ben/nsubj/b thanked/root Ana/obj/a")
    pair = replace(pair, entities=(*pair.entities, *as_entities([[(1, 1), (4, 4)]])))
    same = sum(copy.words == pair.words for copy in shuffled_copies(pair, Settings(), 40))
    assert 10 < same < 30
    result = calibrated(
        pair, lambda ds: [d.entities * (d.words == pair.words) for d in ds], copies=40
    )
    assert result.scores["kp"] == pytest.approx(100 * (40 - same / 2) / 40)


def test_ties_count_half_and_transitions_compare_in_order():
    real = [3, 1, 2, 2, 1, 1, 0, 1]
    copies = [real, [2, 2, 2, 2, 1, 0, 5, 0], [4, 1, 1, 1, 0, 9, 0, 0], [3, 0, 3, 3, 1, 1, 0, 2]]
    scores = share_won(comparable(np.array(real), 10) - comparable(np.array(copies), 10))
    assert scores.tolist() == [50, 50, 50, 50, 50, 62.5]


def test_the_copies_are_told_from_their_ids(draw):
    texts = [draw(1, 9), *shuffled_copies(draw(1, 9), Settings(window=5), 2)]
    texts += shuffled_copies(draw(2, 9), Settings(seed=7), 4)
    assert copies_among(text.id for text in texts) == {Settings(window=5): 2, Settings(seed=7): 4}


def test_stored_predictions_can_rely_on_the_copies(write):
    document = write(*"abcdefghijkl")
    copies = shuffled_copies(document, Settings(window=5))
    assert [copy.id for copy in copies] == [f"typed~w5s0c{k}" for k in (1, 2, 3)]
    assert ["".join(copy.words) for copy in copies] == [
        "caedbhjifgkl",
        "aedcbfjighlk",
        "adcbehgjiflk",
    ]
    other = Settings(window=5, weight="semantic", candidates="include-singleton", permutations=9)
    assert shuffled_copies(document, other, 20)[:3] == copies
    assert shuffled_copies(document, Settings(window=5, seed=1))[0].words != copies[0].words


@pytest.mark.parametrize(
    ("resolve", "copies", "message"),
    [
        (gold, 0, "copies must be a whole number of at least 1, not 0"),
        (gold, 2.5, "copies must be a whole number"),
        ({"typed": ()}, 3, "resolve must be a function"),
        (lambda ds: gold(ds)[:1], 3, "of 4 documents.*those of 1"),
        (lambda ds: None, 3, "expected a list"),
        (lambda ds: {"typed": ()}, 3, "no entities for 3 of 4 documents, such as typed~w0s0c1"),
        (lambda ds: ds, 3, "typed: expected a list of entities"),
        (lambda ds: [[(0, 0), (3, 3)]] * 4, 3, "a list of entities"),
        (lambda ds: [[["he", "it"]]] * 4, 3, "a list of entities"),
        (lambda ds: [[[(0, 0, 1)]]] * 4, 3, "a list of entities"),
        (lambda ds: [[[(0, 0), (3, 99)]]] * 4, 3, "not a span of document typed"),
    ],
)
def test_bad_arguments_are_named(chain, resolve, copies, message):
    with pytest.raises(InputError, match=message):
        calibrated([chain], resolve, copies=copies)
