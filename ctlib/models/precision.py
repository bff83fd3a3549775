"""The arithmetic in which pretrained encoders run. Heads always run in float32."""

import os
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

import torch
from torch import nn

from ctlib.errors import InputError
from ctlib.models.passages import Passage
from ctlib.models.pretrained import configuration
from ctlib.models.run import PRECISIONS, Run

_LIKE_BERT = ("bert", "roberta", "xlm-roberta", "camembert")

# oneDNN keeps a kernel for every shape of tensor, and windows come in hundreds of lengths, so
# memory would grow for epochs. It reads these limits when it first multiplies in bfloat16.
for _limit in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_limit, "64")
# Unless it reads this when it starts, ONNX Runtime reports its use to its makers.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


class Pretrained(nn.Module):
    """A pretrained part of a resolver."""

    precision = "float32"
    model: Any  # Its transformer, if it holds one.

    def use(self, precision: str, device: torch.device) -> None:
        """Run in this precision from now on."""
        self.precision = precision
        if precision != "bfloat16" or not hasattr(self, "model"):
            return
        for layer in self.model.modules():  # Round once what autocast would at every call.
            if type(layer) is nn.Linear and not layer.weight.requires_grad:
                layer.bfloat16()
        if not has_fused_bfloat16(device):  # Fused attention would be twenty times slower.
            self.model.set_attn_implementation("eager")

    def read_ahead(self, passages: Sequence[Passage]) -> None:
        """Read short passages that will be asked for, where that costs less in a batch."""

    def arithmetic(self, device: torch.device) -> torch.autocast:
        return torch.autocast(device.type, torch.bfloat16, enabled=self.precision == "bfloat16")


def set_precision(module: nn.Module, precision: str, device: torch.device) -> None:
    for part in module.modules():
        if isinstance(part, Pretrained):
            part.use(precision, device)


def choose_precision(name: str, run: Run, device: torch.device, *, training: bool = False) -> str:
    """The precision of this name, if the run can use it here. "auto" takes the fastest."""
    if name not in PRECISIONS:
        raise InputError(f"precision must be one of {', '.join(PRECISIONS)}, not {name!r}")
    if name == "float32" or not run.transformers():
        return "float32"
    obstacles = {
        "int8": _against_int8(run, device, training),
        "bfloat16": _against_bfloat16(device),
        "float32": None,
    }
    if name == "auto":
        return next(precision for precision, obstacle in obstacles.items() if not obstacle)
    if obstacles[name]:
        raise InputError(f"cannot use the precision {name}: {obstacles[name]}. Use auto or float32")
    return name


def has_fused_bfloat16(device: torch.device) -> bool:
    """Whether torch's fused attention has a kernel for bfloat16 on this device."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("amx_bf16"))


def _against_int8(run: Run, device: torch.device, training: bool) -> str | None:
    if device.type != "cpu":
        return "it runs on a CPU only"
    if training and run.fine_tuned:
        return "an encoder cannot learn in it"
    if not (find_spec("onnx") and find_spec("onnxruntime")):
        return "it needs onnx and onnxruntime, which ctlib[models] installs"
    for setting, name in run.transformers().items():
        shape = configuration(name)
        if setting == "reader" or shape.model_type not in _LIKE_BERT or shape.hidden_act != "gelu":
            return f"it serves encoders with the layers of BERT, and not the {setting} {name}"
    return None


def _against_bfloat16(device: torch.device) -> str | None:
    has_avx512 = device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
    if has_avx512 or has_fused_bfloat16(device):
        return None
    return "this device has no instructions for it"  # Emulated, it is far slower than float32.
