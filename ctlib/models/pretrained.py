"""Pretrained parts: loading them, and telling one set of weights from another of the same name."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from ctlib.errors import InputError
from ctlib.files import digest


def load_pretrained(name: str, window: int, *, answers: bool = False) -> tuple[Any, Any]:
    """The tokenizer and model in a folder or on the hub, with its head if it `answers`."""
    import transformers

    kind = transformers.AutoModelForQuestionAnswering if answers else transformers.AutoModel
    with _loading(name):
        tokenizer, model = _tokenizer(name), kind.from_pretrained(name, dtype="float32")
    limit = min(
        tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", window)
    )
    if window > limit:
        raise InputError(f"window is {window}, but {name} reads at most {limit} subwords")
    return tokenizer, model


def configuration(name: str) -> Any:
    """A transformer's shape, without loading its weights."""
    import transformers

    with _loading(name):
        return transformers.AutoConfig.from_pretrained(name)


def local_checksum(name: str) -> str | None:
    """A checksum of the file or folder of this name. A name on the hub or a package has none."""
    root = Path(name)
    if not (name and root.exists()):
        return None
    inside = (path.relative_to(root) for path in root.rglob("*") if path.is_file())
    files = sorted(p for p in inside if not any(part.startswith(".") for part in p.parts))
    sums = {}
    for file in files or [Path()] * root.is_file():
        found = (root / file).stat()
        sums[file.as_posix()] = _checksum(root / file, found.st_ino, found.st_ctime_ns)
    return digest(sums)


def revision(name: str, *, static: bool = False) -> str:
    """What changes when the weights under this name do: a checksum, a version or a commit."""
    if checksum := local_checksum(name):
        return checksum
    if not static:
        from transformers.utils import cached_file

        with _loading(name):
            return Path(cached_file(name, "config.json")).parent.name
    try:
        return version(name)
    except PackageNotFoundError:
        raise InputError(
            f"{name!r} is neither a GloVe file nor an installed spaCy pipeline"
        ) from None


@lru_cache(maxsize=256)
def _checksum(path: Path, *state: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _tokenizer(name: str) -> Any:
    from transformers import AutoTokenizer
    from transformers.models.auto.tokenization_auto import get_tokenizer_config

    tokenizer = AutoTokenizer.from_pretrained(name, add_prefix_space=True)
    # Unless told otherwise BERT's tokenizer lower-cases, even for a cased model such as SpanBERT.
    if (
        getattr(tokenizer, "do_lower_case", False)
        and "do_lower_case" not in get_tokenizer_config(name)
        and any(piece.isalpha() and piece != piece.lower() for piece in tokenizer.get_vocab())
    ):
        return AutoTokenizer.from_pretrained(name, add_prefix_space=True, do_lower_case=False)
    return tokenizer


@contextmanager
def _loading(name: str) -> Iterator[None]:
    from safetensors import SafetensorError
    from transformers import logging

    # The loading report lists pretraining heads that an encoder rightly leaves unused.
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError, SafetensorError) as error:
        raise InputError(f"cannot load the encoder {name!r}: {error}") from error
    finally:
        logging.set_verbosity(verbosity)
