"""The flags that several commands share, and those that a record of settings gives."""

from collections.abc import Collection
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from cyclopts import Parameter
from typing_extensions import TypedDict

from ctlib.models.run import PRECISIONS
from ctlib.options import Options

Json = Annotated[bool, Parameter(help="Print JSON instead of a table.")]
Force = Annotated[bool, Parameter(help="Replace an output file that ctlib did not write.")]
Device = Annotated[str | None, Parameter(help="auto, cpu, cuda or cuda:N.")]
Precision = Annotated[str | None, Parameter(choices=PRECISIONS, help="Of a resolver's encoder.")]
Model = Annotated[str | None, Parameter(help="A saved model's folder, instead of the shipped one.")]
StoreFolder = Annotated[str, Parameter(help="The folder of your own results.")]
Params = Annotated[str | None, Parameter(name="-f", help="A YAML file of parameters.")]
Split = Annotated[
    Literal["train", "dev", "test"] | None,
    Parameter(help="The part to read: by default test of a named corpus, and all of a folder."),
]
WordColumn = Annotated[int | None, Parameter(help="The words' column in CoNLL files, from 1.")]
NO_FLAGS: dict[str, Any] = {}


def flags_of(model: type[Options], without: Collection[str] = (), name: str = "*") -> Any:
    """A type that adds a flag for each setting of `model`. Its value has those that were given."""
    flags = {}
    for setting, field in model.model_fields.items():
        kind: Any = field.annotation
        if get_origin(kind) in (Union, UnionType):  # Nobody can type the rest: None or a function.
            kind = get_args(kind)[0]
        flag = Parameter(
            help=" ".join(str(field.description).split()),
            show_default=field.default not in (None, "") and str(field.default),
            consume_multiple=get_origin(kind) is tuple,
            negative=None if kind is bool else (),
        )
        if isinstance(kind, type) and issubclass(kind, Options):
            flags[setting] = flags_of(kind, name=setting)
        elif setting not in without:
            flags[setting] = Annotated[kind, flag]
    given = TypedDict(model.__name__, flags, total=False)  # type: ignore[misc]
    return Annotated[given, Parameter(name=name, group=model.__name__, show_default=False)]
