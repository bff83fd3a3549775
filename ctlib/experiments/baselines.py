"""For the chapter "Baselines": a text's probability, and scores that are fitted on other folds."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from ctlib.errors import InputError
from ctlib.models.pretrained import local_checksum


def version_of(name: str) -> str:
    """What tells a folder's new weights from its old ones. It needs no download."""
    return local_checksum(name) or name


@cache
def _load(name: str) -> tuple[Any, Any]:
    """A causal language model and its tokenizer, from the Hugging Face Hub or a folder."""
    from transformers import AutoModelForCausalLM, AutoTokenizer

    try:
        model = AutoModelForCausalLM.from_pretrained(name, dtype="float32")
        return model, AutoTokenizer.from_pretrained(name)
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"cannot load the language model {name!r}: {cause}") from error


def log_probability(text: str, name: str) -> float:
    """In nats. Text beyond the model's length starts afresh."""
    import torch

    model, tokenizer = _load(name)
    tokens = torch.tensor(tokenizer.encode(text, add_special_tokens=False, verbose=False))
    start, total = torch.tensor([tokenizer.bos_token_id or tokenizer.eos_token_id]), 0.0
    with torch.inference_mode():
        for piece in tokens.split(model.config.max_position_embeddings):
            logits = model(torch.cat([start, piece[:-1]])[None], use_cache=False).logits[0]
            total -= torch.nn.functional.cross_entropy(logits, piece, reduction="sum").item()
    return total


def held_out(leads: pd.DataFrame) -> pd.Series:
    """The columns of `Folds.shuffle_test` as one lead, by weights that other folds have fitted.

    On one split, the documents are dealt into five groups that stand in for the folds.
    """
    groups = leads.index.get_level_values("fold").to_numpy()
    if len(set(groups)) == 1:
        groups = pd.factorize(leads.index.get_level_values("document"))[0] % 5
    values, combined = leads.to_numpy(float), np.zeros(len(leads))
    for group in set(groups) if len(set(groups)) > 1 else ():
        own, others = values[groups == group], values[groups != group]
        scale = np.sqrt((others**2).mean(axis=0)) + 1e-9
        # Each pair is shown both ways round, so there is no intercept, and a tie stays a tie.
        pairs, real_first = np.vstack([others, -others]) / scale, np.repeat([1, 0], len(others))
        fitted = LogisticRegression(fit_intercept=False, max_iter=1000).fit(pairs, real_first)
        combined[groups == group] = fitted.decision_function(own / scale)
    return pd.Series(combined, leads.index)
