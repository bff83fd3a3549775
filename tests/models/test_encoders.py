import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from ctlib import InputError
from ctlib.document import Document
from ctlib.models import encoders
from ctlib.models.encoders import Frozen
from ctlib.models.passages import passages
from ctlib.models.pretrained import configuration, fetch, load_pretrained
from ctlib.models.transformer import Transformer, subwords, windows
from ctlib.models.vectors import copy_vectors


def whole(document):
    return next(passages(document, torch.device("cpu")))


# SpanBERT has BERT's architecture.
@pytest.mark.parametrize(
    "kind, trained", [("bert", 0), ("bert", 2), ("roberta", 1), ("longformer", 1)]
)
def test_only_the_chosen_layers_train(kind, trained, tiny, small, fit, texts):
    run = small(encoder=tiny(kind), trained_layers=trained, encoder_learning_rate=0.01)
    resolver = fit(run, texts[:2])
    before = Transformer(run).state_dict()
    changed = " ".join(
        name
        for name, weight in resolver.encoder.state_dict().items()
        if not torch.equal(weight, before[name])
    )
    parts = [part in changed for part in ("layer.1.", "layer.0.", "embeddings")]
    assert parts == [trained >= 1, trained == 2, trained == 2]
    assert len(resolver.predict(texts[:1])) == 1


def test_each_word_is_read_from_its_own_subwords_across_windows(tiny, small, texts):
    encoder = Transformer(small(encoder=tiny(), layers=[0], window=24, overlap=8)).eval()
    encoder.model.embeddings.position_embeddings.weight.data.zero_()
    spoken = next(text for text in texts if text.speakers)
    alone = [encoder(whole(Document("w", (word,), (0,)))) for word in spoken.words]
    torch.testing.assert_close(encoder(whole(spoken)), torch.cat(alone), atol=1e-4, rtol=0)


@pytest.mark.parametrize("total", [1, 9, 10, 11, 17, 100, 101])
def test_windows_cover_everything_within_the_limit(total):
    length, starts = windows(total, 10, 4)
    assert length <= 10
    assert {start + i for start in starts for i in range(length)} == set(range(total))


def test_speakers_enter_the_text_and_special_tokens_do_not(tiny, small):
    tokenizer = Transformer(small(encoder=tiny())).tokenizer
    document = Document("d", ("[SEP]", "a", "​"), (0, 1, 2), speakers=("a", "a", "e"))
    ids, owners = subwords(tokenizer, document)
    assert owners.unique_consecutive().tolist() == [-1, 0, 1, -1, 2]
    assert tokenizer.sep_token_id not in ids


def test_cached_features_equal_fresh_ones_and_need_no_encoder(
    tiny, small, texts, tmp_path, monkeypatch
):
    run, passage = small(encoder=tiny()), whole(texts[0])
    fresh = Frozen(run)(passage)
    Frozen(run, tmp_path)(passage)
    assert not torch.equal(Frozen(run.replace(layers=(0, 1)), tmp_path)(passage), fresh)
    monkeypatch.setattr(encoders, "_shared_transformer", None)
    assert torch.equal(Frozen(run, tmp_path)(passage), fresh)


@pytest.mark.parametrize("opening, ending", [("", "\n"), ("﻿", "\r\n\r\n")])
def test_a_glove_file(opening, ending, small, tmp_path):
    path = tmp_path / "glove.txt"
    path.write_bytes((opening + ending.join(["cat 1 0 0", ". . . 0 0 1", "dog 0 1 0"])).encode())
    encoder = Frozen(small(embedding="static", encoder=str(path)))
    vectors = encoder(whole(Document("d", ("Cat", "dog", "emu"), (0,))))
    assert vectors[:2].argmax(dim=1).tolist() == [0, 1]
    assert not vectors[2].any()


def test_a_cut_glove_line_is_named(small, texts, tmp_path):
    path = tmp_path / "glove.txt"
    path.write_text("cat 1 0 0\ndog 0 1\n")
    with pytest.raises(InputError, match=r"glove.txt:2: expected a word and 3 numbers"):
        Frozen(small(embedding="static", encoder=str(path)))(whole(texts[0]))


