"""F1 at the paper's lengths, against blocks that are scored one by one."""

import numpy as np
import pytest

from ctlib.centering import Settings, shuffled_copies
from ctlib.centering.definition import blocks
from ctlib.document import reorder
from ctlib.evaluation import conll_f1, count
from ctlib.models import string_match
from ctlib.study import Accuracy, Study
from ctlib.study.measures import PAPER_LENGTHS
from ctlib.study.store import Store
from ctlib.study.verifying import verify

SYSTEMS = {"words": "string-match"}


def by_hand(documents, window):
    counts = []
    for document in documents:
        for block in blocks(len(document.sentences), window):
            part = reorder(document, block)
            key = tuple(entity for entity in part.entities if len(entity) > 1)
            counts.append(count(key, string_match([part])[0]))
    return 100 * conll_f1(sum(counts))


def test_each_block_is_a_document_and_windows_are_weighted_as_for_the_score(tmp_path):
    study = Study("sample", tmp_path)
    each = {window: by_hand(study.documents(), window) for window in PAPER_LENGTHS}
    assert each[3] != each[None]
    in_threes = study.scores(SYSTEMS, Settings(window=3), scorers=[Accuracy()])
    assert in_threes.conll_f1.mean() == pytest.approx(each[3], abs=0.05)

    expected = np.average(list(each.values()), weights=list(PAPER_LENGTHS.values()))
    assert study.cloud({"again": "string-match"}, Settings()).table.f1[0] == pytest.approx(
        expected, abs=0.05
    )
    whole = Study("sample", tmp_path, lengths="whole").cloud({"again": "string-match"}, Settings())
    assert whole.table.f1[0] == pytest.approx(each[None], abs=0.05)

    checked = dict(verify(Store(tmp_path), ["sample"]))
    assert sum("accuracy" in name for name in checked) == 5
    assert set(checked.values()) == {None}


def test_a_study_gives_what_a_system_found_in_the_copies(tmp_path):
    study = Study("sample", tmp_path)
    real = study.documents()
    texts = [*real, *(copy for d in real for copy in shuffled_copies(d, Settings(window=10)))]
    expected = {text.id: found for text, found in zip(texts, string_match(texts), strict=True)}
    assert study.predictions("string-match", copies=True) == expected
