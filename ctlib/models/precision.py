"""The arithmetic in which pretrained encoders run. Heads always run in float32."""

import os

import torch
from torch import nn

from ctlib.errors import InputError

PRECISIONS = ("auto", "float32", "bfloat16", "int8")

# oneDNN keeps a kernel for every shape of tensor, and windows come in hundreds of lengths, so
# memory would grow for epochs. It reads these limits when it first multiplies in bfloat16.
for _limit in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_limit, "64")


class Pretrained(nn.Module):
    """A part of a resolver that has a precision."""

    precision = "float32"

    def use(self, precision: str, device: torch.device) -> None:
        """Run in this precision from now on."""
        self.precision = precision

    def arithmetic(self, device: torch.device) -> torch.autocast:
        return torch.autocast(device.type, torch.bfloat16, enabled=self.precision == "bfloat16")


def set_precision(module: nn.Module, precision: str, device: torch.device) -> None:
    for part in module.modules():
        if isinstance(part, Pretrained):
            part.use(precision, device)


def choose_precision(name: str, device: torch.device, *, gradients: bool = False) -> str:
    """The precision of this name, if the device has it; "auto" takes the fastest."""
    if name not in PRECISIONS:
        raise InputError(f"precision must be one of {', '.join(PRECISIONS)}, not {name!r}")
    if name == "auto":
        return "bfloat16" if _has_bfloat16(device) else "float32"
    if name == "bfloat16" and not _has_bfloat16(device):
        raise InputError("this device has no bfloat16 arithmetic; use the precision auto")
    return name


def format_1_precision(device: torch.device) -> str:
    """What a model that was saved in format 1 ran in, before precision could be chosen."""
    fast = _has_bfloat16(device) if device.type == "cuda" else _cpu_has("amx_bf16")
    return "bfloat16" if fast else "float32"


def to_bfloat16(model: nn.Module, device: torch.device) -> None:
    """Round a transformer's frozen matrices once, which autocast would do at every call."""
    for layer in model.modules():
        if type(layer) is nn.Linear and not layer.weight.requires_grad:
            layer.bfloat16()
    if device.type == "cpu" and not _cpu_has("amx_bf16"):
        # There torch's fused attention has no bfloat16 kernel, and is twenty times slower.
        model.set_attn_implementation("eager")  # type: ignore[operator]


def _has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware has the instructions. Emulated, it is far slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return _cpu_has("amx_bf16", "avx512_bf16")


def _cpu_has(*features: str) -> bool:
    return any(map(torch.cpu.get_capabilities().get, features))
