"""The arithmetic in which pretrained encoders run. Heads always run in float32."""

import os
from importlib.util import find_spec

import torch
from torch import nn

from ctlib.errors import InputError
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


def choose_precision(name: str, run: Run, device: torch.device, *, training: bool = False) -> str:
    """The precision of this name, if the run can use it here. "auto" takes the fastest."""
    if name not in PRECISIONS:
        raise InputError(f"precision must be one of {', '.join(PRECISIONS)}, not {name!r}")
    if name == "float32" or not run.transformers():
        return "float32"
    for precision in ("int8", "bfloat16") if name == "auto" else (name,):
        if precision == "int8":
            obstacle = _against_int8(run, device, training)
        else:
            obstacle = None if _has_bfloat16(device) else "this device has no instructions for it"
        if obstacle is None:
            return precision
    if name != "auto":
        raise InputError(f"cannot use the precision {name}: {obstacle}. Use auto or float32")
    return "float32"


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


def _has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware has the instructions. Emulated, it is far slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return _cpu_has("amx_bf16", "avx512_bf16")


def _cpu_has(*features: str) -> bool:
    return any(map(torch.cpu.get_capabilities().get, features))
