"""Time the permutation test beside Jiang et al.'s own scorer, and on a very long document.

    python benchmarks/centering.py PATH/TO/ct-coref

The folder is a checkout of github.com/EleanorJiang/ct-coref at 059bae9. Both scorers get
OntoGUM test with its gold entities, and rank each sentence before the clock starts. Each time is
the best of several rounds, in which the scorers take turns.
"""

import argparse
import importlib
import os
import platform
import resource
import sys
import time
from bisect import bisect_right
from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from types import ModuleType
from unittest.mock import Mock

from ctlib import Document, corpora
from ctlib.centering import Recency, Settings, roles, score
from ctlib.centering.fast import batches
from ctlib.centering.ranking import rank
from ctlib.document import Entities, Syntax, as_entities

ORDERS = 1000
ROUNDS = 3


def hardware() -> str:
    """The processor, and how busy it is."""
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    return (
        f"{names[0] if names else platform.processor()}, {batches.usable_cores()} CPUs, "
        f"load {os.getloadavg()[0]:.1f}, Python {platform.python_version()}"
    )


def seconds(work: Callable[[], object], times: int = 1) -> float:
    """The shortest wall time of a few calls."""
    spent = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        spent.append(time.perf_counter() - start)
    return min(spent)


def import_peer(folder: Path) -> ModuleType:
    """The authors' `ct.centering`."""
    if not (folder / "ct" / "centering.py").is_file():
        sys.exit(f"{folder} is not a checkout of ct-coref")
    sys.path.insert(0, str(folder))
    # Their OntoNotes reader needs AllenNLP, and the scorer imports it without using it.
    sys.modules["ontonotes.conll_util"] = Mock()
    return importlib.import_module("ct.centering")


def peer_discourse(peer: ModuleType, document: Document, entities: Entities) -> object:
    """A document in the authors' classes, with the candidates and roles that we use."""
    converted = peer.ConvertedDoc(document.id)
    for number, words in enumerate(document.sentences):
        cut = slice(words.start, words.stop)
        text, tags = list(document.words[cut]), list(document.syntax.xpos[cut])
        sentence = peer.ConvertedSent(document.id, number, text, {}, tags, {"subj": [], "obj": []})
        converted.sentences.append(sentence)
    depth, role = roles.depths(document), roles.word_roles(document, "grammatical")
    for number, entity in enumerate(e for e in entities if len(e) > 1):
        for mention in entity:
            head = roles.head(mention, depth)
            index = bisect_right(document.sentence_starts, head) - 1
            sentence, offset = converted.sentences[index], document.sentence_starts[index]
            span = (mention.start - offset, mention.end - offset)
            sentence.clusters.setdefault(number, []).append(span)
            if role[head] != roles.OTHER:
                sentence.gram_roles["subj" if role[head] == roles.FIRST else "obj"].append(span)
    return peer.CenteringDiscourse(converted, "grl")


def peer_score(peer: ModuleType, discourses: list[object], orders: int) -> None:
    """Their permutation test. Its search space includes the real order."""
    for discourse in discourses:
        peer.calculate_permutation_scores(discourse, orders + 1)


def permutation_test(documents: list[Document], settings: Settings) -> Callable[[int], object]:
    """Ours, ready to run on a given number of threads."""
    ranked = [rank(document, None, settings) for document in documents]
    ready = batches.flatten(ranked), *batches.seeded_blocks(documents, settings)
    return lambda workers: batches.run_kernel(*ready, settings, workers)


def long_document(documents: list[Document], sentences: int) -> Document:
    """The documents end to end, over and over, until there are enough sentences."""
    words, starts, heads, entities = [], [], [], []
    tags = {name: [] for name in ("lemmas", "upos", "xpos", "features", "relations")}
    for document in cycle(documents):
        if len(starts) >= sentences:
            break
        shift = len(words)
        words += document.words
        starts += [start + shift for start in document.sentence_starts]
        heads += [head + shift if head >= 0 else -1 for head in document.syntax.heads]
        entities += [[(m.start + shift, m.end + shift) for m in e] for e in document.entities]
        for name, column in tags.items():
            column += getattr(document.syntax, name)
    syntax = Syntax(heads=tuple(heads), **{name: tuple(column) for name, column in tags.items()})
    return Document("long", tuple(words), tuple(starts), as_entities(entities), False, syntax)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("peer", type=Path, help="a checkout of ct-coref")
    peer = import_peer(parser.parse_args().peer)
    documents = list(corpora.load("ontogum", "test"))
    settings, threads = Settings(permutations=ORDERS), batches.default_workers()
    utterances = sum(d.utterances for d in score(documents).documents)  # This also compiles.
    print(hardware())
    print(f"{len(documents)} documents, {utterances} utterances; shuffling included\n")

    test = permutation_test(documents, settings)
    longer = permutation_test(documents, settings.replace(permutations=10 * ORDERS))
    recent = permutation_test(documents, settings.replace(recency=Recency(decay=0.5)))
    ours = {
        "ctlib, 1 thread": (ORDERS, lambda: test(1)),
        f"ctlib, {threads} threads": (ORDERS, lambda: test(threads)),
        f"ctlib, {threads} threads, more orders": (10 * ORDERS, lambda: longer(threads)),
        f"ctlib, {threads} threads, with recency": (ORDERS, lambda: recent(threads)),
    }
    theirs, best = float("inf"), dict.fromkeys(ours, float("inf"))
    for _ in range(ROUNDS):
        ready = [peer_discourse(peer, d, d.entities) for d in documents]
        theirs = min(theirs, seconds(lambda ready=ready: peer_score(peer, ready, ORDERS)) / ORDERS)
        for name, (orders, work) in ours.items():
            best[name] = min(best[name], seconds(work, times=10) / orders)

    print(f"{'':32}{'orders':>8}{'ns an utterance an order':>26}{'times as fast':>15}")
    rows = [("ct-coref", ORDERS, theirs), *((name, ours[name][0], best[name]) for name in ours)]
    for name, orders, each in rows:
        print(f"{name:32}{orders:8,}{each / utterances * 1e9:26,.2f}{theirs / each:15,.0f}")

    document = long_document(documents, 20_000)
    spent = seconds(lambda: score([document]))
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    print(
        f"\nOne document of {len(document.sentence_starts):,} sentences: {spent:.1f} s; "
        f"this whole process peaked at {peak / 1e6:.0f} MB"
    )


if __name__ == "__main__":
    main()
