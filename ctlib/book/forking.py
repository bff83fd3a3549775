"""Write a working copy of the study."""

import json
import shutil
from importlib.metadata import distribution
from os import PathLike
from pathlib import Path

from ctlib.book.contents import study_files
from ctlib.errors import InputError
from ctlib.folders import study_folder

README = """\
# A study of Centering Theory and coreference

A copy of the `ctlib` study, to change as you like.

To edit the notebooks, in an environment that micromamba, mamba or conda creates in `.venv`:

```sh
make lab
```

To build `_build/html/index.html` with the settings in `params/published.yml`:

```sh
make book
```

`book/manual/forking.md` goes on to a published site.

| Path | Holds |
|---|---|
| `notebooks/` | The chapters. List a new one in `_toc.yml` as `book/NAME` |
| `book/` | Prose pages and the bibliography |
| `params/` | Settings: a top-level key goes to every chapter that declares it |
| `results/` | The published scores and predictions. Your own runs go to `store/` |
| `requirements.txt` | Where `make` gets `ctlib`. Use a git URL before you share this copy |
"""


def fork(folder: str | PathLike[str]) -> Path:
    """Copy the study into `folder`, which must be new or empty."""
    source, target = study_folder(), Path(folder)
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError("already exists and is not an empty folder", target)
    for path in study_files(source):
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / path, target / path)
    (target / "README.md").write_text(README, encoding="utf-8")
    (target / "requirements.txt").write_text(f"{_requirement()}\n", encoding="utf-8")
    return target


def _requirement() -> str:
    """The wheel, folder or commit that this `ctlib` came from, as pip recorded it."""
    origin = json.loads(distribution("ctlib").read_text("direct_url.json") or "{}")
    if not origin:  # A bare name could fetch somebody else's package from an index.
        return "# Put the path or URL of ctlib's wheel or repository here."
    if vcs := origin.get("vcs_info"):
        return f"ctlib @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    return f"ctlib @ {origin['url']}"
