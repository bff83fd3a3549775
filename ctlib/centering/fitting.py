"""Fit the paper's one-layer forget function, for which the paper gives no objective."""

from collections.abc import Iterable

import numpy as np

from ctlib.centering.definition import discourses
from ctlib.centering.ranking import Center, rank
from ctlib.centering.settings import DEFAULTS, Recency, Settings
from ctlib.document import Document
from ctlib.errors import InputError

# The loss is not convex in (decay, bias), so the search starts from several places.
STARTS = ((0.2, 0.0), (0.5, -0.2), (0.8, 0.1))


def fit_recency(
    train_documents: Iterable[Document],
    dev_documents: Iterable[Document],
    settings: Settings = DEFAULTS,
    *,
    semiring: str = "sum-product",
    gate: str = "one",
) -> Recency:
    """Fit forget(x) = max(0, decay * x + bias) to the documents' own entities.

    The task is to predict, for each entity mentioned so far, whether the next utterance mentions
    it, by logistic regression on log(1 + W). Of the fits from several starts, the one with the
    least loss on dev is returned. No resolver and no centering score takes part.

    `settings` decides the weights, candidates and discourses. `gate` is only passed on: fitting
    always uses a gate of 1, since the plain theory's gate would give the answer away.
    """
    from scipy.optimize import minimize

    template = Recency(decay=0).replace(semiring=semiring, gate=gate)
    combine = np.add if semiring == "sum-product" else np.maximum
    train = _histories(train_documents, settings, "train_documents")
    dev = _histories(dev_documents, settings, "dev_documents")
    limits = [(0, 1), (-5, 5), (0, None), (None, None)]
    fits = [
        minimize(_loss, [*start, 1, -3], (train, combine), "L-BFGS-B", bounds=limits).x
        for start in STARTS
    ]
    decay, bias, *_ = min(fits, key=lambda fit: _loss(fit, dev, combine))
    # Rounded, so that the signature does not vary with a machine's last digits.
    return template.replace(decay=round(decay, 2), bias=round(bias, 2) + 0.0)


def _histories(documents: Iterable[Document], settings: Settings, name: str) -> list[np.ndarray]:
    """Item t has each entity's weight, or 0, t utterances after its first mention.

    Entities are sorted by how long their discourse goes on, so each item is no longer than the
    last, and one step of the recursion serves them all.
    """
    tracks: list[np.ndarray] = []
    for document in documents:
        for discourse in discourses(rank(document, None, settings), settings):
            own: dict[Center, np.ndarray] = {}
            for n, utterance in enumerate(discourse):
                for center, weight in zip(utterance.cf, utterance.weights, strict=True):
                    if center not in own:
                        own[center] = np.zeros(len(discourse) - n)
                    own[center][n - len(discourse)] = weight
            tracks += own.values()
    if not any(track[1:].any() for track in tracks):
        raise InputError(f"{name} have no entity that is mentioned in two utterances")
    tracks.sort(key=len, reverse=True)
    ages = np.concatenate([np.arange(len(track)) for track in tracks])
    by_age = np.concatenate(tracks)[np.argsort(ages, kind="stable")]
    return np.split(by_age, np.cumsum(np.bincount(ages))[:-1])


def _loss(parameters: np.ndarray, histories: list[np.ndarray], combine: np.ufunc) -> float:
    """The mean cross-entropy of predicting the next utterance's entities from W."""
    decay, bias, slope, intercept = parameters
    memory, remembered = histories[0], []
    for weights in histories[1:]:
        memory = memory[: len(weights)]
        remembered.append(memory)
        memory = combine(np.maximum(decay * memory + bias, 0) * (memory > 0), weights)
    logits = slope * np.log1p(np.concatenate(remembered)) + intercept
    mentioned = np.concatenate(histories[1:]) > 0
    return float(np.mean(np.logaddexp(0, logits) - logits * mentioned))
