"""ELLIPSE (Crossley et al., 2023): essays by learners of English, with trained raters' marks."""

from typing import TYPE_CHECKING
from zipfile import ZipFile

from ctlib.corpora.download import fetch

if TYPE_CHECKING:
    import pandas as pd

PASSWORD = b"ellipse_test"  # Its makers give it in their README.
MARKS = ("Overall", "Cohesion", "Syntax", "Vocabulary", "Phraseology", "Grammar", "Conventions")
# The file's other columns describe the writers, and are never read.
COLUMNS = {"text_id_kaggle": "id", "full_text": "text", "prompt": "prompt"}
COLUMNS |= {mark: mark.lower() for mark in MARKS}


def load_ellipse() -> "pd.DataFrame":
    """A row for each essay, by its id: `text`, `prompt`, and marks from 1 to 5 like `cohesion`."""
    import pandas as pd

    (path,) = fetch("ellipse", "test")
    with ZipFile(path) as archive, archive.open(f"{path.stem}.csv", pwd=PASSWORD) as file:
        essays = pd.read_csv(file, usecols=list(COLUMNS), dtype={"text_id_kaggle": str})
    return essays.rename(columns=COLUMNS).set_index("id").sort_index()
