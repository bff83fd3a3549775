"""Fixtures for tests that need files from outside the repository. They skip without them."""

import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data() -> Path:
    """The folder that holds the open corpora."""
    folder = os.environ.get("CTLIB_DATA")
    if not folder or not (Path(folder).expanduser() / "gum" / "splits.md").is_file():
        pytest.skip("the corpora are not unpacked in $CTLIB_DATA")
    return Path(folder).expanduser()


@pytest.fixture(scope="session")
def shared() -> Path:
    """The folder beside the checkout that holds other implementations' results."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "expected").is_dir():
        pytest.skip("there are no reference results beside the checkout")
    return folder
