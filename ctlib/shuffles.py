"""The shuffle test for any scorer, on the blocks and the copies of the calibrated score."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ctlib.centering import METRICS, Settings
from ctlib.centering.calibration import by_metric, count_blocks
from ctlib.centering.definition import blocks
from ctlib.document import Document, Entities, reorder
from ctlib.runs.predictions import SHUFFLING
from ctlib.study import Scorer
from ctlib.study.systems import Output

PLACE = ["fold", "genre", "document", "block", "copy"]


def leads(documents: Sequence[Document], output: Output, scorer: Scorer | Settings) -> pd.DataFrame:
    """A row for each block and copy: the real order's numbers, less the copy's."""
    copies, reread = output.copies()
    found = output.entities(output.best) | reread.entities(output.best)
    parts = []
    for i, document in enumerate(documents):
        real = _by_block(document, found[document.id], scorer)
        for number, copy in enumerate(copies[i :: len(documents)], 1):
            lead = (real - _by_block(copy, found[copy.id], scorer)).astype("float32")
            place = {"genre": document.genre, "document": document.id, "copy": number}
            parts.append(lead.assign(block=lead.index, **place))
    return pd.concat(parts, ignore_index=True)


def _by_block(document: Document, entities: Entities, scorer: Scorer | Settings) -> pd.DataFrame:
    if isinstance(scorer, Scorer):
        read = replace(document, entities=entities)
        found = {
            number: scorer(reorder(document, block), reorder(read, block).entities)
            for number, block in enumerate(blocks(len(document.sentences), SHUFFLING.window))
        }
        return pd.DataFrame.from_dict(found, orient="index")
    counts = count_blocks(document, entities, replace(scorer, window=SHUFFLING.window))
    # A block has at most nine transitions, so as digits their counts compare in the theory's order.
    transition = counts[:, 4:] @ [[1000], [100], [10], [1]]
    return pd.DataFrame(by_metric(counts, transition), columns=METRICS)
