"""The resolvers' speed and memory, each beside its baseline.

    python benchmarks/resolvers.py inference training memory

`inference` compares with fastcoref if it is installed. Together they take about ten minutes on
two cores, most of it in `memory`.
"""

import argparse
import logging
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import torch
import transformers

from ctlib import corpora
from ctlib.document import Document
from ctlib.models import Run, saving
from ctlib.models.base import Resolver, new_resolver
from ctlib.models.cost import measure
from ctlib.models.devices import describe_device, mixed_precision
from ctlib.models.encoders import Frozen
from ctlib.models.passages import passages
from ctlib.models.training import train
from ctlib.models.transformer import load_pretrained, subwords

CPU = torch.device("cpu")
ENCODER = Run().encoder


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def untrained(run: Run, document: Document) -> Resolver:
    return new_resolver(run, [next(passages(document, CPU, size=16))])


def inference() -> None:
    """s2e, fastcoref and the bare encoder, from words to entities. The heads are untrained."""
    documents = corpora.load("ontogum", "dev")[::6]
    tokenizer, encoder = load_pretrained(ENCODER, 512)

    @torch.inference_mode()
    def bare() -> None:
        for document in documents:
            for window in subwords(tokenizer, document)[0].split(512):
                encoder(input_ids=window[None])

    contestants: dict[str, Callable[[], object]] = {"bare encoder": bare}
    for name, overlap in (("s2e", Run().overlap), ("s2e, overlap 0", 0)):
        resolver = untrained(Run(model="s2e", overlap=overlap), documents[0])
        contestants[name] = lambda resolver=resolver: resolver.predict(documents)
    if find_spec("fastcoref"):
        peer, words = fastcoref(), [list(document.words) for document in documents]
        contestants["fastcoref"] = lambda: peer.predict(words, is_split_into_words=True)
    with mixed_precision(CPU):
        times = {name: min(seconds(work) for _ in range(2)) for name, work in contestants.items()}
    print(f"{sum(len(document.words) for document in documents):,} words, best of two")
    for name, taken in times.items():
        line = f"{name:15} {taken:5.1f} s, {taken / times['bare encoder']:.2f} of the encoder's"
        if "fastcoref" in times:
            line += f", {times['fastcoref'] / taken:.2f} times as fast as fastcoref"
        print(line)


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
    """An epoch of C2F on cached features, against encoding the same documents once."""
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
            epochs = train(replace(run, epochs=4), documents, CPU, cache / name, cache)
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
        folder = Path(name)
        documents = corpora.load("ontogum", "train")
        [(_, resolver)] = train(replace(run, epochs=1), documents, CPU, folder / "state")
        saving.save(resolver, folder)
        peaks = [measure(folder, [joined(n)], threads).peak_megabytes for n in (10_000, 100_000)]
    print(f"Incremental, 10,000 and 100,000 words: {peaks[0]:.0f} and {peaks[1]:.0f} MB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (inference, training, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    chosen = parser.parse_args().parts
    print(describe_device(CPU))
    for part in chosen:
        parts[part]()
