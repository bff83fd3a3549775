"""The time and memory that one long document takes to evaluate.

    python benchmarks/evaluating.py

Every entity of the response overlaps several of the key's, so CEAFe can settle no pair in advance.
Times are CPU seconds, and memory is the whole process's peak. It fails above 2 GB.
"""

import random
import resource
import sys
import time

from ctlib.document import Document, as_entities
from ctlib.evaluation import evaluate

ENTITIES, MENTIONS = 20_000, 3

if __name__ == "__main__":
    size = ENTITIES * MENTIONS
    words = list(range(size))
    orders = {
        "key": words,
        "shifted": [*words[1:], 0],
        "random": random.Random(0).sample(words, size),
    }
    entities = {
        name: as_entities(
            [(i, i) for i in order[n : n + MENTIONS]] for n in range(0, size, MENTIONS)
        )
        for name, order in orders.items()
    }
    key = Document("long", ("word",) * size, tuple(range(0, size, 10)), entities.pop("key"))
    print(f"{ENTITIES:,} entities a side\nresponse  match  CEAFe  seconds  peak memory (MB)")
    for match in ("exact", "head"):
        for name, response in entities.items():
            start = time.process_time()
            ceafe = evaluate([key], {key.id: response}, match=match).to_dict()["ceafe"]["f1"]
            seconds = time.process_time() - start
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            peak /= 1e6 if sys.platform == "darwin" else 1e3
            print(f"{name:8}  {match:5}  {100 * ceafe:5.1f}  {seconds:7.1f}  {peak:16.0f}")
    if peak > 2000:
        raise SystemExit(1)
