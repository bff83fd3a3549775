import pytest

from ctlib.models import Run
from ctlib.study import Study

TINY = {"embedding": "one-hot", "hidden": 16, "ffnn": 16, "learning_rate": 0.02, "epochs": 4}


@pytest.fixture(scope="session")
def tiny():
    return lambda **settings: Run.of(TINY | settings)


@pytest.fixture(scope="session")
def trained(tmp_path_factory, tiny):
    """A store that holds one scored run on the sample corpus. Copy it before changing it."""
    from ctlib.centering import Settings

    store = tmp_path_factory.mktemp("trained") / "results"
    Study("sample", store).scores({"tiny": tiny(), "gold": "gold"}, Settings())
    return store


@pytest.fixture
def no_training(monkeypatch):
    monkeypatch.setattr("ctlib.study.study.train_all", lambda *_, **__: pytest.fail("it trained"))
