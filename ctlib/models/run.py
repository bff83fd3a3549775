"""The settings that determine a trained resolver. Importing this does not load torch."""

import difflib
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

from ctlib.errors import InputError
from ctlib.models.registry import BUILT_IN, admit, check_model

PRECISIONS = ("auto", "float32", "bfloat16", "int8")  # Like the device, no setting of a run.
# spaCy's medium pipeline will not do: its pruned table gives unlike words one vector.
ENCODERS = {"contextual": "FacebookAI/roberta-base", "static": "en_core_web_lg", "one-hot": ""}
GOLD_GRAPHS = ("gold-transitions", "gold-overlap")
GIVEN_GRAPHS = ("distance", *GOLD_GRAPHS)  # The model chooses no centers for these.
_CHOICES = {
    "embedding": ENCODERS,
    "graph": ("learned", "shuffled", *GIVEN_GRAPHS),
    "mechanism": ("aggregation", "edges"),
    "side": ("candidate", "query", "both"),
}

# Settings that one model alone reads. Elsewhere they are reset, so that they name no new run.
_CHOOSE_CENTERS = ("heads", "centers", "threshold", "own_centers")
_OWNERS = {
    **dict.fromkeys((*_CHOOSE_CENTERS, "graph", "mechanism", "side"), "s2e+se_ct"),
    **dict.fromkeys(("members", "partner", "partner_layers"), "c2f+vote"),
    **dict.fromkeys(("reader", "reader_layers", "reach", "questions"), "corefqa"),
}
_SHARES = {"fraction", "ratio"}
_PROBABILITIES = {"dropout", "average", "threshold"}
_MAY_BE_ZERO = {"seed", "overlap", "trained_layers", "lstm", "pretraining", "reader_layers"}
_MAY_BE_ZERO |= {"adapters", "crops", "copies"}


