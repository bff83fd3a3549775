"""A resolver as a folder: `model.json`, `weights.safetensors` and perhaps `pretrained/`."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ctlib import migrations
from ctlib.errors import InputError
from ctlib.files import atomic, read_json, write_json
from ctlib.models.base import Inventory, Resolver
from ctlib.models.devices import choose_device, repeatable
from ctlib.models.encoders import build_encoder
from ctlib.models.precision import choose_precision, has_fused_bfloat16, set_precision
from ctlib.models.pretrained import load_pretrained
from ctlib.models.registry import resolver_class
from ctlib.models.run import Run
from ctlib.models.tensors import read_tensors, system_errors, write_tensors
from ctlib.models.transformer import merge_adapters
from ctlib.models.vectors import copy_vectors

FORMAT = 2
DESCRIPTION, WEIGHTS = "model.json", "weights.safetensors"
PATHS = "paths.json"  # Where local encoders lie on this machine, which the description never says.


def save(resolver: Resolver, folder: Path) -> None:
    """Write what training changed. Pretrained parts are only named; `bundle` adds them."""
    settings, paths = resolver.run.model_dump(), {}
    for setting, name in resolver.run.pretrained().items():
        if Path(name).exists():
            paths[setting] = str(Path(name).resolve())
            settings[setting] = _place(setting, paths[setting])
    description = {
        "run": settings,
        "inventory": asdict(resolver.inventory),
        "trained_on": sorted(resolver.trained_on),
    }
    with _replacing(folder) as draft:
        write_tensors(draft / WEIGHTS, resolver.learned())
        write_json(draft / DESCRIPTION, FORMAT, description)
        if paths:
            write_json(draft / PATHS, FORMAT, paths)


def bundle(source: Path, target: Path) -> None:
    """Copy a saved resolver with its pretrained parts, so that it loads from its folder alone."""
    run, description = _describe(source)
    with _replacing(target) as draft, repeatable(run.seed), system_errors():
        for setting, name in run.pretrained().items():
            description["run"][setting] = _place(setting, name)
            copy = draft / _place(setting, name)
            copy.parent.mkdir(parents=True)
            if setting in run.transformers():
                for part in load_pretrained(name, run.window, answers=setting == "reader"):
                    part.save_pretrained(copy)
            else:
                copy_vectors(name, copy)
        shutil.copyfile(source / WEIGHTS, draft / WEIGHTS)
        write_json(draft / DESCRIPTION, description["format"], description)


def load(
    folder: Path, device: str, cache: Path | None = None, precision: str | None = None
) -> Resolver:
    """The resolver in a folder, ready to predict. `cache` keeps a frozen encoder's features."""
    run, description = _describe(folder)
    chosen = choose_device(device)
    if precision is None:
        precision = migrations.default_precision(description["format"], has_fused_bfloat16(chosen))
    precision = choose_precision(precision, run, chosen)
    inventory = Inventory(**description["inventory"])
    with repeatable(run.seed):
        encoder = build_encoder(run, inventory.vocabulary, cache)
        resolver = resolver_class(run.model)(run, inventory, encoder)
    _load_weights(resolver, folder / WEIGHTS)
    resolver.trained_on = frozenset(description.get("trained_on", ()))
    if run.adapters:
        merge_adapters(resolver)
    set_precision(resolver.to(chosen), precision, chosen)
    return resolver.eval()


def _load_weights(resolver: Resolver, path: Path) -> None:
    weights = read_tensors(path)
    shapes = {name: weight.shape for name, weight in weights.items()}
    if shapes != {name: weight.shape for name, weight in resolver.learned().items()}:
        raise InputError(f"these weights do not fit the resolver of {DESCRIPTION}", path)
    resolver.load_state_dict(weights, strict=False)


def _describe(folder: Path) -> tuple[Run, dict[str, Any]]:
    """A saved resolver's run, with its pretrained parts where they are now, and its description."""
    if not (folder / DESCRIPTION).is_file():
        raise InputError(f"not a saved resolver: it has no {DESCRIPTION}", folder)
    description = read_json(folder / DESCRIPTION, FORMAT)
    run = Run.stored(description["run"])
    parts = {setting: _find(folder, setting, name) for setting, name in run.pretrained().items()}
    return run.replace(**parts), description


def _find(folder: Path, setting: str, name: str) -> str:
    place = _place(setting, name)
    candidates = [folder / place, folder / migrations.first_bundled_place(name)]
    if (folder / PATHS).is_file():
        candidates.append(Path(read_json(folder / PATHS, FORMAT).get(setting, folder / place)))
    for candidate in candidates:
        if candidate.exists():
            return str(candidate)
    if name == place:
        raise InputError(f"cannot find the {setting} {Path(name).name}; put it in {place}", folder)
    return name


def _place(setting: str, name: str) -> str:
    """Where a model's folder keeps a copy of a pretrained part."""
    return f"pretrained/{setting}/{Path(name).name}"


@contextmanager
def _replacing(folder: Path) -> Iterator[Path]:
    """Yield a new folder, which replaces an empty one or a saved resolver once it is whole."""
    if folder.exists() and {path.name for path in folder.iterdir()} - {DESCRIPTION, WEIGHTS, PATHS}:
        raise InputError("this folder is not empty", folder)
    with atomic(folder.resolve()) as draft:
        draft.mkdir()
        yield draft
