"""The permutation test, compiled. Tests hold it equal to `definition`, `recency` and `metrics`.

Orders are scored LANES at a time, one a column, so that the inner loops become vector
instructions. Each batch passes through four stages: shuffle, link, count and tally.

A discourse is three flat arrays: utterance u's Cf is `entities[bounds[u]:bounds[u + 1]]`, best
first, with `weights` beside it. A link packs what one step needs into one integer: 0 without a
Cb, and otherwise `4 * (Cb + 1)` plus the SALIENT and CHEAP bits.

The functions share a file because numba's cache does not notice changes to other files.
"""

from collections.abc import Iterator
from math import factorial

import numpy as np
from numba import njit
from numpy import float64, int32, int64, ndarray, uint32, uint64

LANES = 64
EXHAUSTIVE = 5  # Up to this many utterances, every order is tried.
LARGEST_TABLE = 1 << 20  # Cells. Longer discourses search for each Cb instead.
SALIENT, CHEAP = 1, 2
GATES = ("one", "present", "plain")
NO_MEMORY, ONE, PRESENT, PLAIN = -1, 0, 1, 2

# Gate, whether ⊕ is a sum, window (0 for none), decay and bias.
Memory = tuple[int, bool, int, float, float]

compiled = njit(cache=True, nogil=True, error_model="numpy")


def orders_tried(utterances: int, permutations: int) -> int:
    """How many orders the real one is compared with."""
    return factorial(utterances) - 1 if utterances <= EXHAUSTIVE else permutations


def shuffled_orders(utterances: int, permutations: int, seed: int) -> Iterator[list[int]]:
    """The very orders that the kernel tries, for metrics that it does not know."""
    orders, picks = np.empty((utterances, LANES), uint32), np.empty(LANES, uint32)
    total = orders_tried(utterances, permutations) + 1
    for first in range(0, total, LANES):
        _shuffle(orders, picks, first, uint64(seed))
        yield from orders.T[(first == 0) : total - first].tolist()


