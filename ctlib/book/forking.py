"""Write a working copy of the study."""

import json
import shutil
from importlib.metadata import distribution
from os import PathLike
from pathlib import Path

from ctlib.book.contents import study_files
from ctlib.errors import InputError
from ctlib.files import scratch
from ctlib.folders import study_folder


def fork(folder: str | PathLike[str]) -> Path:
    """Copy the study into `folder`, which must be new or empty."""
    source, target = study_folder(), Path(folder)
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError("already exists and is not an empty folder", target)
    with scratch(target) as draft:  # A full disk leaves no half of a study.
        for path in study_files(source):
            (draft / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / path, draft / path)
        shutil.copyfile(Path(__file__).with_name("fork_readme.md"), draft / "README.md")
        (draft / "requirements.txt").write_text(f"{_requirement()}\n", encoding="utf-8")
        for part in list(draft.iterdir()):
            part.rename(target / part.name)
    return target


def _requirement() -> str:
    """The wheel, folder or commit that this `ctlib` came from, as pip recorded it."""
    origin = json.loads(distribution("ctlib").read_text("direct_url.json") or "{}")
    if not origin:  # A bare name could fetch somebody else's package from an index.
        return "# Put the path or URL of ctlib's wheel or repository here."
    if vcs := origin.get("vcs_info"):
        return f"ctlib @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    return f"ctlib @ {origin['url']}"
