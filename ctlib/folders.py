"""Where things are kept on disk."""

import os
from pathlib import Path


def data_folder() -> Path:
    """Corpora and cached features: `CTLIB_DATA`, or the user's cache folder."""
    import pooch

    return Path(os.environ.get("CTLIB_DATA") or pooch.os_cache("ctlib")).expanduser()


def study_folder() -> Path:
    """The published study: a wheel carries a copy, and a checkout is the study itself."""
    package = Path(__file__).parent
    return package / "_study" if (package / "_study").is_dir() else package.parent


def feature_folder() -> Path:
    """Where a frozen encoder's word vectors are kept."""
    return data_folder() / "features"


def study_root() -> Path:
    """The working folder, or the study just above it, since Jupyter runs in `notebooks/`."""
    here = Path.cwd()
    if (here.parent / "_toc.yml").is_file():
        return here.parent
    return here


def published_folder() -> Path:
    """The results of the study that is open: a fork's own, or those that came with ctlib."""
    own = study_root() / "results"
    if (own / "runs").is_dir():
        return own
    return study_folder() / "results"
