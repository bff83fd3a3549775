import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from ctlib import corpora
from ctlib.models import Run
from ctlib.models.passages import excerpt
from ctlib.models.training import train

TINY = {"hidden": 16, "ffnn": 16, "heads": 2, "ratio": 0.4, "epochs": 1}
SHAPE = {
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 16,
    "max_position_embeddings": 140,
    "pad_token_id": 0,
}


@pytest.fixture(scope="session")
def texts():
    return corpora.load("sample", "train")


@pytest.fixture(scope="session")
def short(texts):
    """Four sentences, for tests that need little more than a step."""
    return excerpt(texts[0], 0, texts[0].sentence_starts[4])


@pytest.fixture(autouse=True)
def own_data_folder(request, tmp_path_factory, monkeypatch):
    """Keep converted encoders out of the user's cache, unless a test needs the corpora there."""
    if "data" not in request.fixturenames:
        monkeypatch.setenv("CTLIB_DATA", str(tmp_path_factory.mktemp("data")))


@pytest.fixture(scope="session")
def tiny(tmp_path_factory, texts):
    """The folder of a random, two-layer transformer of some architecture."""
    core = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    core.pre_tokenizer = pre_tokenizers.Whitespace()
    names = {f"{kind}_token": f"[{kind.upper()}]" for kind in ("pad", "unk", "cls", "sep")}
    trainer = trainers.WordPieceTrainer(vocab_size=300, special_tokens=list(names.values()))
    core.train_from_iterator([word for text in texts for word in text.words] + ["[ ] :"], trainer)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=core, **names)
    root = tmp_path_factory.mktemp("encoders")

    def make(kind="bert", head=transformers.AutoModel):
        folder = root / f"{kind}-{head.__name__}"
        if not folder.exists():
            torch.manual_seed(0)
            extra = {"attention_window": 8} if kind == "longformer" else {}
            config = transformers.AutoConfig.for_model(kind, vocab_size=300, **SHAPE, **extra)
            head.from_config(config).save_pretrained(folder)
            tokenizer.save_pretrained(folder)
        return str(folder)

    return make


@pytest.fixture(scope="session")
def small(tiny):
    """A run that trains in a moment, on one-hot words unless it is given an encoder."""

    def make(**settings):
        words = {"embedding": "one-hot"}
        if "encoder" in settings:
            words = {"layers": [1, 2]}
        if settings.get("model") == "corefqa":
            reader = tiny("bert", transformers.AutoModelForQuestionAnswering)
            words |= {"reader": reader, "reach": 12, "questions": 6}
        return Run.of(TINY | {"window": 64, "overlap": 16} | words | settings)

    return make


@pytest.fixture
def fit(tmp_path_factory, texts):
    """Train a run, and return its last epoch's resolver."""

    def go(run, documents=texts, **options):
        state = tmp_path_factory.mktemp("state") / "state"
        *_, (_, resolver) = train(run, documents, torch.device("cpu"), state, **options)
        return resolver

    return go
