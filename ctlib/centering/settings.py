"""The choices that Centering Theory leaves open."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from ctlib.document import Document, Mention
from ctlib.errors import InputError

# Cached scores are keyed by this. Raise it with any change that can move a score.
VERSION = 1

Weight = Callable[[Document, Mention], float]


def _choice(name: str, value: object, *choices: str) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}")


def whole_number(name: str, value: Any, least: int) -> int:
    """Check that `value` is an integer of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def _number(name: str, value: Any, least: float, most: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not least <= float(value) <= most:
        raise InputError(f"{name} must be a number from {least} to {most}, not {value!r}")
    return float(value)


@dataclass(frozen=True, kw_only=True)
class Recency:
    """A memory of earlier utterances: W(n) = forget(W(n-1)) ⊕ gate ⊗ weight(n-1).

    Give either `decay` or `window`:

    - `decay` and `bias` are a one-layer network, forget(x) = max(0, decay * x + bias), applied
      to each remembered entity. Without a bias that is exponential decay; `fit_recency` fits both.
    - `window` remembers that many utterances in full, and nothing before them.

    `semiring` is "sum-product" or "max-product". Cb(n) is the entity with the largest positive W,
    under one of three gates:

    - "one": the paper's, read literally. Cb(n) need not occur in utterance n.
    - "present": the same memory, but Cb(n) is chosen among the entities of utterance n.
    - "plain": the plain theory's. An entity of n-1 enters the memory only if it occurs in n.
    """

    decay: float | None = None
    bias: float = 0.0
    window: int | None = None
    semiring: str = "sum-product"
    gate: str = "one"

    def __post_init__(self) -> None:
        _choice("semiring", self.semiring, "sum-product", "max-product")
        _choice("gate", self.gate, "one", "present", "plain")
        if (self.decay is None) == (self.window is None):
            raise InputError("recency needs either decay or window, and not both")
        # Store Python's own numbers, so that equal settings have equal signatures.
        object.__setattr__(self, "bias", _number("bias", self.bias, -100, 100))
        if self.window is None:
            object.__setattr__(self, "decay", _number("decay", self.decay, 0, 1))
        else:
            object.__setattr__(self, "window", whole_number("window", self.window, 1))
            if self.bias:
                raise InputError("bias goes with decay, not with window")

    @property
    def signature(self) -> str:
        """Every field, in one short string."""
        forget = f"window={self.window}" if self.window else f"decay={self.decay},bias={self.bias}"
        return f"{forget},{self.semiring},gate={self.gate}"


@dataclass(frozen=True)
class Settings:
    """How to find centers and score them.

    - `weight`: "grammatical", "semantic", or your own function of a document and a mention
      that returns a positive number, larger for a more salient mention.
    - `aggregate`: an entity weighs the "max" or the "sum" of its mentions in a sentence.
    - `candidates`: "cluster-only" keeps the entities with two or more mentions in the document;
      "include-singleton" keeps all, and adds nouns and pronouns where singletons are unannotated.
    - `nulls`: "skip" or "keep" the sentences that have no candidate.
    - `window`: score blocks of this many sentences, instead of whole documents.
    - `permutations`: how many random orders a discourse of over five utterances is compared with.
    - `seed`: with a document's id, decides those orders.
    - `recency`: lets Cb look further back than one utterance.
    """

    weight: str | Weight = "grammatical"
    aggregate: str = "max"
    candidates: str = "cluster-only"
    nulls: str = "skip"
    window: int | None = None
    permutations: int = 1000
    seed: int = 0
    recency: Recency | None = None

    def __post_init__(self) -> None:
        if not callable(self.weight):
            _choice("weight", self.weight, "grammatical", "semantic")
        _choice("aggregate", self.aggregate, "max", "sum")
        _choice("candidates", self.candidates, "cluster-only", "include-singleton")
        _choice("nulls", self.nulls, "skip", "keep")
        if self.window is not None:
            whole_number("window", self.window, 2)
        whole_number("permutations", self.permutations, 1)
        whole_number("seed", self.seed, 0)
        if not isinstance(self.recency, Recency | None):
            raise InputError(f"recency must be a Recency or None, not {self.recency!r}")

    @property
    def cacheable(self) -> bool:
        """Whether the signature determines the scores. A function's name does not."""
        return not callable(self.weight)

    @property
    def signature(self) -> str:
        """The algorithm's version and every setting, in one string."""
        own = f"function({getattr(self.weight, '__name__', type(self.weight).__name__)})"
        fields = {
            "centering": VERSION,
            "weight": self.weight if self.cacheable else own,
            "aggregate": self.aggregate,
            "candidates": self.candidates,
            "nulls": self.nulls,
            "window": self.window or "none",
            "permutations": self.permutations,
            "seed": self.seed,
            "recency": self.recency.signature if self.recency else "none",
        }
        return "|".join(f"{name}:{value}" for name, value in fields.items())


DEFAULTS = Settings()
