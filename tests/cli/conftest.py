import shlex
from pathlib import Path
from types import SimpleNamespace

import pytest

from ctlib.cli import main
from ctlib.document import as_entities


@pytest.fixture
def run(capsys, monkeypatch, tmp_path, tmp_path_factory):
    """Run a command line in a folder of its own, after writing any files that it needs."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CTLIB_DATA", str(tmp_path_factory.mktemp("data")))

    def run(line, files=None):
        for name, text in (files or {}).items():
            Path(name).parent.mkdir(exist_ok=True, parents=True)
            Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        status = main(shlex.split(line))
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


def link_names(document):
    """The capitalised words that recur."""
    places = {}
    for place, word in enumerate(document.words):
        if word.istitle():
            places.setdefault(word, []).append((place, place))
    return as_entities(spans for spans in places.values() if len(spans) > 1)


@pytest.fixture
def model(monkeypatch):
    """A stand-in for any saved model. It notes how it was loaded, and what it read."""
    loaded, read = [], []

    def predict(documents):
        documents = list(documents)
        read.extend(documents)
        return list(map(link_names, documents))

    def load(folder, device="auto", precision=None):
        loaded.append((folder, device, precision))
        return SimpleNamespace(predict=predict)

    monkeypatch.setattr("ctlib.models.load_resolver", load)
    return SimpleNamespace(loaded=loaded, read=read, predict=predict)


@pytest.fixture(scope="session")
def tiny():
    """The flags of a run that trains in seconds."""
    return "--corpus sample --embedding one-hot --hidden 16 --ffnn 16 --learning-rate 0.02"


@pytest.fixture(scope="session")
def trained(tmp_path_factory, tiny):
    """A folder with a `store` that holds one run, and its `model`. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("trained")
    places = ["--store", str(folder / "store"), "--out", str(folder / "model")]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CTLIB_DATA", str(folder / "data"))
        assert main(["train", *tiny.split(), "--epochs", "5", *places]) == 0
    return folder
