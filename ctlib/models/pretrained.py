"""Pretrained parts: loading them, and telling one set of weights from another of the same name."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from ctlib.errors import InputError
from ctlib.files import digest
from ctlib.models.run import Run
from ctlib.models.vectors import glove_file, release

# What a checkpoint may lack: the pooler is never used, and a reader's head is trained here.
_DISPENSABLE = {"pooler", "qa_outputs"}


def fetch(run: Run) -> None:
    """Download and check the pretrained parts that a run needs, for a machine that is offline."""
    from ctlib.models.devices import repeatable  # It needs torch, which a run's id does not.

    if run.embedding == "static" and not glove_file(run.encoder):
        revision(run)  # A spaCy pipeline is a package, and must be installed already.
    with repeatable(run.seed):
        for setting, name in run.transformers().items():
            load_pretrained(name, run.window, answers=setting == "reader")


def load_pretrained(name: str, window: int, *, answers: bool = False) -> tuple[Any, Any]:
    """The tokenizer and model in a folder or on the hub, with its head if it `answers`."""
    import transformers

    kind = transformers.AutoModelForQuestionAnswering if answers else transformers.AutoModel
    with _loading(name):
        tokenizer = _tokenizer(name)
        model, report = kind.from_pretrained(
            name, dtype="float32", output_loading_info=True, ignore_mismatched_sizes=True
        )
    unread = [*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])]
    lacking = sorted(key for key in unread if _DISPENSABLE.isdisjoint(key.split(".")))
    if lacking:
        raise InputError(
            f"the checkpoint of {name!r} lacks {len(lacking)} of the weights that its config.json "
            f"describes, such as {lacking[0]}; download or save it again"
        )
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
    if root.is_file():
        return digest({".": _checksum(root)})
    files = [path.relative_to(root) for path in root.rglob("*") if path.is_file()]
    shown = [file for file in files if not any(part.startswith(".") for part in file.parts)]
    return digest({file.as_posix(): _checksum(root / file) for file in shown})


def revision(run: Run) -> str:
    """What changes when the encoder's weights do: a checksum, a version or a commit."""
    checksum = local_checksum(run.encoder)
    if checksum:
        return checksum
    if run.embedding == "static":
        return release(run.encoder)
    from transformers.utils import cached_file

    with _loading(run.encoder):
        return Path(cached_file(run.encoder, "config.json")).parent.name


def _checksum(path: Path) -> str:
    state = path.stat()
    return _sha256(path, state.st_ino, state.st_ctime_ns)  # Read again only after a change.


@lru_cache(maxsize=256)
def _sha256(path: Path, *state: int) -> str:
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
