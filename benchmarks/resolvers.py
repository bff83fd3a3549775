"""The resolvers' speed, accuracy and memory, each beside its baseline.

    python benchmarks/resolvers.py inference accuracy training memory
    python benchmarks/resolvers.py tuning

`inference` compares with fastcoref if it is installed. Together they take about fifteen minutes.
"""

import argparse
import logging
import resource
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import torch
import transformers

from ctlib import InputError, corpora
from ctlib.document import Document
from ctlib.evaluation import evaluate
from ctlib.files import read_json
from ctlib.models import Resolver, Run, load_resolver, saving
from ctlib.models.base import new_resolver
from ctlib.models.cost import measure
from ctlib.models.devices import CPU, describe_device
from ctlib.models.encoders import Frozen
from ctlib.models.passages import excerpt, passages
from ctlib.models.precision import choose_precision
from ctlib.models.pretrained import load_pretrained
from ctlib.models.training import train
from ctlib.models.transformer import subwords

SHIPPED = Path(saving.__file__).parent / "shipped"
ENCODER = Run().encoder


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best_times(contestants: dict[str, Callable[[], object]]) -> dict[str, float]:
    """The best of three rounds. They take turns, so that a slow spell hits all alike."""
    rounds = [{name: seconds(work) for name, work in contestants.items()} for _ in range(3)]
    return {name: min(times[name] for times in rounds) for name in contestants}


def untrained(run: Run, document: Document, precision: str = "float32") -> Resolver:
    return new_resolver(run, [next(passages(document, CPU, size=16))], precision=precision)


def shipped() -> dict[str, Resolver]:
    """The shipped model in each precision that this machine has."""
    resolvers = {}
    for precision in ("int8", "bfloat16", "float32"):
        try:
            resolvers[precision] = load_resolver(device="cpu", precision=precision)
        except InputError as error:
            print(error)
    return resolvers


def excerpts(documents: Sequence[Document], sentences: int) -> list[Document]:
    """Each document cut into pieces, with no genre and with the entities that recur in a piece."""
    pieces = []
    for document in documents:
        bounds = (*document.sentence_starts, len(document.words))[::sentences]
        for low, high in pairwise(bounds):
            piece = excerpt(document, low, high)
            entities = tuple(entity for entity in piece.entities if len(entity) > 1)
            pieces.append(replace(piece, id=f"{document.id} {low}", entities=entities, genre=""))
    return pieces


def inference() -> None:
    """From words to entities, against one float32 pass of the encoder and against fastcoref."""
    documents = corpora.load("ontogum", "dev")[::6]
    tokenizer, encoder = load_pretrained(ENCODER, 512)

    @torch.inference_mode()
    def bare() -> None:
        for document in documents:
            for window in subwords(tokenizer, document)[0].split(512):
                encoder(input_ids=window[None])

    resolvers = {f"shipped, {name}": resolver for name, resolver in shipped().items()}
    resolvers["s2e, int8"] = untrained(Run(model="s2e"), documents[0], "int8")
    contestants: dict[str, Callable[[], object]] = {"bare encoder": bare}
    contestants |= {name: partial(r.predict, documents) for name, r in resolvers.items()}
    whole = [passage for document in documents for passage in passages(document, CPU)]
    read = torch.inference_mode()(resolvers["shipped, int8"].encoder)
    contestants["its encoder alone, int8"] = lambda: [*map(read, whole)]
    if find_spec("fastcoref"):
        peer, words = fastcoref(), [list(document.words) for document in documents]
        contestants["fastcoref"] = lambda: peer.predict(words, is_split_into_words=True)
    times = best_times(contestants)
    print(f"{sum(len(document.words) for document in documents):,} words")
    for name, taken in times.items():
        line = (
            f"{name:24} {taken:5.2f} s, {times['bare encoder'] / taken:.2f} times as fast as bare"
        )
        if "fastcoref" in times:
            line += f", {times['fastcoref'] / taken:.2f} times as fast as fastcoref"
        print(line)


def accuracy() -> None:
    """The shipped model's CoNLL F1 on dev, in each precision, and on excerpts in the fastest."""

    def f1(resolver: Resolver, texts: Sequence[Document]) -> str:
        found = dict(zip((text.id for text in texts), resolver.predict(texts), strict=True))
        return f"{100 * evaluate(texts, found).conll:.2f} on {len(texts)} texts"

    documents = corpora.load("ontogum", "dev")
    for precision, resolver in shipped().items():
        print(f"{precision}: {f1(resolver, documents)}")
    resolver = load_resolver(device="cpu")
    for sentences in (2, 5, 10):
        print(f"{sentences} sentences: {f1(resolver, excerpts(documents, sentences))}")


