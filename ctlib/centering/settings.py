"""The choices that Centering Theory leaves open."""

from collections.abc import Callable
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from ctlib.document import Document, Mention
from ctlib.options import Options

# Stored scores are keyed by this. Raise it with any change that can move a score.
VERSION = 1
WEIGHTS = ("grammatical", "semantic", "linear", "information", "random")

Weight = Callable[[Document, Mention], float]


class Recency(Options):
    """A memory of earlier utterances: W(n) = forget(W(n-1)) ⊕ gate ⊗ weight(n-1).

    Cb(n) is the entity with the largest positive W. Give either `decay` or `window`.
    """

    decay: float | None = Field(default=None, ge=0, le=1)
    """Each remembered weight x becomes max(0, decay * x + bias). `fit_recency` fits both."""
    bias: float = Field(default=0.0, ge=-100, le=100)
    """Without one, forgetting is exponential."""
    window: int | None = Field(default=None, ge=1)
    """Remember this many utterances in full, and nothing before them."""
    semiring: Literal["sum-product", "max-product"] = "sum-product"
    """Whether a new weight is added to the remembered one, or replaces it if larger."""
    gate: Literal["one", "present", "plain"] = "one"
    """With "one", the paper read literally, Cb(n) need not occur in utterance n. With "present" it
    must. With "plain", an entity of n-1 enters the memory only if it occurs in n."""

    @model_validator(mode="after")
    def _one_way_to_forget(self) -> Self:
        if (self.decay is None) == (self.window is None):
            raise ValueError("recency needs either decay or window, and not both")
        if self.window and self.bias:
            raise ValueError("bias goes with decay, not with window")
        return self

    @property
    def signature(self) -> str:
        """Every field, in one short string."""
        forget = f"decay={self.decay},bias={self.bias}"
        if self.window:
            forget = f"window={self.window}"
        return f"{forget},{self.semiring},gate={self.gate}"


class Settings(Options):
    """How to find centers and score them."""

    weight: str | Weight = "grammatical"
    """How mentions rank: by "grammatical" or "semantic" role, in "linear" order, by "information"
    status, or at "random". In Python, also a function of a document and a mention that returns a
    positive number, larger for a more salient one."""
    aggregate: Literal["max", "sum"] = "max"
    """How an entity's weight in a sentence follows from those of its mentions."""
    candidates: Literal["cluster-only", "include-singleton"] = "cluster-only"
    """The entities with two or more mentions in the document, or all. Where singletons are not
    annotated, nouns and pronouns stand in for them."""
    nulls: Literal["skip", "keep"] = "skip"
    """What to do with a sentence that has no candidate."""
    window: int | None = Field(default=None, ge=2)
    """Score blocks of this many sentences, instead of whole documents."""
    permutations: int = Field(default=1000, ge=1)
    """How many random orders a discourse of over five utterances is compared with."""
    seed: int = Field(default=0, ge=0)
    """With the document, decides those orders, and the random weight."""
    recency: Recency | None = None
    """Lets Cb look further back than one utterance."""
    unit: Literal["sentence", "clause"] = "sentence"
    """What counts as an utterance. Shuffles and windows still take whole sentences."""
    realisation: Literal["direct", "indirect"] = "direct"
    """With "indirect", an entity that a bridging mention implies joins Cf, in last place."""

    @field_validator("weight", mode="before")
    @classmethod
    def _known_weight(cls, weight: Any) -> Any:
        if not (callable(weight) or weight in WEIGHTS):
            raise ValueError(f"weight must be one of {', '.join(WEIGHTS)}, not {weight!r}")
        return weight

    @property
    def cacheable(self) -> bool:
        """Whether the signature determines the scores. A function's name does not."""
        return not callable(self.weight)

    @property
    def signature(self) -> str:
        """The algorithm's version and the settings, in one string. It names stored scores."""
        fields = {"centering": VERSION, **dict(self)}
        for name in ("unit", "realisation"):
            if fields[name] == Settings.model_fields[name].default:
                del fields[name]
        if callable(self.weight):
            fields["weight"] = f"function({getattr(self.weight, '__name__', 'unnamed')})"
        fields["window"] = self.window or "none"
        fields["recency"] = self.recency.signature if self.recency else "none"
        return "|".join(f"{name}:{value}" for name, value in fields.items())


DEFAULTS = Settings()
