"""How fast CoNLL-U is read, beside udapi, and how time and memory grow with the input.

    python benchmarks/reading.py

It needs GUM, and takes about a minute. If udapi is installed, it reads the same files in the same
run, and its entities must equal ours. Times are CPU seconds.
"""

import logging
import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from pathlib import Path

from ctlib.corpora import read
from ctlib.corpora.named import SPLITS, corpus_files
from ctlib.document import Entities, as_entities


def read_with_udapi(path: Path) -> tuple[float, Entities]:
    import udapi

    logging.disable(logging.WARNING)  # It remarks on entity types, which we do not read.
    start = time.process_time()
    document = udapi.Document(str(path))
    entities = document.coref_entities  # udapi decodes the brackets on first use.
    seconds = time.process_time() - start
    offsets = {node: i for i, node in enumerate(document.nodes)}
    words = ([[offsets[w] for w in m.words if w in offsets] for m in e.mentions] for e in entities)
    return seconds, as_entities([(m[0], m[-1]) for m in entity] for entity in words)


def compare(files: list[Path]) -> None:
    start = time.process_time()
    documents = read(files)
    ours = time.process_time() - start
    words = sum(len(document.words) for document in documents)
    print(f"GUM: {len(documents)} documents, {words:,} words\nctlib  {ours:6.2f} s")
    if not find_spec("udapi"):
        print("udapi is not installed; pip install udapi to compare")
        return
    expected = [document.entities for document in documents]
    times, entities = zip(*map(read_with_udapi, files), strict=True)
    equal = sum(a == b for a, b in zip(expected, entities, strict=True))
    print(f"udapi  {sum(times):6.2f} s, {sum(times) / ours:.1f} times as long")
    print(f"entities are equal in {equal} of {len(files)} documents")
    if equal != len(files):
        raise SystemExit(1)


def measure(path: Path) -> tuple[int, float, float]:
    """Words, seconds and the growth of peak memory in MB, in a process of its own."""
    unit = 1e6 if sys.platform == "darwin" else 1e3
    before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    documents = read(path)
    seconds = time.process_time() - start
    grown = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / unit
    return sum(len(document.words) for document in documents), seconds, grown


def scale(files: list[Path]) -> None:
    print("copies of GUM in one file      words  seconds  memory (MB)")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "copies.conllu"
        for copies in (1, 10):
            with path.open("wb") as file:
                for copy in range(copies):
                    for source in files:
                        renamed = f"# newdoc id = {copy}".encode()
                        file.write(source.read_bytes().replace(b"# newdoc id = ", renamed))
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                words, seconds, memory = pool.submit(measure, path).result()
            print(f"{copies:25}  {words:9,}  {seconds:7.2f}  {memory:11.0f}")


if __name__ == "__main__":
    gum = [path for split in SPLITS for path in corpus_files("gum", split)]
    scale(gum)  # First, since a child's peak memory starts from its parent's.
    compare(gum)
