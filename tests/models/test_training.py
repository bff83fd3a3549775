import shutil
from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file

from ctlib import InputError
from ctlib.models import Run, load_resolver, saving
from ctlib.models.passages import passages
from ctlib.models.training import train, training_share

CPU = torch.device("cpu")


def same_weights(one, other):
    return all(torch.equal(weight, other.learned()[name]) for name, weight in one.learned().items())


def test_the_seed_alone_decides_the_weights(small, fit):
    first = fit(small())
    torch.manual_seed(99)
    state = torch.get_rng_state()
    assert same_weights(first, fit(small()))
    assert torch.equal(state, torch.get_rng_state())
    assert not same_weights(first, fit(small(seed=1)))


@pytest.mark.parametrize(
    "settings", [{"average": 0.9, "lstm": 8}, {"model": "corefqa", "pretraining": 1}], ids=str
)
def test_an_interrupted_run_resumes_to_the_same_weights(settings, small, fit, texts, tmp_path):
    run = small(epochs=3, **settings)

    def interrupt(step, steps):
        if step == steps - len(texts) - 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(train(run, texts, CPU, tmp_path / "state", on_step=interrupt))
    resumed = list(train(run, texts, CPU, tmp_path / "state"))
    assert [epoch for epoch, _ in resumed] == [2, 3]
    assert same_weights(resumed[-1][1], fit(run))


def test_a_nan_loss_stops_and_keeps_the_last_good_state(small, texts, tmp_path):
    epochs = train(small(epochs=3), texts, CPU, tmp_path / "state")
    _, resolver = next(epochs)
    loss = resolver.loss
    resolver.loss = lambda passage: loss(passage) * torch.nan
    with pytest.raises(InputError, match="not a number in epoch 2"):
        next(epochs)
    state = load_file(tmp_path / "state")
    assert state["done"] == 1
    assert all(tensor.isfinite().all() for tensor in state.values())


def test_larger_shares_contain_smaller_ones(texts):
    few, more = (training_share(Run(fraction=share), texts) for share in (0.01, 0.5))
    assert (len(few), len(more)) == (1, 3)
    assert few[0] in more


def test_unannotated_documents_are_refused(small, fit, texts):
    with pytest.raises(InputError, match="no coreference annotation"):
        fit(small(), [replace(text, entities=()) for text in texts])


@pytest.mark.parametrize(
    "settings", [{}, {"trained_layers": 1}, {"model": "corefqa", "gold_mentions": True}], ids=str
)
def test_a_bundled_model_loads_from_its_folder_alone(settings, tiny, small, fit, texts, tmp_path):
    encoder = shutil.copytree(tiny(), tmp_path / "encoder")
    resolver, passage = fit(small(encoder=str(encoder), **settings)), next(passages(texts[0], CPU))
    expected = resolver.eval()(passage).scores
    saving.save(resolver, tmp_path / "head")
    saving.bundle(tmp_path / "head", tmp_path / "model")
    shutil.rmtree(encoder)
    loaded = load_resolver((tmp_path / "model").rename(tmp_path / "moved"), precision="float32")
    assert expected.numel()
    assert torch.equal(loaded(passage).scores, expected)


def test_a_damaged_model_is_explained(small, fit, tmp_path):
    with pytest.raises(InputError, match="not a saved resolver"):
        load_resolver(tmp_path)
    saving.save(fit(small()), tmp_path)
    description = tmp_path / "model.json"
    description.write_text(description.read_text().replace('"ffnn": 16', '"ffnn": 8'))
    with pytest.raises(InputError, match="do not fit"):
        load_resolver(tmp_path)
    (tmp_path / "weights.safetensors").write_bytes(b"cut")
    with pytest.raises(InputError, match="damaged weights"):
        load_resolver(tmp_path)


@pytest.mark.parametrize(
    "settings, cause",
    [
        ({"epoch": 3}, "did you mean 'epochs'"),
        ({"learning_rate": "1e-5"}, "learning_rate must be a number.*write 1.0e-5"),
        ({"seed": True}, "seed must be a whole number"),
        ({"fraction": 0}, "fraction must be above 0"),
        ({"learning_rate": float("nan")}, "learning_rate must be above 0"),
        ({"layers": []}, "layers must be a list"),
        ({"model": "e2e"}, "model must be one of"),
        ({"model": "s2e+se_ct", "heads": 7}, "heads must divide"),
    ],
)
def test_a_bad_setting_is_named(settings, cause):
    with pytest.raises(InputError, match=cause):
        Run.of(settings)
