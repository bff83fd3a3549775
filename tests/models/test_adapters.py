import numpy as np
import pytest
import torch

from ctlib import InputError
from ctlib.models import load_resolver, saving
from ctlib.models.passages import crop, excerpt, passages
from ctlib.models.transformer import Transformer

CPU = torch.device("cpu")
ADAPTED = {"adapters": 2, "encoder_learning_rate": 0.05}


@pytest.mark.parametrize("model", ["c2f+vote", "s2e"])
def test_adapters_learn_and_are_saved_without_the_encoder(model, tiny, small, fit, texts, tmp_path):
    run, passage = small(encoder=tiny(), model=model, **ADAPTED), next(passages(texts[0], CPU))
    resolver = fit(run, texts[:2]).eval()
    tuned = resolver.encoder(passage)
    assert (tuned - Transformer(run).eval()(passage)).abs().max() > 0.05
    assert all(".lora_" in name for name in resolver.learned() if ".model." in name)
    saving.save(resolver, tmp_path)
    for precision, error in (("float32", 1e-4), ("int8", 0.03)):
        loaded = load_resolver(tmp_path, "cpu", precision).encoder(passage)
        torch.testing.assert_close(loaded, tuned, atol=error, rtol=0)


def test_trained_layers_limits_the_adapters_to_the_top(tiny, small):
    encoder = Transformer(small(encoder=tiny(), trained_layers=1, **ADAPTED))
    trained = [name for name, weight in encoder.named_parameters() if weight.requires_grad]
    assert len(trained) == 2 * 6  # Two factors for each of a layer's six matrices.
    assert all(".layer.1." in name for name in trained)


def test_adapters_need_a_transformer(small):
    with pytest.raises(InputError, match="need the contextual embedding"):
        small(adapters=4)


def test_a_crop_is_a_few_whole_sentences_with_their_mentions(texts):
    whole, random = next(passages(texts[0], CPU)), np.random.default_rng(0)
    crops = [crop(whole, random) for _ in range(200)]
    assert {len(c.document.sentence_starts) for c in crops} == set(range(2, 11))
    for one in crops:
        assert one.offset in texts[0].sentence_starts
        assert one.document.words == texts[0].words[one.offset : one.offset + len(one)]
        spans = {(m.start, m.end) for entity in texts[0].entities for m in entity}
        assert {tuple(span) for span in (one.gold_spans + one.offset).tolist()} <= spans


def test_crops_leave_a_short_text_enough_spans_and_stay_out_of_the_cache(
    tiny, small, fit, texts, tmp_path
):
    short = next(passages(excerpt(texts[0], 0, 8), CPU))
    plain, cropped = (
        fit(small(encoder=tiny(), model="s2e", ratio=0.25, crops=n), cache=tmp_path).eval()
        for n in (0, 2)
    )
    assert len([*tmp_path.glob("*/*.safetensors")]) == len(texts)
    assert (len(plain(short).spans), len(cropped(short).spans)) == (2, 10)
