"""`ranking.rank`, compiled, for predicted spans under many checkpoints."""

import numpy as np
from numba import njit
from numpy import float64, int64, ndarray

compiled = njit(cache=True, nogil=True)

# The columns of `spans`, of `words`, and of the candidates found in one checkpoint.
CHECKPOINT, ENTITY, START, END = range(4)
SENTENCE, DEPTH, PHRASE_WEIGHT, WORD_WEIGHT, NOMINAL = range(5)
WEIGHT, BEST_WEIGHT, BEST_START, BEST_END, FIRST_ROW, LAST_ROW, NEXT = range(7)


@compiled
def _precedes(found: ndarray, a: int, b: int, spans: ndarray) -> bool:
    """Whether candidate `a` ranks above `b` in their sentence."""
    if found[a, WEIGHT] != found[b, WEIGHT]:
        return found[a, WEIGHT] > found[b, WEIGHT]
    if found[a, BEST_START] != found[b, BEST_START]:
        return found[a, BEST_START] < found[b, BEST_START]
    if found[a, BEST_END] != found[b, BEST_END]:
        return found[a, BEST_END] > found[b, BEST_END]
    # Two entities share this span, so compare their sorted lists of spans.
    i, j = found[a, FIRST_ROW], found[b, FIRST_ROW]
    while i <= found[a, LAST_ROW] and j <= found[b, LAST_ROW]:
        for column in (START, END):
            if spans[i, column] != spans[j, column]:
                return spans[i, column] < spans[j, column]
        i, j = i + 1, j + 1
    return j <= found[b, LAST_ROW]


@compiled
def _insert(found: ndarray, new: int, top: ndarray, sentence: int, spans: ndarray) -> None:
    """Put a candidate in its place in the sentence's ranked, linked list."""
    above, below = -1, top[sentence]
    while below >= 0 and not _precedes(found, new, below, spans):
        above, below = below, found[below, NEXT]
    found[new, NEXT] = below
    if above < 0:
        top[sentence] = new
    else:
        found[above, NEXT] = new


@compiled
def rank_spans(
    spans: ndarray, checkpoints: int, words: ndarray, sentences: int, add: bool, singletons: bool
) -> tuple[ndarray, ndarray, ndarray]:
    """Every checkpoint's sentences in turn, as the last three arrays of a `batches.Ranked`.

    The rows of `spans` are sorted and distinct. `add` sums an entity's weights in a sentence.
    """
    room = len(spans) + (checkpoints * len(words) if singletons else 0)
    bounds = np.zeros(checkpoints * sentences + 1, int64)
    entities, weights = np.empty(room, int64), np.empty(room, float64)
    found = np.empty((len(spans) + len(words), 7), int64)
    number, home = np.empty(len(found), int64), np.empty(len(found), int64)
    top, latest = np.empty(sentences, int64), np.empty(sentences, int64)
    heads_in = np.zeros(len(words), int64)

    row = slot = 0
    for checkpoint in range(checkpoints):
        top[:] = -1
        latest[:] = -1
        count = entity = 0
        while row < len(spans) and spans[row, CHECKPOINT] == checkpoint:
            first, first_candidate = row, count
            while (
                row < len(spans)
                and spans[row, CHECKPOINT] == checkpoint
                and spans[row, ENTITY] == spans[first, ENTITY]
            ):
                row += 1
            if row - first == 1 and not singletons:
                continue
            for mention in range(first, row):
                start, end = spans[mention, START], spans[mention, END]
                head = start
                for word in range(start + 1, end + 1):
                    if words[word, DEPTH] < words[head, DEPTH]:
                        head = word
                heads_in[head] = checkpoint + 1
                weight = words[head, WORD_WEIGHT if start == end else PHRASE_WEIGHT]
                sentence = words[head, SENTENCE]
                if latest[sentence] < first_candidate:  # The entity is new to this sentence.
                    latest[sentence], number[count], home[count] = count, entity, sentence
                    found[count, WEIGHT] = found[count, BEST_WEIGHT] = 0
                    found[count, FIRST_ROW], found[count, LAST_ROW] = first, row - 1
                    count += 1
                c = latest[sentence]
                found[c, WEIGHT] = (
                    found[c, WEIGHT] + weight if add else max(found[c, WEIGHT], weight)
                )
                longer = weight == found[c, BEST_WEIGHT] and start == found[c, BEST_START]
                if weight > found[c, BEST_WEIGHT] or longer:
                    found[c, BEST_WEIGHT], found[c, BEST_START] = weight, start
                    found[c, BEST_END] = end
            entity += 1

        for word in range(len(words) if singletons else 0):
            if words[word, NOMINAL] and heads_in[word] != checkpoint + 1:
                number[count], home[count] = entity, words[word, SENTENCE]
                found[count, WEIGHT] = words[word, WORD_WEIGHT]
                found[count, BEST_START] = found[count, BEST_END] = word
                count, entity = count + 1, entity + 1

        for c in range(count):
            _insert(found, c, top, home[c], spans)
        for sentence in range(sentences):
            c = top[sentence]
            while c >= 0:
                entities[slot], weights[slot] = number[c], found[c, WEIGHT]
                c, slot = found[c, NEXT], slot + 1
            bounds[checkpoint * sentences + sentence + 1] = slot
    return bounds, entities[:slot], weights[:slot]
