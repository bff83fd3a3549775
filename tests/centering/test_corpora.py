"""Agreement with a separate implementation, and with GUM's own annotation."""

import csv
import re

import pytest

from ctlib import corpora
from ctlib.centering import METRICS, Settings, centers, score


@pytest.mark.usefixtures("data")
def test_ontogum_matches_a_separate_implementation(shared):
    with (shared / "expected" / "ontogum-test-centering.tsv").open() as file:
        expected = {row["document"]: row for row in csv.DictReader(file, delimiter="\t")}
    documents = corpora.load("ontogum", "test")
    assert {document.id for document in documents} == set(expected)
    for result in score(documents).documents:
        counts = {"utterances": result.utterances, **result.counts}
        assert counts == {name: int(expected[result.id][name]) for name in counts}
    for result in score(documents, settings=Settings(window=5)).documents:
        scores = {name: float(expected[result.id][f"{name}_score_window5"]) for name in METRICS}
        assert result.scores == pytest.approx(scores, abs=1e-6)


def test_gum_agrees_on_whether_there_is_a_cb(data):
    settings = Settings(candidates="include-singleton", nulls="keep")
    ours, theirs = [], []
    for document in corpora.load("gum", "test"):
        text = (data / "gum" / "dep" / f"{document.id}.conllu").read_text(encoding="utf-8")
        labels = re.findall(r"^# transition = (\S+)", text, re.MULTILINE)
        theirs += [label in ("zero", "null") for label in labels[1:]]
        ours += [u.cb is None for u in centers(document, settings=settings)[1:]]
    assert len(ours) == 1434
    assert ours == theirs
