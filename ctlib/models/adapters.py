"""Low-rank adapters (Hu et al., 2022): fine-tuning that leaves the pretrained weights alone."""

from torch import nn

from ctlib.models.layers import Dropout


def add_adapters(model: nn.Module, layers: nn.ModuleList, rank: int) -> None:
    """Give each linear map in these layers of the model an adapter, and train nothing else."""
    import peft

    inside = set(layers.modules())
    parts = {name: part for name, part in model.named_modules() if part in inside}
    linear = [name for name, part in parts.items() if isinstance(part, nn.Linear)]
    model.requires_grad_(False)
    peft.inject_adapter_in_model(
        peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=linear), model
    )
    for name, part in parts.items():
        if isinstance(part, nn.Dropout):
            model.set_submodule(name, Dropout(part.p))
    for name in linear:  # Or peft copies each bfloat16 input to float32, and autocast back again.
        model.get_submodule(name).cast_input_dtype_enabled = False  # type: ignore[assignment]


def drop_out_cheaply(model: nn.Module, training: bool) -> None:
    """Drop only hidden states of adapted layers. Attention's dropout takes a fifth of a step."""
    for part in model.eval().modules():
        if isinstance(part, Dropout):
            part.train(training)


def merge_adapters(model: nn.Module) -> None:
    """Add each adapter to its matrix, so that predicting costs no more than without them."""
    from peft.tuners.lora import LoraLayer

    for part in model.modules():
        if isinstance(part, LoraLayer):
            part.merge()