@compiled
def _shuffle(orders: ndarray, picks: ndarray, first: int, seed: uint64) -> None:
    """Fill the columns with orders number `first` onwards. Number 0 is the real order."""
    n = len(orders)
    radix = 1
    for i in range(n):  # Fisher and Yates, inside out: utterance i takes a place from 0 to i.
        if n <= EXHAUSTIVE:  # The order's number, in factorial base, spells out its picks.
            for lane in range(LANES):
                picks[lane] = i - uint32(first + lane) // uint32(radix) % uint32(i + 1)
            radix *= i + 1
        else:  # Hashing a counter needs no state: SplitMix64 a row, MurmurHash3's mixer a lane.
            key = seed + uint64(first * n + i) * uint64(0x9E3779B97F4A7C15)
            key = (key ^ (key >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
            key = (key ^ (key >> uint64(27))) * uint64(0x94D049BB133111EB)
            row = uint32(key >> uint64(32))
            for lane in range(LANES):
                x = uint32(row + uint32(lane) * uint32(0x9E3779B9))
                x = uint32((x ^ (x >> uint32(16))) * uint32(0x85EBCA6B))
                x = uint32((x ^ (x >> uint32(13))) * uint32(0xC2B2AE35))
                picks[lane] = (uint64(x) * uint64(uint32(i + 1))) >> uint64(32)
            if first == 0:
                picks[0] = i
        for lane in range(LANES):
            place = picks[lane]
            orders[i, lane] = orders[place, lane]
            orders[place, lane] = i


@compiled
def _pair_table(bounds: ndarray, entities: ndarray, distinct: int) -> ndarray:
    """The link from each utterance to each other: without recency, it depends on nothing else."""
    n = len(bounds) - 1
    into = np.zeros((distinct, n), int32)  # The link into an utterance if this entity is its Cb.
    for u in range(n):
        for slot in range(bounds[u], bounds[u + 1]):
            into[entities[slot], u] = 4 * (entities[slot] + 1) + SALIENT * (slot == bounds[u])
    table = np.zeros((n, n), int32)
    for u in range(n):
        for slot in range(int64(bounds[u + 1]) - 1, int64(bounds[u]) - 1, -1):  # The best is last.
            entity, cheap = entities[slot], CHEAP * (slot == bounds[u])
            for v in range(n):
                link = into[entity, v]
                table[u, v] = link | cheap if link else table[u, v]
    return table


@compiled
def _link_by_table(orders: ndarray, table: ndarray, links: ndarray) -> None:
    for i in range(1, len(orders)):
        for lane in range(LANES):
            links[i, lane] = table[orders[i - 1, lane], orders[i, lane]]


@compiled
def _link_by_search(orders: ndarray, bounds: ndarray, entities: ndarray, links: ndarray) -> None:
    for i in range(1, len(orders)):
        for lane in range(LANES):
            u, v = orders[i - 1, lane], orders[i, lane]
            link = 0
            for a in range(bounds[u], bounds[u + 1]):
                for b in range(bounds[v], bounds[v + 1]):
                    if entities[a] == entities[b]:
                        link = 4 * (entities[a] + 1)
                        link += SALIENT * (b == bounds[v]) + CHEAP * (a == bounds[u])
                if link:
                    break
            links[i, lane] = link


@compiled
def _link_by_memory(
    orders: ndarray,
    bounds: ndarray,
    entities: ndarray,
    weights: ndarray,
    distinct: int,
    memory: Memory,
    links: ndarray,
) -> None:
    gate, add, window, decay, bias = memory
    strength = np.zeros((distinct, LANES), float64)
    seen = np.zeros((distinct, LANES), int64)
    for i in range(1, len(orders)):
        for e in range(distinct):
            for lane in range(LANES):
                old = strength[e, lane]
                strength[e, lane] = max(decay * old + bias, 0.0) if old > 0 else 0.0
        for lane in range(LANES):
            for j in range(max(0, i - max(window, 1)), i):
                u, v = orders[j, lane], orders[j + 1, lane]
                for a in range(bounds[u], bounds[u + 1]):
                    e = entities[a]
                    seen[e, lane] = ((j + 1) << 32) - a
                    passes = gate != PLAIN
                    if not passes:
                        for b in range(bounds[v], bounds[v + 1]):
                            passes |= entities[b] == e
                    if passes:
                        old = strength[e, lane]
                        strength[e, lane] = old + weights[a] if add else max(old, weights[a])
            u, v = orders[i - 1, lane], orders[i, lane]
            cb, best = -1, (0.0, 1 << 62)
            for k in range(bounds[v + 1] - bounds[v] if gate == PRESENT else distinct):
                e = int64(entities[int64(bounds[v]) + int64(k)]) if gate == PRESENT else int64(k)
                if (strength[e, lane], seen[e, lane]) > best:
                    cb, best = e, (strength[e, lane], seen[e, lane])
            link = 4 * (cb + 1)
            link += SALIENT * (bounds[v] < bounds[v + 1] and entities[bounds[v]] == cb)
            link += CHEAP * (bounds[u] < bounds[u + 1] and entities[bounds[u]] == cb)
            links[i, lane] = link


@compiled
def _count(links: ndarray, counts: ndarray) -> None:
    """Each order's counts, in the order of `metrics.COUNTS`."""
    for lane in range(LANES):
        for row in range(8):
            counts[row, lane] = 0
    for i in range(1, len(links)):
        for lane in range(LANES):
            before, link = links[i - 1, lane], links[i, lane]
            defined, salient = link != 0, link & SALIENT
            same = defined & (link >> 2 == before >> 2)
            stays = same | (defined & (before == 0))
            counts[0, lane] += defined
            counts[1, lane] += same
            counts[2, lane] += salient
            counts[3, lane] += (link & CHEAP) >> 1
            counts[4, lane] += stays & salient
            counts[5, lane] += stays
    for lane in range(LANES):
        counts[5, lane] -= counts[4, lane]
        counts[6, lane] = counts[2, lane] - counts[4, lane]
        counts[7, lane] = counts[0, lane] - counts[2, lane] - counts[5, lane]


@compiled
def _tally(counts: ndarray, lanes: int, real: ndarray, leads: ndarray, tallies: ndarray) -> None:
    """For each metric, add up the sign of the real order's lead, the lead, and its square."""
    for row in range(8):
        for lane in range(LANES):
            leads[row, lane] = real[row] - counts[row, lane] if lane < lanes else 0
    for lane in range(LANES):
        decisive = leads[4, lane] or leads[5, lane] or leads[6, lane] or leads[7, lane]
        leads[6, lane] = decisive
        leads[5, lane] = leads[4, lane]  # Transitions are standardised by their first count.
        leads[4, lane] = leads[0, lane] + leads[1, lane] + leads[2, lane] + leads[3, lane]
    for metric in range(6):
        signs = total = squares = 0
        deciding = 6 if metric == 5 else metric
        for lane in range(LANES):
            lead = int64(leads[metric, lane])
            signs += (leads[deciding, lane] > 0) - (leads[deciding, lane] < 0)
            total += lead
            squares += lead * lead
        tallies[metric, 0] += signs
        tallies[metric, 1] += total
        tallies[metric, 2] += squares


@compiled
def _test(
    bounds: ndarray,
    entities: ndarray,
    weights: ndarray,
    distinct: int,
    tried: int,
    seed: uint64,
    memory: Memory,
    real: ndarray,
    tallies: ndarray,
) -> None:
    """Test one discourse: set `real` to its counts, and tally its lead over the other orders."""
    n = len(bounds) - 1
    orders, picks = np.zeros((n, LANES), uint32), np.zeros(LANES, uint32)
    links = np.zeros((n, LANES), int32)
    counts, leads = np.zeros((8, LANES), int32), np.zeros((8, LANES), int32)
    tabled = memory[0] == NO_MEMORY and n * max(n, distinct) <= LARGEST_TABLE
    table = _pair_table(bounds, entities, distinct) if tabled else links

    for first in range(0, tried + 1, LANES):
        _shuffle(orders, picks, first, seed)
        if tabled:
            _link_by_table(orders, table, links)
        elif memory[0] == NO_MEMORY:
            _link_by_search(orders, bounds, entities, links)
        else:
            _link_by_memory(orders, bounds, entities, weights, distinct, memory, links)
        _count(links, counts)
        if first == 0:
            for row in range(8):
                real[row] = counts[row, 0]
        _tally(counts, tried + 1 - first, real, leads, tallies)


@compiled
def run(
    bounds: ndarray,
    entities: ndarray,
    weights: ndarray,
    blocks: ndarray,
    seeds: ndarray,
    tried: ndarray,
    keep_nulls: bool,
    memory: Memory,
    chosen: ndarray,
    counts: ndarray,
    tallies: ndarray,
) -> None:
    """Test the `chosen` blocks, each a range of sentences, and fill in their rows of results."""
    largest = 0
    for entity in entities:
        largest = max(largest, entity)
    # Entities are renumbered from 0 in each block, which keeps its tables small.
    number, numbered_in = np.zeros(largest + 1, int64), np.zeros(largest + 1, int64)
    for block in chosen:
        start, stop = blocks[block, 0], blocks[block, 1]
        offset, slots = bounds[start], bounds[stop] - bounds[start]
        local, distinct = np.zeros(slots, uint32), 0
        for slot in range(slots):
            entity = entities[offset + slot]
            if numbered_in[entity] != block + 1:
                number[entity], numbered_in[entity] = distinct, block + 1
                distinct += 1
            local[slot] = number[entity]

        kept, n = np.zeros(stop - start + 1, uint32), 0
        for sentence in range(start, stop):
            if keep_nulls or bounds[sentence + 1] > bounds[sentence]:
                n += 1
                kept[n] = bounds[sentence + 1] - offset
        _test(
            kept[: n + 1],
            local,
            weights[offset : offset + slots],
            distinct,
            tried[block],
            seeds[block],
            memory,
            counts[block],
            tallies[block],
        )