def test_spacy_vectors_put_like_words_together(small, tmp_path):
    pipeline = pytest.importorskip("spacy").blank("en")
    for word, vector in {"man": [3, 1, 0], "woman": [3, 0, 1], "seven": [0, 2, 2]}.items():
        pipeline.vocab.set_vector(word, np.array(vector, np.float32))
    pipeline.to_disk(tmp_path / "pipeline")
    copy_vectors(str(tmp_path / "pipeline"), tmp_path / "copy")
    encoder = Frozen(small(embedding="static", encoder=str(tmp_path / "copy")))
    man, woman, seven = encoder(whole(Document("d", ("Man", "woman", "seven"), (0,))))
    assert man @ woman > man @ seven


@pytest.mark.parametrize(
    "settings, cause", [({"layers": [3]}, "has 2"), ({"window": 512}, "at most 140 subwords")]
)
def test_settings_that_the_encoder_cannot_meet(settings, cause, tiny, small):
    with pytest.raises(InputError, match=cause):
        Transformer(small(encoder=tiny(), **settings))


def test_new_weights_under_an_old_name_get_new_features(tiny, small, texts, tmp_path):
    folder, vectors = shutil.copytree(tiny(), tmp_path / "encoder"), tmp_path / "glove.txt"
    runs = [small(encoder=str(folder)), small(embedding="static", encoder=str(vectors))]
    passage = whole(Document("d", ("the", "cat"), (0,)))
    vectors.write_text("the 1 0 0\ncat 0 1 0\n")
    before = [Frozen(run, tmp_path / "cache")(passage) for run in runs]
    vectors.write_text("the 0 0 1\ncat 0 1 0\n")
    torch.manual_seed(1)
    transformers.AutoModel.from_config(configuration(str(folder))).save_pretrained(folder)
    after = [Frozen(run, tmp_path / "cache")(passage) for run in runs]
    assert not any(map(torch.equal, before, after))


@pytest.mark.parametrize("words, read", [(["Bill", "bill"], "Bill"), (["bill"], "bill")])
def test_the_vocabulary_says_whether_an_encoder_is_cased(words, read, tiny, tmp_path):
    for name in ("config.json", "model.safetensors"):
        shutil.copy(Path(tiny(), name), tmp_path)
    (tmp_path / "vocab.txt").write_text("\n".join(["[PAD]", "[UNK]", "[CLS]", "[SEP]", *words]))
    assert load_pretrained(str(tmp_path), 64)[0].tokenize("Bill") == [read]


def damaged(encoder, tmp_path, part, change=None):
    """A copy of an encoder in which the weights of this part are changed, or else left out."""
    folder = shutil.copytree(encoder, tmp_path / "damaged")
    weights = load_file(Path(encoder, "model.safetensors"))
    for name in [name for name in weights if part in name]:
        weight = weights.pop(name)
        if change:
            weights[name] = change(weight)
    save_file(weights, folder / "model.safetensors")
    return str(folder)


@pytest.mark.parametrize("change", [None, lambda weight: weight[:8]], ids=["absent", "misshapen"])
@pytest.mark.parametrize("setting", ["encoder", "partner", "reader"])
def test_a_checkpoint_that_lacks_weights_is_refused(setting, change, tiny, small, fit, tmp_path):
    model = {"encoder": "c2f", "partner": "c2f+vote", "reader": "corefqa"}[setting]
    broken = damaged(tiny(), tmp_path, "layer.1.output.dense", change)
    run = small(model=model, partner_layers=[2], **{setting: broken})
    for use in (fit, fetch):
        with pytest.raises(InputError, match=r"lacks 2 of the weights.*layer\.1\.output\.dense"):
            use(run)


def test_a_checkpoint_needs_no_pooler_and_a_reader_no_head(tiny, small, texts, tmp_path):
    bare, passage = damaged(tiny(), tmp_path, "pooler"), whole(texts[0])
    assert torch.equal(*(Frozen(small(encoder=name))(passage) for name in (bare, tiny())))
    assert load_pretrained(bare, 64, answers=True)[1].qa_outputs.out_features == 2
