"""The reference scorer's own cases, against the scores that it gives them."""

import csv

import pytest

from ctlib.corpora import read
from ctlib.evaluation import count, f1_scores


def test_every_case_matches_the_reference_scorer(data, shared):
    cases = data / "reference-scorer" / "test" / "DataFiles"
    with (shared / "expected" / "reference-scorer.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert len(rows) == 144
    for row in rows:
        (key,), (response,) = read(cases / row["key"]), read(cases / row["response"])
        scores = f1_scores(count(key.entities, response.entities))[row["metric"]]
        assert scores == pytest.approx({name: float(row[name]) for name in scores}, abs=1e-6), row