@dataclass(frozen=True, kw_only=True)
class Run:
    """How to train one resolver. The manual's page on resolvers describes each setting.

    Stored runs are keyed by the settings that differ from these defaults, so a new setting may
    be added, but a default may never change.
    """

    model: str = "c2f"
    gold_mentions: bool = False
    # Words
    embedding: str = "contextual"
    encoder: str = ""
    layers: tuple[int, ...] = (1, 8, 10)
    window: int = 512
    overlap: int = 128
    trained_layers: int = 0
    adapters: int = 0
    lstm: int = 0
    # Spans and pairs
    hidden: int = 128
    ffnn: int = 128
    width: int = 30
    ratio: float = 0.25
    antecedents: int = 16
    order: int = 1
    word_match: bool = False
    link_bias: float = 0.0
    # The heads of c2f+vote
    members: int = 2
    partner: str = ""
    partner_layers: tuple[int, ...] = (1, 8, 10)
    # The transition graph of s2e+se_ct
    heads: int = 8
    centers: int = 5
    threshold: float = 0.8
    own_centers: bool = False
    graph: str = "learned"
    mechanism: str = "aggregation"
    side: str = "candidate"
    # The questions of CorefQA
    reader: str = "distilbert/distilbert-base-cased-distilled-squad"
    reader_layers: int = 2
    reach: int = 40
    questions: int = 12
    # Training
    fraction: float = 1.0
    seed: int = 0
    epochs: int = 20
    pretraining: int = 0
    crops: int = 0
    learning_rate: float = 1e-3
    encoder_learning_rate: float = 2e-5
    dropout: float = 0.15
    average: float = 0.0
    # Shuffled copies of each test document that every checkpoint reads, for the calibrated score
    copies: int = 0

    def __post_init__(self) -> None:
        check_model(_checked("model", self.model, ""))
        ours = self.model in BUILT_IN  # A user's own model may read any setting.
        for field in fields(self):
            value = _checked(field.name, getattr(self, field.name), field.default)
            used = _OWNERS.get(field.name, self.model) == self.model or not ours
            if field.name in _CHOOSE_CENTERS and self.graph in GIVEN_GRAPHS:
                used = False
            object.__setattr__(self, field.name, value if used else field.default)
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise InputError(
                    f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}"
                )
        if not self.encoder or self.embedding == "one-hot":
            object.__setattr__(self, "encoder", ENCODERS[self.embedding])
        if self.overlap > self.window // 2:
            raise InputError(f"overlap must be at most half the window of {self.window}")
        chooses = self.model == "s2e+se_ct" and self.graph not in GIVEN_GRAPHS
        if chooses and self.hidden % self.heads:
            raise InputError(f"heads must divide hidden, which is {self.hidden}")
        if ours and self.mechanism == "edges" and self.side != "candidate":
            raise InputError("side is a setting of the mechanism aggregation")
        if ours and self.model not in ("c2f", "c2f+vote") and (self.order > 1 or self.word_match):
            raise InputError("order and word_match are settings of the model c2f")
        if self.partner and self.members < 2:
            raise InputError("a partner needs at least 2 members")
        if self.fine_tuned and self.embedding != "contextual":
            setting = "adapters" if self.adapters else "trained_layers"
            raise InputError(f"{setting} needs the contextual embedding")

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self:
        """A run from notebook parameters or a file. An unknown or ill-typed setting is named."""
        names = [field.name for field in fields(cls)]
        for name in settings:
            if name not in names:
                near = difflib.get_close_matches(str(name), names, n=1)
                hint = f"did you mean {near[0]!r}?" if near else f"known: {', '.join(names)}"
                raise InputError(f"unknown training setting {name!r}; {hint}")
        return cls(**settings)

    @classmethod
    def stored(cls, settings: Mapping[str, Any]) -> Self:
        """The run in a store's record, whose model need not be registered in this process."""
        admit(settings.get("model", cls.model))
        return cls.of(settings)

    def changes(self) -> dict[str, Any]:
        """The settings that differ from the defaults."""
        values = ((field, getattr(self, field.name)) for field in fields(self))
        return {field.name: value for field, value in values if value != field.default}

    def pretrained(self) -> dict[str, str]:
        """The settings that name a pretrained part which this run uses."""
        reader = self.reader if self.model == "corefqa" else ""
        parts = {"encoder": self.encoder, "partner": self.partner, "reader": reader}
        return {setting: name for setting, name in parts.items() if name}

    def transformers(self) -> dict[str, str]:
        """The pretrained parts that are transformers, and not static vectors."""
        parts = self.pretrained().items()
        return {s: name for s, name in parts if s != "encoder" or self.embedding == "contextual"}

    @property
    def fine_tuned(self) -> bool:
        """Whether the encoder learns too, through adapters or in its own weights."""
        return bool(self.adapters or self.trained_layers)

    @property
    def control(self) -> str | None:
        """The intervention that keeps this run out of the main comparisons, if any."""
        edges = "edge scores on " * (self.mechanism == "edges")
        changes = {
            "gold mentions": self.gold_mentions,
            f"{edges}a {self.graph} graph": self.graph != "learned",
            "aggregation on the query side": self.side == "query",
            "aggregation on both sides": self.side == "both",
        }
        return " and ".join(name for name, made in changes.items() if made) or None

    def describe(self) -> str:
        """A phrase that says what is trained, and on how much."""
        source = Path(self.encoder).name
        words = {
            "contextual": f"{'fine-tuned' if self.fine_tuned else 'frozen'} {source}",
            "static": f"the static vectors of {source}",
            "one-hot": "one-hot words",
        }[self.embedding]
        if self.adapters:
            words += f" (adapters of rank {self.adapters})"
        if self.partner:
            words += f" and frozen {Path(self.partner).name}"
        model = {"c2f": "C2F", "incremental": "Incremental", "corefqa": "CorefQA"}
        order = "second-order " if self.order == 2 else ""
        name = order + model.get(self.model, self.model)
        if self.model == "c2f+vote":
            name = f"a vote of {self.members} {order}C2F head{'s' * (self.members > 1)}"
        share = "all" if self.fraction == 1 else f"{100 * self.fraction:g}% of the"
        return (
            f"{name} on {words}, trained for {self.epochs} "
            f"epoch{'s' * (self.epochs > 1)} on {share} training documents"
            + (f", with {self.control}" if self.control else "")
        )


def _checked(name: str, value: Any, default: Any) -> Any:
    """The value in the type of its default, if it is of that kind and in range."""
    if isinstance(default, tuple):
        listed = isinstance(value, list | tuple) and value
        if listed and all(type(layer) is int and layer >= 0 for layer in value):
            return tuple(value)
        raise InputError(f"{name} must be a list of layer numbers from 0, not {value!r}")
    if isinstance(default, float) and type(value) is int:
        value = float(value)
    if type(value) is not type(default):
        kind = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
        cause = f"{name} must be {kind[type(default)]}, not {value!r}"
        if isinstance(value, str) and re.fullmatch(r"\d+e-\d+", value):
            cause += f"; in YAML, write {value.replace('e', '.0e')}"
        raise InputError(cause)
    if not isinstance(default, bool | str):
        _check_range(name, value)
    return value


def _check_range(name: str, value: Any) -> None:
    if name in _SHARES:
        allowed, rule = 0 < value <= 1, "above 0 and at most 1"
    elif name in _PROBABILITIES:
        allowed, rule = 0 <= value < 1, "at least 0 and below 1"
    elif name == "order":
        allowed, rule = value in (1, 2), "1 or 2"
    elif name == "window":
        allowed, rule = value >= 8, "at least 8"
    elif name == "link_bias":
        allowed, rule = abs(value) <= 100, "from -100 to 100"
    elif name in _MAY_BE_ZERO:
        allowed, rule = value >= 0, "at least 0"
    else:
        allowed, rule = 0 < value < math.inf, "above 0"
    if not allowed:
        raise InputError(f"{name} must be {rule}, not {value!r}")
