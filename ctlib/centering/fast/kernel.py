"""The permutation test, compiled. Tests hold it equal to `definition`, `recency` and `metrics`.

Orders are scored LANES at a time, one a column, so that the inner loops become vector
instructions. Each batch passes through four stages: shuffle, link, count and tally. A shuffle
moves sentences, and each takes its utterances along.

A discourse is three flat arrays: utterance u's Cf is `entities[bounds[u]:bounds[u + 1]]`, best
first, with `weights` beside it. A link packs what one step needs into one integer: 0 without a
Cb, and otherwise `4 * (Cb + 1)` plus the SALIENT and CHEAP bits.

The casts stop numba from widening to 64 bits, and from testing for negative indices. The
functions share a file because numba's cache does not notice changes to other files.
"""

from collections.abc import Iterator
from math import factorial

import numpy as np
from numba import njit
from numpy import float64, int32, int64, ndarray, uint32, uint64

LANES = 64
EXHAUSTIVE = 5  # Up to this many sentences, every order is tried.
LARGEST_TABLE = 1 << 20  # Cells. Longer discourses search for each Cb instead.
SALTS = (np.arange(LANES, dtype=uint64) * 0x9E3779B9).astype(uint32)
SALIENT, CHEAP = 1, 2
GATES = ("one", "present", "plain")
NO_MEMORY, ONE, PRESENT, PLAIN = -1, 0, 1, 2

# Gate, whether ⊕ is a sum, window (0 for none), decay and bias.
Memory = tuple[int, bool, int, float, float]

compiled = njit(cache=True, nogil=True, error_model="numpy")


def orders_tried(sentences: int, permutations: int) -> int:
    """How many orders the real one is compared with."""
    return factorial(sentences) - 1 if sentences <= EXHAUSTIVE else permutations


def shuffled_orders(sentences: int, permutations: int, seed: int) -> Iterator[list[int]]:
    """The very orders that the kernel tries, for metrics that it does not know."""
    orders, picks = np.empty((sentences, LANES), uint32), np.empty(LANES, uint32)
    total = orders_tried(sentences, permutations) + 1
    for first in range(0, total, LANES):
        _shuffle(orders, picks, first, uint64(seed))
        yield from orders.T[(first == 0) : total - first].tolist()


