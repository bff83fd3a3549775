"""Files of tensors."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from ctlib.errors import DamagedFileError
from ctlib.files import atomic


def write_tensors(path: Path, tensors: dict[str, Tensor]) -> None:
    with atomic(path) as draft, system_errors():
        save_file(tensors, draft)


def read_tensors(path: Path) -> dict[str, Tensor]:
    try:
        return load_file(path)
    except SafetensorError as error:
        raise DamagedFileError(f"damaged weights or features: {error}", path) from error


@contextmanager
def system_errors() -> Iterator[None]:
    """Raise an `OSError` for a full disk, which safetensors and tokenizers report only in words."""
    try:
        yield
    except Exception as error:
        named = re.search(r"\(os error (\d+)\)", str(error))
        if not named:
            raise
        raise OSError(int(named[1]), os.strerror(int(named[1]))) from error
