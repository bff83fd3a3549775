"""A resolver's folder: what it holds, where it can be moved, and what a failure leaves."""

import errno
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import torch

from ctlib import InputError
from ctlib.document import shuffle
from ctlib.models import held_out, load_resolver, saving
from ctlib.models.devices import CPU
from ctlib.models.passages import passages
from ctlib.models.tensors import system_errors


def scores(resolver, text):
    return resolver.eval()(next(passages(text, CPU))).scores


@pytest.fixture
def saved(tiny, small, fit, short, tmp_path):
    """The folder of a model whose encoder is in the folder `encoder` beside it."""
    encoder = shutil.copytree(tiny(), tmp_path / "encoder")
    saving.save(fit(small(encoder=str(encoder)), [short]), tmp_path / "model")
    return tmp_path / "model"


@pytest.mark.parametrize(
    "settings", [{}, {"trained_layers": 1}, {"model": "corefqa", "gold_mentions": True}], ids=str
)
def test_a_bundled_model_loads_from_its_folder_alone(settings, tiny, small, fit, short, tmp_path):
    encoder = shutil.copytree(tiny(), tmp_path / "encoder")
    resolver = fit(small(encoder=str(encoder), **settings), [short])
    expected = scores(resolver, short)
    saving.save(resolver, tmp_path / "head")
    saving.bundle(tmp_path / "head", tmp_path / "model")
    shutil.rmtree(encoder)
    moved = (tmp_path / "model").rename(tmp_path / "moved")
    assert expected.numel()
    assert torch.equal(scores(load_resolver(moved, precision="float32"), short), expected)
    assert not any(str(tmp_path.parent) in path.read_text() for path in moved.rglob("*.json"))


def test_two_encoders_of_one_name_stay_apart(small, tiny, fit, short, tmp_path):
    first = shutil.copytree(tiny("bert"), tmp_path / "a" / "final")
    second = shutil.copytree(tiny("roberta"), tmp_path / "b" / "final")
    run = small(model="c2f+vote", encoder=str(first), partner=str(second), partner_layers=[2])
    resolver, passage = fit(run, [short]).eval(), next(passages(short, CPU))
    saving.save(resolver, tmp_path / "head")
    saving.bundle(tmp_path / "head", tmp_path / "model")
    expected = [ranking.scores for ranking in resolver.rankings(passage)]
    shutil.rmtree(first), shutil.rmtree(second)
    loaded = load_resolver(tmp_path / "model", precision="float32")
    assert all(map(torch.equal, [r.scores for r in loaded.rankings(passage)], expected))


def test_a_description_holds_no_path_and_its_model_can_move(saved, short, tmp_path):
    assert str(tmp_path) not in (saved / "model.json").read_text()
    expected = scores(load_resolver(saved, precision="float32"), short)
    moved = shutil.move(saved, tmp_path / "far" / "away")
    assert torch.equal(scores(load_resolver(moved, precision="float32"), short), expected)

    (moved / "paths.json").unlink()  # As on another machine.
    with pytest.raises(InputError, match="put it in pretrained/encoder/encoder"):
        load_resolver(moved)
    shutil.copytree(tmp_path / "encoder", moved / "pretrained/encoder/encoder")
    assert torch.equal(scores(load_resolver(moved, precision="float32"), short), expected)


@pytest.mark.parametrize("bundled", [False, True])
def test_a_folder_of_an_earlier_release_opens(saved, bundled, short, tmp_path):
    expected = scores(load_resolver(saved, precision="float32"), short)
    description = json.loads((saved / "model.json").read_text())
    del description["trained_on"]
    encoder = (tmp_path / "encoder").rename(tmp_path / "tiny")
    description["run"]["encoder"] = str(encoder)
    (saved / "model.json").write_text(json.dumps(description))
    (saved / "paths.json").unlink()
    if bundled:
        shutil.move(encoder, saved / "pretrained" / "tiny")
    assert torch.equal(scores(load_resolver(saved, precision="float32"), short), expected)


def test_a_folder_with_other_files_is_kept(saved, tmp_path):
    (saved / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="not empty"):
        saving.save(load_resolver(saved), saved)
    with pytest.raises(InputError, match="not empty"):
        saving.bundle(saved, tmp_path)
    assert (saved / "notes.txt").read_text() == "mine"


def test_a_full_disk_leaves_the_old_folder_or_none(saved, tmp_path):
    resource = pytest.importorskip("resource")
    resolver = load_resolver(saved, precision="float32")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        with pytest.raises(OSError) as saving_again:
            saving.save(resolver, saved)
        with pytest.raises(OSError) as bundling:
            saving.bundle(saved, tmp_path / "out")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    for caught, folder in ((saving_again, saved), (bundling, tmp_path / "out")):
        assert (caught.value.errno, caught.value.filename) == (errno.EFBIG, str(folder))
    assert {path.name for path in tmp_path.iterdir()} == {"encoder", "model"}
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_another_error_is_not_taken_for_the_systems():
    with pytest.raises(KeyError), system_errors():
        raise KeyError("weight")


def test_a_damaged_model_is_explained(saved, tmp_path):
    with pytest.raises(InputError, match="not a saved resolver"):
        load_resolver(tmp_path)
    description = saved / "model.json"
    description.write_text(description.read_text().replace('"ffnn": 16', '"ffnn": 8'))
    with pytest.raises(InputError, match="do not fit"):
        load_resolver(saved)
    (saved / "weights.safetensors").write_bytes(b"cut")
    with pytest.raises(InputError, match="damaged weights"):
        load_resolver(saved)


def test_a_saved_model_is_not_tested_on_its_training_documents(small, fit, texts, tmp_path):
    saving.save(fit(small(), texts[:2]), tmp_path)
    resolver = load_resolver(tmp_path)
    disguised = [replace(shuffle(text), id="other") for text in texts[:3]]
    with held_out():
        assert len(resolver.predict(texts[2:4])) == 2
        with pytest.raises(InputError, match="trained on 2 of these 3 documents"):
            resolver.predict(iter(disguised))
        with ThreadPoolExecutor(1) as pool, pytest.raises(InputError, match="1 of these 1"):
            pool.submit(resolver.predict, texts[:1]).result()
    assert len(resolver.predict(disguised)) == 3


def test_only_the_share_that_a_run_trained_on_is_refused(small, fit, texts):
    resolver = fit(small(fraction=0.5), texts[:4])
    with held_out(), pytest.raises(InputError, match="trained on 2 of these 4"):
        resolver.predict(texts[:4])
