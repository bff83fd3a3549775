"""The chapter "Recency", executed for real on the bundled sample."""

from dataclasses import replace

import pytest

from ctlib.runs.store import read_table


def test_the_sample_decides_nothing_and_the_page_needs_only_what_is_published(
    execute, tmp_path, monkeypatch
):
    monkeypatch.setenv("CTLIB_DATA", str(tmp_path / "data"))
    changes = {"metric": "salience", "candidates": "include-singleton"}
    page = execute("recency", **changes)

    assert page.verdicts == {"9": {"undecided"}, "10": {"undecided"}}
    assert not (tmp_path / "data").exists()
    assert "(Salience, with include-singleton candidates)" in page.finding
    study, primary, windows, papers = map(
        page.variables.get, ("study", "primary", "windows", "trained")
    )
    gold = study.scores({"gold": "gold"}, replace(primary, recency=papers[0])).salience.mean()
    assert windows.controls(papers)["gold"].value == pytest.approx(gold)

    for path in tmp_path.glob("store/runs/*/*.parquet"):
        path.unlink()
    for path in tmp_path.glob("store/scores/*/*.parquet"):
        if read_table(path)[1].get("settings", {}).get("recency"):
            path.unlink()
    assert execute("recency", **changes).text == page.text