@compiled
def _shuffle(orders: ndarray, picks: ndarray, first: int, seed: uint64) -> None:
    """Fill the columns with orders number `first` onwards. Number 0 is the real order."""
    n, cells = len(orders), orders.reshape(-1)
    radix = 1
    for i in range(n):  # Fisher and Yates, inside out: sentence i takes a place from 0 to i.
        if n <= EXHAUSTIVE:  # The order's number, in factorial base, spells out its picks.
            for lane in range(LANES):
                place = i - uint32(first + lane) // uint32(radix) % uint32(i + 1)
                picks[lane] = place * LANES + lane
            radix *= i + 1
        else:  # Hashing a counter needs no state: SplitMix64 a row, MurmurHash3's mixer a lane.
            key = seed + uint64(first * n + i) * uint64(0x9E3779B97F4A7C15)
            key = (key ^ (key >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
            key = (key ^ (key >> uint64(27))) * uint64(0x94D049BB133111EB)
            row = uint32(key >> uint64(32))
            for lane in range(LANES):
                x = uint32(row + SALTS[lane])
                x = uint32((x ^ (x >> uint32(16))) * uint32(0x85EBCA6B))
                picks[lane] = uint32((x ^ (x >> uint32(13))) * uint32(0xC2B2AE35))
            for lane in range(LANES):
                drawn = uint32((uint64(picks[lane]) * uint64(uint32(i + 1))) >> uint64(32))
                picks[lane] = drawn * uint32(LANES) + uint32(lane)
            if first == 0:
                picks[0] = i * LANES
        for lane in range(LANES):
            cell = picks[lane]
            orders[i, lane] = cells[cell]
            cells[cell] = i


@compiled
def _spell_out(moved: ndarray, firsts: ndarray, orders: ndarray) -> None:
    """From orders of sentences, those of their utterances."""
    for lane in range(LANES):
        i = 0
        for sentence in moved[:, lane]:
            for u in range(firsts[sentence], firsts[sentence + 1]):
                orders[i, lane] = u
                i += 1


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
def _queue(orders: ndarray, bounds: ndarray, entities: ndarray) -> tuple[ndarray, ndarray, ndarray]:
    """List each step's Cf, over all lanes, so that no later loop has a length hard to predict.

    Step i's items run from `starts[i]` to `starts[i + 1]`. Each has a slot, and a cell in a
    table of entities by lanes.
    """
    more = np.ones(len(entities) + 1, uint32)  # Whether the next slot is in the same utterance.
    for end in bounds:
        more[int64(end) - 1] = 0
    starts = np.zeros(len(orders) + 1, uint64)
    slots = np.empty(len(entities) * LANES + 1, uint32)
    cells = np.empty(len(entities) * LANES + 1, uint32)
    item = free = uint64(0)
    for i in range(len(orders)):
        for lane in range(LANES):  # Always write, and move on only if the item is real.
            u = orders[i, lane]
            slots[free], cells[free] = bounds[u], lane
            free += uint64(bounds[u] < bounds[u + uint32(1)])
        while item < free:
            slot, column = slots[item], cells[item]
            cells[item] = entities[slot] * LANES + column
            slots[free], cells[free] = slot + 1, column
            item, free = item + uint64(1), free + uint64(more[slot])
        starts[i + 1] = free
    return starts, slots, cells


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
    starts, slots, cells = _queue(orders, bounds, entities)
    strength = np.zeros(distinct * LANES, float64)  # W
    # Larger for a later mention, then for a better rank. The low 32 bits give back its slot.
    seen = np.zeros(distinct * LANES, int64)
    occurs_at = np.zeros(distinct * LANES, uint32)
    gains = np.empty(len(slots), float64)  # gate ⊗ weight
    best, best_seen = np.empty(LANES, float64), np.empty(LANES, int64)
    preferred = np.zeros(len(orders), uint32)  # Cp + 1, or 0
    for u in range(len(orders)):
        if bounds[u] < bounds[u + 1]:
            preferred[u] = entities[bounds[u]] + 1

    for i in range(1, len(orders)):
        for cell in range(len(strength)):  # With a window, decay is 0: W is built afresh.
            old = strength[cell]
            faded = decay * old + bias
            strength[cell] = faded if (old > 0) & (faded > 0) else 0.0
        if gate == PLAIN:
            for item in range(starts[i], starts[i + 1]):
                occurs_at[cells[item]] = i
        for item in range(starts[i - 1], starts[i]):
            seen[cells[item]] = (i << 32) + ~slots[item]
            gains[item] = weights[slots[item]]
            if gate == PLAIN:
                gains[item] *= occurs_at[cells[item]] == i
        for item in range(starts[max(0, i - max(window, 1))], starts[i]):
            old, gain = strength[cells[item]], gains[item]
            strength[cells[item]] = old + gain if add else gain if gain > old else old

        best[:], best_seen[:] = 0.0, 0
        if gate == PRESENT:
            for item in range(starts[i], starts[i + 1]):
                column, w = cells[item] % uint32(LANES), strength[cells[item]]
                best[column] = w if w > best[column] else best[column]
            for item in range(starts[i], starts[i + 1]):
                column, w = cells[item] % uint32(LANES), strength[cells[item]]
                best_seen[column] = max(best_seen[column], seen[cells[item]] * (w == best[column]))
        else:
            for row in range(distinct):
                for lane in range(LANES):
                    at = uint64(row * LANES + lane)
                    w, when, top, top_when = strength[at], seen[at], best[lane], best_seen[lane]
                    wins = (w > top) | ((w == top) & (when > top_when))
                    best[lane] = w if w > top else top
                    best_seen[lane] = when if wins else top_when

        for lane in range(LANES):
            found = best[lane] > 0
            cb = entities[uint32(~best_seen[lane] * found)] + 1
            link = 4 * cb + SALIENT * (preferred[orders[i, lane]] == cb)
            links[i, lane] = (link + CHEAP * (preferred[orders[i - 1, lane]] == cb)) * found


@compiled
def _count(links: ndarray, counts: ndarray) -> None:
    """Each order's counts, in the order of `metrics.COUNTS`."""
    counts[:] = 0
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
        count = int32(real[row])
        for lane in range(LANES):
            leads[row, lane] = int32(count - counts[row, lane])
        for lane in range(lanes, LANES):  # The last batch has lanes to spare.
            leads[row, lane] = 0
    for lane in range(LANES):
        a, b, c, d = leads[4, lane], leads[5, lane], leads[6, lane], leads[7, lane]
        leads[4, lane] = leads[0, lane] + leads[1, lane] + leads[2, lane] + leads[3, lane]
        leads[5, lane] = a  # Transitions are standardised by their first count,
        leads[6, lane] = a or b or c or d  # and compared by the first that differs.
    for metric in range(6):
        signs, total, squares = int32(0), int64(0), int64(0)
        deciding = 6 if metric == 5 else metric
        for lane in range(LANES):
            signs = int32(signs + min(max(leads[deciding, lane], int32(-1)), int32(1)))
        for lane in range(LANES):
            lead = int64(leads[metric, lane])
            total += lead
            squares += lead * lead
        tallies[metric, 0] += signs
        tallies[metric, 1] += total
        tallies[metric, 2] += squares


@compiled
def _test(
    firsts: ndarray,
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
    n, sentences = len(bounds) - 1, len(firsts) - 1
    moved, picks = np.zeros((sentences, LANES), uint32), np.zeros(LANES, uint32)
    orders = np.zeros((n, LANES), uint32) if n > sentences else moved
    links = np.zeros((n, LANES), int32)
    counts, leads = np.zeros((8, LANES), int32), np.zeros((8, LANES), int32)
    tabled = memory[0] == NO_MEMORY and n * max(n, distinct) <= LARGEST_TABLE
    table = _pair_table(bounds, entities, distinct) if tabled else links

    for first in range(0, tried + 1, LANES):
        _shuffle(moved, picks, first, seed)
        if n > sentences:
            _spell_out(moved, firsts, orders)
        if tabled:
            _link_by_table(orders, table, links)
        elif memory[0] == NO_MEMORY or not distinct:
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
    firsts: ndarray,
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
        offset = bounds[firsts[start]]
        slots = bounds[firsts[stop]] - offset
        local, distinct = np.zeros(slots, uint32), 0
        for slot in range(slots):
            entity = entities[offset + slot]
            if numbered_in[entity] != block + 1:
                number[entity], numbered_in[entity] = distinct, block + 1
                distinct += 1
            local[slot] = number[entity]

        kept, n = np.zeros(firsts[stop] - firsts[start] + 1, uint32), 0
        kept_firsts, sentences = np.zeros(stop - start + 1, uint32), 0
        for sentence in range(start, stop):
            for u in range(firsts[sentence], firsts[sentence + 1]):
                if keep_nulls or bounds[u + 1] > bounds[u]:
                    n += 1
                    kept[n] = bounds[u + 1] - offset
            if n > kept_firsts[sentences]:
                sentences += 1
                kept_firsts[sentences] = n
        _test(
            kept_firsts[: sentences + 1],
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
