"""How much of `essays.score`'s time goes to the encoder and the resolver.

    python benchmarks/essays.py [ESSAYS] [WORDS]

It needs GUM, whose documents it cuts into 200 essays of about 250 words, saved as files. The
shipped model reads each with 20 copies. The clock runs from the first file to the finished table,
and so includes loading the parser and the scoring kernel. Loading the model is timed apart.
The exit status is 1 if the share is under four fifths.
"""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from time import perf_counter

from ctlib import corpora, essays
from ctlib.document import Document, Entities
from ctlib.models import load_resolver
from ctlib.viewer.marks import spelt

TARGET = 0.8


def texts(words: int) -> Iterator[str]:
    """Runs of whole sentences, each with at least so many words."""
    for document in corpora.load("ontogum", "train"):
        run: list[range] = []
        for sentence in document.sentences:
            run.append(sentence)
            if sum(map(len, run)) >= words:
                yield " ".join(spelt(document, part) for part in run)
                run = []


def main(count: int = 200, words: int = 250) -> None:
    start = perf_counter()
    resolver = load_resolver()
    resolver.predict(corpora.load("sample", "test"))  # The encoder loads on first use.
    print(f"loading the model    {perf_counter() - start:7.1f} s")
    resolving = []

    def resolve(documents: Sequence[Document]) -> list[Entities]:
        start = perf_counter()
        found = resolver.predict(documents)
        resolving.append(perf_counter() - start)
        return found

    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(islice(texts(words), count)):
            Path(folder, f"{number}.txt").write_text(text, "utf-8")
        start = perf_counter()
        table = essays.score(folder, resolve).to_frame()
        whole = perf_counter() - start
    share = sum(resolving) / whole
    print(f"scoring              {whole:7.1f} s: {len(table)} essays, {table.words.sum():,} words")
    print(f"encoder and resolver {sum(resolving):7.1f} s: {share:.1%} (target {TARGET:.0%})")
    sys.exit(share < TARGET)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
