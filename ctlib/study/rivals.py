"""Measures of coherence that need no theory of centers, as scorers."""

from bisect import bisect_right
from collections import Counter
from functools import cache
from itertools import pairwise, product
from typing import Any

import numpy as np
import pandas as pd

from ctlib.centering import roles
from ctlib.document import Document, Entities
from ctlib.errors import InputError

LETTERS = {roles.FIRST: "S", roles.SECOND: "O", roles.OTHER: "X", 0: "-"}


def entity_grid(document: Document, entities: Entities) -> dict[str, int]:
    """How often an entity steps from each role to each, such as "SO" (Barzilay and Lapata, 2008).

    An entity's role in a sentence is its best there: Subject, Object, X for other, or - for none.
    """
    depth, role = roles.depths(document), roles.word_roles(document, "grammatical")
    steps: Counter[tuple[int, int]] = Counter()
    for entity in entities:
        column = [0] * len(document.sentence_starts)
        for head in (roles.head(mention, depth) for mention in entity):
            sentence = bisect_right(document.sentence_starts, head) - 1
            column[sentence] = max(column[sentence], role[head])
        steps.update(pairwise(column))
    return {LETTERS[a] + LETTERS[b]: steps[a, b] for a, b in product(LETTERS, repeat=2)}


def shared_entities(document: Document, entities: Entities) -> int:
    """The number of entities that each sentence has in common with the next, summed."""
    return sum(n for step, n in entity_grid(document, entities).items() if "-" not in step)


def combined(leads: pd.DataFrame, groups: np.ndarray) -> pd.Series:
    """Several leads of real texts over shuffled ones as one, by logistic regression.

    Each of the `groups` of rows gets weights that were fitted on the others.
    """
    from sklearn.linear_model import LogisticRegression

    values, found = leads.to_numpy(float), pd.Series(0.0, leads.index)
    for group in set(groups):
        own, others = values[groups == group], values[groups != group]
        scale = np.sqrt((others**2).mean(axis=0)) + 1e-9
        # Each pair is shown both ways round, so there is no intercept, and a tie stays a tie.
        pairs, real_first = np.vstack([others, -others]) / scale, np.repeat([1, 0], len(others))
        fitted = LogisticRegression(fit_intercept=False, max_iter=1000).fit(pairs, real_first)
        found[groups == group] = fitted.decision_function(own / scale)
    return found


def log_probability(model: str, document: Document, entities: Entities = ()) -> float:
    """Of the words, under a causal language model. Text beyond its length starts afresh."""
    import torch

    network, tokenizer = _language_model(model)
    text = "".join(f" {word}" for word in document.words)
    tokens = torch.tensor(tokenizer.encode(text, add_special_tokens=False, verbose=False))
    start = torch.tensor([tokenizer.bos_token_id or tokenizer.eos_token_id])
    total = 0.0
    for piece in tokens.split(network.config.max_position_embeddings):
        logits = network(torch.cat([start, piece[:-1]])[None], use_cache=False).logits[0]
        total -= torch.nn.functional.cross_entropy(logits, piece, reduction="sum").item()
    return total


@cache
def _language_model(name: str) -> tuple[Any, Any]:
    from transformers import AutoModelForCausalLM, AutoTokenizer

    try:
        network = AutoModelForCausalLM.from_pretrained(name, dtype="float32")
    except (OSError, ValueError) as error:
        raise InputError(f"cannot load the language model {name!r}: {error}") from error
    return network.requires_grad_(False), AutoTokenizer.from_pretrained(name)
