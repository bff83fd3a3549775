"""A resolver as a folder: `model.json`, `weights.safetensors` and perhaps `pretrained/`."""

import shutil
from dataclasses import asdict
from pathlib import Path

import torch

from ctlib.errors import InputError
from ctlib.files import read_json, write_json
from ctlib.models.adapters import merge_adapters
from ctlib.models.base import Inventory, Resolver
from ctlib.models.devices import choose_device
from ctlib.models.encoders import build_encoder
from ctlib.models.precision import choose_precision, format_1_precision, set_precision
from ctlib.models.pretrained import load_pretrained
from ctlib.models.registry import resolver_class
from ctlib.models.run import Run
from ctlib.models.tensors import read_tensors, write_tensors

FORMAT = 2  # Format 1 has the same files, and runs in the precision that it always did.


def save(resolver: Resolver, folder: Path) -> None:
    """Write what training changed. Pretrained parts are only named; `bundle` adds them."""
    write_tensors(folder / "weights.safetensors", resolver.learned())
    description = {"run": resolver.run.model_dump(), "inventory": asdict(resolver.inventory)}
    write_json(folder / "model.json", FORMAT, description)


def load(
    folder: Path, device: str, cache: Path | None = None, precision: str | None = None
) -> Resolver:
    if not (folder / "model.json").is_file():
        raise InputError("not a saved resolver: it has no model.json", folder)
    description = read_json(folder / "model.json", FORMAT)
    chosen = choose_device(device)
    if precision is None:
        precision = format_1_precision(chosen) if description["format"] == 1 else "auto"
    run, inventory = Run.stored(description["run"]), Inventory(**description["inventory"])
    for setting, name in run.pretrained().items():
        if (copy := folder / "pretrained" / Path(name).name).exists():
            run = run.replace(**{setting: str(copy)})
    precision = choose_precision(precision, run, chosen)
    with torch.random.fork_rng([]):
        encoder = build_encoder(run, inventory.vocabulary, cache)
        resolver = resolver_class(run.model)(run, inventory, encoder)
    path = folder / "weights.safetensors"
    weights = read_tensors(path)
    shapes = [{n: w.shape for n, w in some.items()} for some in (weights, resolver.learned())]
    if shapes[0] != shapes[1]:
        raise InputError("these weights do not fit the resolver that model.json describes", path)
    resolver.load_state_dict(weights, strict=False)
    if run.adapters:
        merge_adapters(resolver)
    set_precision(resolver.to(chosen), precision, chosen)
    return resolver.eval()


def bundle(source: Path, target: Path) -> None:
    """Copy a saved resolver with its pretrained parts, so that it loads from its folder alone."""
    shutil.copytree(source, target, dirs_exist_ok=True)
    run = Run.stored(read_json(source / "model.json", FORMAT)["run"])
    for setting, name in run.pretrained().items():
        copy = target / "pretrained" / Path(name).name
        copy.parent.mkdir(exist_ok=True)
        if setting in run.transformers():
            for part in load_pretrained(name, run.window, answers=setting == "reader"):
                part.save_pretrained(copy)
        elif Path(name).is_file():
            shutil.copyfile(name, copy)
        else:
            import spacy

            spacy.load(name).to_disk(copy)
