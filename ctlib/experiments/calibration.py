"""How much of the plain score is bias, and a remedy that does not work."""

from collections import defaultdict

import numpy as np
import pandas as pd

from ctlib import centering
from ctlib.centering import Settings
from ctlib.centering.calibration import shuffled_copies
from ctlib.document import Document, Entities, Mention, as_entities, seed_of
from ctlib.runs.predictions import COPIES
from ctlib.stats.cloud import Points
from ctlib.stats.regression import correlation, slope
from ctlib.study import Study


def rise(points: Points) -> dict[str, float]:
    """The score's slope on F1, and its correlation with it."""
    return {"slope": slope(points.f1, points.score), "r": correlation(points.f1, points.score)}


def transplant(document: Document, copy: Document) -> Entities:
    """Entities for a shuffled copy, each in the very sentence numbers that it has in the document.

    So every link spans as many sentences as it did, and joins words that have nothing in common.
    An entity takes a random mention of the sentence that now stands there, or else a random word.
    """
    random, found = np.random.default_rng(seed_of(copy, 0)), defaultdict(list)
    for old, new in zip(document.sentences, copy.sentences, strict=True):
        wanted = [n for n, entity in enumerate(document.entities) for m in entity if m.start in old]
        mentions = sorted({m for entity in copy.entities for m in entity if m.start in new})
        words = [word for i in new if (word := Mention(i, i)) not in mentions]
        places = [some[i] for some in (mentions, words) for i in random.permutation(len(some))]
        for number, place in zip(random.permutation(wanted), places, strict=False):
            found[number].append(place)
    return as_entities(found.values())


def fixed_distances(study: Study, settings: Settings) -> pd.DataFrame:
    """Each test document's plain scores on its shuffled copies, under `transplant`."""

    def compute() -> pd.DataFrame:
        rows = {}
        for document in study.documents("test"):
            copies = shuffled_copies(document, settings, COPIES)
            found = {copy.id: transplant(document, copy) for copy in copies}
            rows[document.id] = centering.score(copies, found, settings).scores
        return pd.DataFrame(rows).T.round(1).rename_axis("document").reset_index()

    return study.table("calibration-distances", {"settings": settings}, compute)
