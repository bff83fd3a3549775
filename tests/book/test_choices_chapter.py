"""The chapter "How much do the choices matter?", executed for real on the bundled sample."""

import shutil


def test_the_sample_shows_nothing_clearly_and_the_page_needs_only_its_tables(execute, tmp_path):
    changes = {"fractions": [1.0], "seeds": [0], "weight": "semantic", "metric": "salience"}
    page = execute("choices", **changes)
    assert "clearly above 0 in 0 of the 192" in page.finding
    assert "Use Salience on windows of 5, with semantic weight" in page.text
    assert "That is the primary specification" in page.text
    assert "Gold's Salience against length" in page.text
    assert "KP" not in page.finding

    store = tmp_path / "store"
    for folder in [store / "scores", *store.glob("runs/*/model")]:
        shutil.rmtree(folder)
    for path in store.glob("runs/*/predictions.parquet"):
        path.unlink()
    assert execute("choices", **changes).text == page.text
