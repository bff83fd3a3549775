"""`ctlib predict` and `ctlib copies`: documents out of ctlib, with entities or for want of them."""

from dataclasses import replace
from functools import partial
from typing import Annotated

from cyclopts import Parameter
from tqdm import tqdm

from ctlib import centering, corpora, models
from ctlib.cli.flags import Device, Force, Json, Model, Precision, WordColumn
from ctlib.cli.inputs import AS_FOUND, Files, Layout
from ctlib.cli.output import show, shown
from ctlib.cli.target import Target
from ctlib.errors import InputError
from ctlib.study.systems import COPIES, SHUFFLING


def predict(
    *files: Annotated[str, Parameter(required=True, help="Plain text, or a corpus in any format.")],
    out: Annotated[str | None, Parameter(help="Write a .conll, .conllu or .jsonl file.")] = None,
    model: Model = None,
    device: Device = "auto",
    precision: Precision = None,
    word_column: WordColumn = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """List or write the entities that a model finds. Any annotation in the files is ignored."""
    target = out and Target(out, [*files, model], force)
    if target:
        corpora.written_format(target.path)
    documents = corpora.read(files, words_only=True, word_column=word_column)
    resolver = models.load_resolver(model, str(device), precision)
    found = resolver.predict(tqdm(documents, unit="document", delay=2, leave=False))
    resolved = [
        replace(document, entities=entities, singletons=False, annotated=True)
        for document, entities in zip(documents, found, strict=True)
    ]
    if target:
        target.write(partial(corpora.write, resolved))
    for document in resolved:
        lines = [f"{document.id}: {len(document.entities)} entities"]
        for number, entity in enumerate(() if out else document.entities, 1):
            lines.append(f"{number:4}  " + " | ".join(map(document.text, entity)))
        show(json, corpora.json_record(document), *map(shown, lines))


def copies(
    *files: Files,
    out: str,
    copies: int = COPIES,
    window: int | None = SHUFFLING.window,
    folds: bool = False,
    layout: Layout = AS_FOUND,
    force: Force = False,
    json: Json = False,
) -> None:
    """Write each document and its shuffled copies, with speakers and genre but no annotation.

    Args:
        out: The .jsonl file to write.
        copies: Of each document.
        window: Shuffle within blocks of this many sentences, or with 0 the whole document.
        folds: All of ontogum, which the chapters test in folds.
    """
    target = Target(out, files, force)
    if corpora.written_format(target.path) != "jsonlines":
        raise InputError("the name must end in .jsonl", out)
    if folds and (files != ("ontogum",) or layout.split):
        raise InputError("--folds is for ontogum alone, with no --split")
    settings = SHUFFLING.replace(window=window or None)
    found, texts = layout.collect(corpora.FOLDS if folds else files), []
    for document in found.documents.values():
        texts += [document, *centering.shuffled_copies(document, settings, copies)]
    # Only now, as the orders of an annotated document have another seed than those of prose.
    jobs = [replace(text, entities=(), annotated=False) for text in texts]
    target.write(partial(corpora.write, jobs))
    words = sum(len(job.words) for job in jobs)
    result = {"file": out, "documents": len(jobs), "copies": copies, "words": words}
    sizes = f"{len(jobs):,} documents, with the copies, and {words:,} words"
    show(json, result, f"Wrote {sizes} to {shown(out)}. Answer each under its own doc_key.")
    found.check()
