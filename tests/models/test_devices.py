"""The path to a GPU, tried on a CPU whose tensors are marked as lying on another device."""

import pytest
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from ctlib.corpora import from_brackets
from ctlib.document import Document
from ctlib.models import register, resolver_class
from ctlib.models.registry import BUILT_IN
from ctlib.models.training import train

ELSEWHERE = torch.device("cpu", 1)  # Torch computes there as on the CPU.
# What torch.use_deterministic_algorithms documents as raising an error on CUDA.
UNREPEATABLE = ("pool", "upsample", "reflection", "nll_loss", "ctc_loss", "embedding_bag")
UNREPEATABLE += ("histc", "median", "grid_sampler", "scatter_reduce")
STORY = from_brackets(
    "[Ana/subj] woke. [She:Ana/subj] ate. [Ben/subj] saw [Ana/obj]. [He:Ben/subj] left. Rain fell."
)


def is_marked(tensor):
    return getattr(tensor.untyped_storage(), "elsewhere", False)


def tensors_in(value):
    return [leaf for leaf in tree_leaves(value) if isinstance(leaf, Tensor)]


class Elsewhere(TorchFunctionMode):
    """Follows tensors that are put on `ELSEWHERE`, and refuses the mixtures that CUDA does."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = function.__name__, kwargs or {}
        given = tensors_in((args, kwargs))
        marked = any(map(is_marked, given))
        if function == Tensor.device.__get__ and marked:
            return ELSEWHERE
        self.check(name, given)
        result = function(*args, **kwargs)
        devices = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.device)]
        if devices or name == "cpu":
            marked = ELSEWHERE in devices
        if name in ("to", "cpu") and is_marked(result) != marked:
            result = result.clone()
        if marked and name not in ("copy_", "__set__"):
            for tensor in tensors_in(result):
                tensor.untyped_storage().elsewhere = True
        return result

    def check(self, name, given):
        if name in ("to", "copy_", "__set__", "_has_compatible_shallow_copy_type", "_parse_to"):
            return
        if not any(map(is_marked, given)):
            return
        if name in ("numpy", "__array__"):
            raise RuntimeError("NumPy cannot read a tensor on another device")
        if name in ("__getitem__", "__setitem__") and is_marked(given[0]):
            given = [tensor for tensor in given if tensor.is_floating_point()]  # Not the indices.
        if any(tensor.dim() and not is_marked(tensor) for tensor in given):
            raise RuntimeError(f"{name} was given tensors on two devices")


class Kernels(TorchDispatchMode):
    """Notes the kernels, forward and backward, that CUDA has in no deterministic form."""

    def __init__(self):
        super().__init__()
        self.unrepeatable = set()

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        name = function.overloadpacket.__name__
        if (
            any(part in name for part in UNREPEATABLE)
            or name in ("put", "put_")
            or (name == "cumsum" and args[0].is_floating_point())
            or (name == "bincount" and len(tensors_in((args, kwargs))) > 1)
        ):
            self.unrepeatable.add(name)
        return function(*args, **(kwargs or {}))


def train_elsewhere(run, text, folder):
    """Train for a step an epoch, stop, resume and predict. Return the unrepeatable kernels."""
    with Elsewhere(), Kernels() as kernels:
        epochs = train(run.replace(epochs=2), [text], ELSEWHERE, folder / "state", folder)
        next(epochs), next(epochs)
        [(_, resolver)] = train(run.replace(epochs=2), [text], ELSEWHERE, folder / "state", folder)
        assert all(map(is_marked, resolver.parameters()))
        assert len(resolver.predict([text])) == 1
    return kernels.unrepeatable


@pytest.mark.parametrize(
    "settings",
    [
        *({"model": model} for model in BUILT_IN),
        {"order": 2, "word_match": True, "lstm": 8, "average": 0.9, "crops": 1},
        {"model": "corefqa", "gold_mentions": True, "pretraining": 1},
        {"model": "s2e+se_ct", "graph": "shuffled", "mechanism": "edges"},
        *({"model": "s2e+se_ct", "graph": graph} for graph in ("distance", "gold-overlap")),
        {"model": "s2e+se_ct", "graph": "gold-transitions"},
        {"encoder": "bert"},
        {"encoder": "roberta", "adapters": 2},
        {"encoder": "longformer", "trained_layers": 2},
    ],
    ids=str,
)
def test_a_model_trains_on_another_device_with_repeatable_kernels(settings, small, tiny, tmp_path):
    if "encoder" in settings:
        settings = settings | {"encoder": tiny(settings["encoder"])}
    assert train_elsewhere(small(link_bias=5, **settings), STORY, tmp_path) == set()


def with_sentence_scores(name, scores):
    register(name)(type("Mine", (resolver_class("s2e"),), {"sentence_scores": scores}))
    return name


def test_a_tensor_made_without_its_device_is_noticed(small, short, tmp_path):
    model = with_sentence_scores("astray", lambda self, words, spans, _: torch.zeros(len(spans)))
    with pytest.raises(RuntimeError, match="two devices"):
        train_elsewhere(small(model=model), short, tmp_path)


def test_an_unrepeatable_kernel_is_noticed(small, short, tmp_path):
    model = with_sentence_scores("summing", lambda self, words, *_: words.cumsum(0).mean())
    assert train_elsewhere(small(model=model), short, tmp_path) == {"cumsum"}


def test_training_and_predicting_demand_deterministic_kernels_and_do_not_just_warn(small, fit):
    modes = set()

    def note(self, words, *_):
        strict = not torch.is_deterministic_algorithms_warn_only_enabled()
        modes.add((self.training, torch.are_deterministic_algorithms_enabled() and strict))
        return words.new_zeros(())

    resolver = fit(small(model=with_sentence_scores("noting", note)))
    resolver.predict([Document("d", ("Hi",), (0,))])
    assert modes == {(True, True), (False, True)}
    assert not torch.are_deterministic_algorithms_enabled()