def fastcoref() -> object:
    """Its resolver with our encoder's architecture, and the head sizes of its own model."""
    from fastcoref import FCoref
    from fastcoref.coref_models.modeling_fcoref import FCorefModel

    logging.disable(logging.WARNING)
    config = transformers.AutoConfig.from_pretrained(ENCODER)
    config.coref_head = {"max_span_length": 30, "top_lambda": 0.25, "ffnn_size": 1024}
    config.coref_head |= {"dropout_prob": 0.3, "max_segment_len": 512}
    FCorefModel.all_tied_weights_keys = {}  # It predates transformers 5, which looks for this.
    with tempfile.TemporaryDirectory() as folder:
        FCorefModel(config).save_pretrained(folder)
        transformers.AutoTokenizer.from_pretrained(ENCODER).save_pretrained(folder)
        return FCoref(folder, device="cpu", nlp=None, enable_progress_bar=False)


def training() -> None:
    """An epoch of C2F on cached features, against encoding the same documents in float32."""
    documents = corpora.load("ontogum", "train")[::12]
    examples = [passage for document in documents for passage in passages(document, CPU)]
    runs = {
        "the defaults": Run(),
        "the sweep's sizes": Run(hidden=64, ffnn=64, ratio=0.2, antecedents=12),
    }
    with tempfile.TemporaryDirectory() as folder:
        cache = Path(folder)
        untrained(Run(), documents[0])  # Loads the encoder.
        encoding = seconds(lambda: [*map(Frozen(Run(), cache), examples)])
        print(f"encoding {len(documents)} documents: {encoding:.1f} s")
        for name, run in runs.items():
            epochs = train(run.replace(epochs=4), documents, CPU, cache / name, cache)
            taken = min(seconds(epochs.__next__) for _ in range(4))
            print(f"an epoch with {name}: {taken:.2f} s, {taken / encoding:.3f} of that")
            epochs.close()


def joined(words: int) -> Document:
    """One document of this many words, made of OntoGUM's."""
    text: list[str] = []
    starts = []
    for document in corpora.load("ontogum", "train"):
        starts += [len(text) + start for start in document.sentence_starts]
        text += document.words
    return Document("joined", tuple(text[:words]), tuple(s for s in starts if s < words))


def memory() -> None:
    """Peak memory of the shipped C2F on a very long document, and of Incremental as one grows."""
    threads = torch.get_num_threads()
    cost = measure(None, [joined(100_000)], threads)
    print(f"C2F, 100,000 words: {cost.peak_megabytes:.0f} MB, {cost.words_per_second:.0f} words/s")
    # Every span of an untrained head looks unlikely, so this one trains, briefly.
    run = Run(model="incremental", embedding="one-hot", lstm=64, fraction=0.2, pretraining=2)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name, "model")
        documents = corpora.load("ontogum", "train")
        [(_, resolver)] = train(run.replace(epochs=1), documents, CPU, Path(name, "state"))
        saving.save(resolver, folder)
        peaks = [measure(folder, [joined(n)], threads).peak_megabytes for n in (10_000, 100_000)]
    print(f"Incremental, 10,000 and 100,000 words: {peaks[0]:.0f} and {peaks[1]:.0f} MB")


def tuning() -> None:
    """Peak memory after each epoch of adapters on the longest document. Run it by itself."""
    longest = [max(corpora.load("ontogum", "train"), key=lambda document: len(document.words))]
    base = Run.stored(read_json(SHIPPED / "model.json", saving.FORMAT)["run"]).replace(epochs=4)
    large = base.replace(encoder="FacebookAI/roberta-large", layers=(2, 14, 17, 20))
    for run in (base, large.replace(trained_layers=14)):
        precision = choose_precision("auto", run, CPU, training=True)
        with tempfile.TemporaryDirectory() as folder:
            epochs = train(run, longest, CPU, Path(folder, "state"), precision=precision)
            peaks = [resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6 for _ in epochs]
        print(f"{run.encoder}, {precision}, {len(longest[0].words):,} words:", end=" ")
        print(*(f"{peak:.1f}" for peak in peaks), "GB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (inference, accuracy, training, memory, tuning)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    chosen = parser.parse_args().parts
    print(describe_device(CPU))
    for part in chosen:
        parts[part]()
