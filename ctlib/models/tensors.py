"""Files of tensors."""

from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from ctlib.errors import DamagedFileError
from ctlib.files import atomic


def write_tensors(path: Path, tensors: dict[str, Tensor]) -> None:
    with atomic(path) as draft:
        save_file(tensors, draft)


def read_tensors(path: Path) -> dict[str, Tensor]:
    try:
        return load_file(path)
    except SafetensorError as error:
        raise DamagedFileError(f"damaged weights or features: {error}", path) from error
