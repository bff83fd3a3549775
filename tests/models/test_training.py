import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file

from ctlib import InputError
from ctlib.models import Run, load_resolver, saving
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


def test_runs_in_threads_of_one_process_reach_the_weights_that_they_do_alone(
    tiny, small, fit, texts, tmp_path
):
    runs = [small(epochs=2), small(model="s2e", seed=1), small(encoder=tiny(), adapters=2)]
    alone = [fit(run) for run in runs]
    saving.save(alone[2], tmp_path)

    def give_way(step, steps):
        time.sleep(0.001)

    with ThreadPoolExecutor(4) as pool:
        together = pool.map(lambda run: fit(run, on_step=give_way), runs)
        pool.submit(load_resolver, tmp_path, precision="float32").result()
        assert all(map(same_weights, alone, together))


def test_a_paused_run_holds_up_no_other_thread(small, fit, texts, tmp_path):
    paused = train(small(epochs=2), texts, CPU, tmp_path / "state")
    next(paused)
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(fit, small(epochs=2)).result()
    assert same_weights(next(paused)[1], other)
