"""Properties of the centering score, and the kernel against the plain definition."""

import random
from collections import Counter
from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pytest

from ctlib.centering import METRICS, Recency, Settings, centers, metrics, score
from ctlib.centering.definition import discourses
from ctlib.centering.fast import kernel

PLAIN = {f"plain_{name}": getattr(metrics, name) for name in METRICS}
FORGETTING = [
    {"decay": 0.5},
    {"decay": 0.8, "bias": -0.7},
    {"decay": 0.3, "bias": 1.4},
    {"decay": 1},
    {"window": 3},
]
MEMORIES = list(product(["sum-product", "max-product"], ["one", "present", "plain"]))


def assert_kernel_is_plain(documents, settings):
    results = score(documents, settings=settings, metrics=PLAIN).documents
    for document, result in zip(documents, results, strict=True):
        for values in (result.scores, result.standardised):
            assert [values[name] for name in METRICS] == pytest.approx(
                [values[name] for name in PLAIN]
            )
        blocks = discourses(centers(document, settings=settings), settings)
        counts = [
            [*(getattr(metrics, name)(b) for name in METRICS[:4]), *metrics.transition(b)]
            for b in blocks
        ]
        assert list(result.counts.values()) == np.sum(counts, axis=0).tolist()


@pytest.mark.parametrize(
    "settings",
    [
        Settings(),
        Settings(nulls="keep", aggregate="sum"),
        Settings(window=7, weight="semantic", candidates="include-singleton"),
        Settings(weight=lambda document, mention: 1 / (1 + mention.start % 6)),
    ],
)
def test_the_kernel_equals_the_definition(draw, settings):
    documents = [draw(n, sentences=n) for n in (0, 1, 2, 3, 5, 6, 9, 20)]
    assert_kernel_is_plain(documents, settings.replace(permutations=70))


@pytest.mark.parametrize(("semiring", "gate"), MEMORIES)
@pytest.mark.parametrize("forgetting", FORGETTING, ids=str)
def test_the_kernel_equals_the_definition_with_recency(draw, forgetting, semiring, gate):
    recency = Recency(**forgetting, semiring=semiring, gate=gate)
    documents = [
        draw(1, 4),
        draw(2, 18),
        draw(3, 12, entities=20),
        replace(draw(4, 3), entities=()),
    ]
    for nulls in ("skip", "keep"):
        assert_kernel_is_plain(documents, Settings(nulls=nulls, permutations=12, recency=recency))


def test_a_discourse_too_long_for_the_table_equals_the_definition(draw):
    document = draw(0, sentences=1100)
    assert len(document.sentences) ** 2 > kernel.LARGEST_TABLE
    assert_kernel_is_plain([document], Settings(nulls="keep", permutations=5))


@pytest.mark.parametrize("n", [2, 3, 4, 5])
def test_a_short_discourse_meets_every_order_but_its_own(n):
    orders = sorted(map(tuple, kernel.shuffled_orders(n, permutations=7, seed=0)))
    assert orders == list(permutations(range(n)))[1:]


def test_random_orders_are_uniform():
    seen = Counter(map(tuple, kernel.shuffled_orders(6, permutations=72_000, seed=1)))
    assert set(seen) == set(permutations(range(6)))
    assert seen.total() == 72_000
    chi_square = sum((count - 100) ** 2 / 100 for count in seen.values())
    assert 600 < chi_square < 850  # 719 degrees of freedom, and so a deviation of 38.


@pytest.mark.parametrize("recency", [None, Recency(decay=0.5)])
def test_shuffled_text_averages_50(draw, recency):
    # Independent sentences are in a random order already. The standard error is at most 1.3.
    documents = [draw(seed, sentences=4 + seed % 9) for seed in range(500)]
    result = score(documents, settings=Settings(permutations=63, recency=recency))
    assert result.scores == pytest.approx(dict.fromkeys(METRICS, 50), abs=4)


def test_a_score_worked_by_hand(write):
    # Of the five other orders, only the reversed one also has two Cbs; the rest have one.
    (result,) = score([write("A/nsubj/a", "A/nsubj/a B/obj/b", "B/nsubj/b")]).documents
    assert result.scores["not_nocb"] == pytest.approx(100 * (4 + 1 / 2) / 5)
    assert result.standardised["not_nocb"] == pytest.approx((2 - 1.2) / 0.4)


def test_entity_numbers_do_not_matter(draw):
    documents = [draw(seed, sentences=15) for seed in range(10)]
    rng = random.Random(0)
    renumbered = {
        d.id: [entity[::-1] for entity in rng.sample(d.entities, len(d.entities))]
        for d in documents
    }
    assert score(documents, renumbered) == score(documents)


def test_file_order_and_workers_do_not_matter_but_the_seed_does(draw):
    documents = [draw(seed, sentences=25) for seed in range(7)]
    settings = Settings(window=10)
    result = score(documents, settings=settings, workers=1)
    assert score(documents, settings=settings, workers=3) == result
    backwards = score(documents[::-1], settings=settings)
    assert (backwards.documents[::-1], backwards.scores) == (result.documents, result.scores)
    assert score(documents, settings=settings.replace(seed=1)).scores != result.scores
