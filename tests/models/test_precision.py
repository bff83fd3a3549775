import json
import os
from dataclasses import replace

import pytest
import torch
from threadpoolctl import ThreadpoolController

from ctlib import InputError
from ctlib.models import int8, load_resolver, saving
from ctlib.models.encoders import Frozen
from ctlib.models.passages import excerpt, passages
from ctlib.models.precision import choose_precision
from ctlib.models.transformer import Transformer

CPU = torch.device("cpu")


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CTLIB_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


def pretend(monkeypatch, *features):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: dict.fromkeys(features, True))


def encoder_in(precision, run):
    encoder = Transformer(run).eval()
    torch.manual_seed(0)
    for weight in encoder.model.encoder.parameters():  # Fresh layers would change too little.
        weight.data += 0.2 * torch.randn_like(weight)
    encoder.use(precision, CPU)
    return encoder


@pytest.mark.parametrize("kind", ["bert", "roberta"])
@pytest.mark.parametrize("precision", ["int8", "bfloat16"])
def test_a_lower_precision_gives_nearly_the_same_vectors(kind, precision, tiny, small, texts):
    run, passage = small(encoder=tiny(kind), layers=[0, 1, 2]), next(passages(texts[0], CPU))
    exact, rounded = (encoder_in(name, run)(passage) for name in ("float32", precision))
    assert (exact[:, :16] - exact[:, 32:]).norm() / exact.norm() > 0.3
    assert 0 < (exact - rounded).norm() / exact.norm() < 0.03


def test_idle_threads_of_torch_soon_leave_the_cores_to_the_int8_encoder(tiny, small):
    runtimes = ThreadpoolController().select(prefix="libomp").lib_controllers
    if not runtimes:
        pytest.skip("this torch does not use LLVM's OpenMP")
    openmp = runtimes[0].dynlib
    openmp.kmp_set_blocktime(200)
    encoder_in("int8", small(encoder=tiny()))
    assert openmp.kmp_get_blocktime() == 2


@pytest.mark.parametrize("tuning", [{}, {"trained_layers": 1}], ids=str)
def test_short_texts_share_a_batch_and_do_not_affect_each_other(
    tuning, tiny, small, fit, short, tmp_path, monkeypatch
):
    saving.save(fit(small(encoder=tiny(), link_bias=50, **tuning), [short]), tmp_path / "model")
    resolver = load_resolver(tmp_path / "model", "cpu", "int8")
    start = excerpt(short, 0, 12)
    documents = [start, excerpt(short, 0, 20), replace(start, words=start.words[::-1])]
    read, batches, vectors = Transformer._layers, [], []
    resolver.encoder.register_forward_hook(lambda _, given, words: vectors.append(words))
    apart = [resolver.predict([document])[0] for document in documents]
    monkeypatch.setattr(Transformer, "_layers", lambda *a: batches.append(len(a[1])) or read(*a))
    assert resolver.predict(documents) == apart
    assert all(map(torch.equal, vectors[:3], vectors[3:]))
    assert batches == [2, 1]


def test_a_converted_encoder_is_cached_and_rebuilt_if_damaged(
    tiny, small, texts, cache, monkeypatch
):
    run, passage = small(encoder=tiny()), next(passages(texts[0], CPU))
    expected = encoder_in("int8", run)(passage)
    [path] = cache.glob("encoders/*.onnx")
    whole = path.read_bytes()
    for damaged in (whole[:100], whole[:-900] + bytes(16) + whole[-884:]):
        path.write_bytes(damaged)
        assert torch.equal(encoder_in("int8", run)(passage), expected)
        assert path.read_bytes() == whole
    monkeypatch.setattr(int8, "_convert", None)
    assert torch.equal(encoder_in("int8", run)(passage), expected)


def test_onnx_runtime_is_told_to_send_no_telemetry():
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_auto_takes_the_fastest_that_the_run_can_use(tiny, small, monkeypatch):
    frozen, adapted = small(encoder=tiny()), small(encoder=tiny(), adapters=2)
    others = [small(encoder=tiny("longformer")), small(encoder=tiny(), model="corefqa")]
    for features, floating in ((["avx512_bf16"], "bfloat16"), (["avx2"], "float32")):
        pretend(monkeypatch, *features)
        assert choose_precision("auto", frozen, CPU, training=True) == "int8"
        assert choose_precision("auto", adapted, CPU) == "int8"
        assert choose_precision("auto", adapted, CPU, training=True) == floating
        assert [choose_precision("auto", run, CPU) for run in others] == [floating] * 2
        assert choose_precision("auto", small(), CPU) == "float32"


@pytest.mark.parametrize(
    "precision, kind, device, cause",
    [
        ("fp16", "bert", "cpu", "must be one of auto, float32"),
        ("bfloat16", "bert", "cpu", "no instructions"),
        ("int8", "bert", "cuda", "CPU only"),
        ("int8", "longformer", "cpu", "layers of BERT"),
    ],
)
def test_a_precision_that_cannot_be_had(precision, kind, device, cause, tiny, small, monkeypatch):
    pretend(monkeypatch, "avx2")
    with pytest.raises(InputError, match=cause):
        choose_precision(precision, small(encoder=tiny(kind)), torch.device(device))


def test_a_model_of_format_1_keeps_its_precision(tiny, small, fit, tmp_path, monkeypatch):
    saving.save(fit(small(encoder=tiny())), tmp_path)
    pretend(monkeypatch, "avx512_bf16", "avx512_vnni")
    assert load_resolver(tmp_path, "cpu").encoder.precision == "int8"
    path = tmp_path / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 1}))
    assert load_resolver(tmp_path, "cpu").encoder.precision == "float32"
    assert load_resolver(tmp_path, "cpu", "auto").encoder.precision == "int8"
    pretend(monkeypatch, "amx_bf16")
    assert load_resolver(tmp_path, "cpu").encoder.precision == "bfloat16"


def test_features_of_each_precision_are_cached_apart(tiny, small, fit, short, tmp_path):
    for precision in ("int8", "float32"):
        fit(small(encoder=tiny()), [short], cache=tmp_path, precision=precision)
        assert len([*tmp_path.glob(f"*-{precision}-*/*.safetensors")]) == 1


def test_damaged_features_are_computed_again(tiny, small, texts, tmp_path):
    run, passage = small(encoder=tiny()), next(passages(texts[0], CPU))
    expected = Frozen(run, tmp_path)(passage)
    [path] = tmp_path.glob("*/*.safetensors")
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.warns(UserWarning, match=path.name):
        assert torch.equal(Frozen(run, tmp_path)(passage), expected)
