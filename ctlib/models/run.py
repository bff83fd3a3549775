"""The settings that determine a trained resolver. Importing this does not load torch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from ctlib.errors import InputError
from ctlib.migrations import FIRST_SETTINGS
from ctlib.models.registry import BUILT_IN, admit, check_model, extends
from ctlib.options import Options

PRECISIONS = ("auto", "float32", "bfloat16", "int8")  # Like the device, no setting of a run.
# spaCy's medium pipeline will not do: its pruned table gives unlike words one vector.
ENCODERS = {"contextual": "FacebookAI/roberta-base", "static": "en_core_web_lg", "one-hot": ""}
GIVEN_GRAPHS = ("distance", "gold-transitions", "gold-overlap")  # The model chooses no centers.

_OF_CENTERS = ("heads", "centers", "threshold", "own_centers")
_OF_ONE_MODEL = {
    "s2e+se_ct": (*_OF_CENTERS, "graph", "mechanism", "side"),
    "c2f+vote": ("members", "partner", "partner_layers"),
    "corefqa": ("reader", "reader_layers", "reach", "questions"),
}

# Not strict, since YAML gives a list for a tuple, and text for 5e-4.
Layers = Annotated[tuple[NonNegativeInt, ...], Field(strict=False)]
Rate = Annotated[float, Field(gt=0, strict=False)]
Share = Annotated[float, Field(gt=0, le=1)]
Probability = Annotated[float, Field(ge=0, lt=1)]


class Run(Options):
    """How to train one resolver."""

    model: str = "c2f"
    """c2f, c2f+vote, s2e, s2e+se, s2e+se_ct, incremental, corefqa, or one that you registered."""
    gold_mentions: bool = False
    """Link the annotated mentions instead of finding mentions."""

    embedding: Literal["contextual", "static", "one-hot"] = "contextual"
    """How words become vectors."""
    encoder: str = ""
    """A transformers name or folder (FacebookAI/roberta-base if empty). For static words, a spaCy
    pipeline (en_core_web_lg if empty) or a GloVe text file, such as glove.840B.300d.txt."""
    layers: Layers = (1, 8, 10)
    """The encoder's layers that are joined. Those above the last are dropped."""
    window: Annotated[int, Field(ge=8)] = 512
    """Subwords that a transformer reads at once."""
    overlap: NonNegativeInt = 128
    """Subwords that adjacent windows share."""
    trained_layers: NonNegativeInt = 0
    """How many top layers of the encoder train; all of them train the embeddings too. With 0 and
    no adapters, the encoder is frozen and its features are cached."""
    adapters: NonNegativeInt = 0
    """The rank of adapters that train in place of the encoder's own weights: in every layer, or in
    the top trained_layers."""
    lstm: NonNegativeInt = 0
    """Size of a bidirectional LSTM over the words, which gives static and one-hot words context."""

    hidden: PositiveInt = 128
    """Size of each part of a span."""
    ffnn: PositiveInt = 128
    """Size of C2F's feed-forward networks."""
    width: PositiveInt = 30
    """The longest mention, in words."""
    ratio: Share = 0.25
    """Spans kept for each word."""
    antecedents: PositiveInt = 16
    """C2F and CorefQA: the length of each span's shortlist."""
    order: Annotated[int, Field(ge=1, le=2)] = 1
    """C2F: 2 for second-order inference."""
    word_match: bool = False
    """C2F: add features for the words that two spans share."""
    link_bias: Annotated[float, Field(ge=-100, le=100)] = 0.0
    """Added to each link's score when predicting, to trade precision for recall."""

    members: PositiveInt = 2
    """c2f+vote: how many C2F heads vote."""
    partner: str = ""
    """c2f+vote: a second, frozen transformer that every other head reads."""
    partner_layers: Layers = (1, 8, 10)
    """c2f+vote: the partner's layers that are joined."""

    heads: PositiveInt = 8
    """s2e+se_ct: attention heads."""
    centers: PositiveInt = 5
    """s2e+se_ct: the size of Cf."""
    threshold: Probability = 0.4
    """s2e+se_ct: the cosine above which two centers are the same."""
    own_centers: bool = True
    """s2e+se_ct: compare centers in a projection of their own. Without it nearly all match."""
    graph: Literal["learned", "shuffled", "distance", "gold-transitions", "gold-overlap"] = (
        "learned"
    )
    """s2e+se_ct: the learned graph, or a control. A gold one reads the annotation to predict."""
    mechanism: Literal["aggregation", "edges"] = "aggregation"
    """s2e+se_ct: how the graph reaches a pair's score. edges learns a score for each kind."""
    side: Literal["candidate", "query", "both"] = "candidate"
    """s2e+se_ct: whose sentence is aggregated over the graph."""

    reader: str = "distilbert/distilbert-base-cased-distilled-squad"
    """CorefQA: the question-answering model."""
    reader_layers: NonNegativeInt = 2
    """CorefQA: the reader's top layers that train."""
    reach: PositiveInt = 40
    """CorefQA: words read on each side of a mention."""
    questions: PositiveInt = 12
    """CorefQA: questions in a training step."""

    fraction: Share = 1.0
    """The share of the training documents that is used. The seed chooses which."""
    seed: NonNegativeInt = 0
    """Decides every random choice in training."""
    epochs: PositiveInt = 20
    """Passes over the training documents. Each is a checkpoint."""
    pretraining: NonNegativeInt = 0
    """Earlier epochs that train Incremental as C2F, or CorefQA's proposal alone."""
    crops: NonNegativeInt = 0
    """Random excerpts of two to ten sentences that join each step, for a model that must serve
    short texts. It also keeps eight more spans than ratio allows."""
    learning_rate: Rate = 1e-3
    """Of the head."""
    encoder_learning_rate: Rate = 2e-5
    """Of any transformer that trains."""
    dropout: Probability = 0.15
    """Dropout on the word vectors, and in s2e's projections."""
    average: Probability = 0.0
    """The decay of a running mean of the weights, which then predicts."""
    copies: NonNegativeInt = 0
    """Shuffled copies of each test document that every checkpoint reads, for the calibrated
    score."""

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self:
        """A run from notebook parameters or a file."""
        return cls(**{str(name): value for name, value in settings.items()})

    @classmethod
    def stored(cls, settings: Mapping[str, Any]) -> Self:
        """The run that a record describes. Its model need not be registered in this process."""
        settings = {**FIRST_SETTINGS, **settings}
        admit(settings["model"])
        return cls.of(settings)

    def identity(self) -> dict[str, Any]:
        """The settings that a run's id is made from. No default takes part in them."""
        foreign = self._foreign()
        own = {name: value for name, value in self if name not in foreign}
        return {name: value for name, value in own.items() if value != FIRST_SETTINGS[name]}

    def essential(self) -> Self:
        """The run with each setting that it never reads at a fixed value."""
        if self.model not in BUILT_IN:  # A user's own model may read any.
            return self
        s2e = self.model.startswith("s2e")
        reader = self.model == "corefqa"
        read = {
            "layers": self.embedding == "contextual",
            "window": self.transformers(),
            "overlap": self.transformers(),
            "partner_layers": self.partner,
            "encoder_learning_rate": self.fine_tuned or (reader and self.reader_layers),
            "ffnn": not s2e and not reader,
            "antecedents": not s2e and (self.model != "incremental" or self.pretraining),
            "ratio": not self.gold_mentions,
        }
        return self.replace(**{name: FIRST_SETTINGS[name] for name in read if not read[name]})

    def pretrained(self) -> dict[str, str]:
        """The settings that name a pretrained part which this run uses."""
        parts = {"encoder": self.encoder, "partner": self.partner}
        if self.model == "corefqa":
            parts["reader"] = self.reader
        return {setting: name for setting, name in parts.items() if name}

    def transformers(self) -> dict[str, str]:
        """The pretrained parts that are transformers, and not static vectors."""
        parts = self.pretrained()
        if self.embedding == "static":
            del parts["encoder"]
        return parts

    def work(self) -> float:
        """A rough cost of an epoch on one word, in millions of products, to compare runs by."""
        depth = max(1, *self.layers)
        reading = depth * _layer_work(self.encoder) * (self.embedding == "contextual")
        if self.fine_tuned:  # A gradient costs two passes through the layers that train.
            reading *= 1 + 2 * min(1, (self.trained_layers or depth) / depth)
        else:  # Features are computed once for all epochs.
            reading /= self.pretraining + self.epochs
        head = self.hidden / 40
        if self.model == "c2f+vote":
            head *= self.members
        if self.model == "corefqa":
            head += 3 * (1 + self.reader_layers) * _layer_work(self.reader)
        return reading + head

    @property
    def fine_tuned(self) -> bool:
        """Whether the encoder learns too, through adapters or in its own weights."""
        return bool(self.adapters or self.trained_layers)

    @property
    def control(self) -> str | None:
        """The intervention that keeps this run out of the main comparisons, if any."""
        graph = f"a {self.graph} graph"
        if self.mechanism == "edges":
            graph = f"edge scores on {graph}"
        interventions = {
            "gold mentions": self.gold_mentions,
            graph: self.graph != "learned",
            "aggregation on the query side": self.side == "query",
            "aggregation on both sides": self.side == "both",
        }
        return " and ".join(name for name, made in interventions.items() if made) or None

    def describe(self) -> str:
        """A phrase that says what is trained, and on how much."""
        share = "all" if self.fraction == 1 else f"{100 * self.fraction:g}% of the"
        phrase = f"{self._model_in_words()} on {self._encoder_in_words()}, "
        phrase += f"trained for {_counted(self.epochs, 'epoch')} on {share} training documents"
        if self.control:
            phrase += f", with {self.control}"
        return phrase

    def _model_in_words(self) -> str:
        titles = {"incremental": "Incremental", "corefqa": "CorefQA", "c2f": "C2F"}
        order = {1: "", 2: "second-order "}[self.order]
        if self.model == "c2f+vote":
            return f"a vote of {_counted(self.members, f'{order}C2F head')}"
        return order + titles.get(self.model, self.model)

    def _encoder_in_words(self) -> str:
        kinds = {"contextual": "frozen ", "static": "the static vectors of "}
        kind = "fine-tuned " if self.fine_tuned else kinds.get(self.embedding, "one-hot words")
        words = kind + Path(self.encoder).name
        if self.adapters:
            words += f" (adapters of rank {self.adapters})"
        if self.partner:
            words += f" and frozen {Path(self.partner).name}"
        return words

    def _foreign(self) -> set[str]:
        """The settings that belong to another model or graph, and so name no new run."""
        foreign: set[str] = set()
        if self.graph in GIVEN_GRAPHS:
            foreign.update(_OF_CENTERS)
        for model, settings in _OF_ONE_MODEL.items():
            if self.model in BUILT_IN and self.model != model:
                foreign.update(settings)
        return foreign

    @model_validator(mode="after")
    def _settle(self) -> Self:
        """Fill in the settings that follow from others, and refuse those that clash."""
        check_model(self.model)
        settings = vars(self)
        for name in self._foreign():
            settings[name] = type(self).model_fields[name].default
        if self.model not in BUILT_IN and not extends(self.model, "s2e+se_ct"):
            # Every setting is in the id of a user's model; s2e+se_ct's defaults must not move it.
            for name in set(_OF_CENTERS) - self.model_fields_set - self._foreign():
                settings[name] = FIRST_SETTINGS[name]
        if not self.encoder or self.embedding == "one-hot":
            settings["encoder"] = ENCODERS[self.embedding]
        self._refuse_clashes()
        return self

    def _refuse_clashes(self) -> None:
        if not (self.layers and self.partner_layers):
            raise InputError("layers and partner_layers must each name a layer")
        if self.overlap > self.window // 2:
            raise InputError(f"overlap must be at most half the window of {self.window}")
        if self.partner and self.members < 2:
            raise InputError("a partner needs at least 2 members")
        if self.fine_tuned and self.embedding != "contextual":
            raise InputError("adapters and trained_layers need the contextual embedding")
        if self.model not in BUILT_IN:
            return
        if "heads" not in self._foreign() and self.hidden % self.heads:
            raise InputError(f"heads must divide hidden, which is {self.hidden}")
        if self.mechanism == "edges" and self.side != "candidate":
            raise InputError("side is a setting of the mechanism aggregation")
        if not self.model.startswith("c2f") and (self.order > 1 or self.word_match):
            raise InputError("order and word_match are settings of the model c2f")


def _layer_work(transformer: str) -> float:
    """A layer's millions of weights, going by the name so that nothing is downloaded."""
    return 12.6 if "large" in Path(transformer).name.lower() else 7.1


def _counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"
