"""Frozen records of settings. Their fields give the checks, the flags and the help."""

import difflib
from collections.abc import Iterable
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from ctlib.errors import InputError


class Options(BaseModel):
    """Settings that are checked when they are made. A mistake is an `InputError`."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        strict=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
    )

    def __init__(self, /, **settings: Any) -> None:
        # NumPy's numbers come out of every DataFrame, and strict checks would refuse them.
        plain = {name: _python(value) for name, value in settings.items()}
        try:
            super().__init__(**plain)
        except ValidationError as error:
            raise InputError(explain(error, type(self).model_fields)) from None

    def replace(self, **changes: Any) -> Self:
        """A copy with these changes, checked again."""
        return type(self)(**dict(self) | changes)


def explain(error: ValidationError, known: Iterable[str] = ()) -> str:
    """Pydantic's first complaint, as a sentence that names the setting."""
    fault = error.errors()[0]
    if fault["type"] == "value_error":
        return str(fault["ctx"]["error"])
    name = str(fault["loc"][0])
    if fault["type"] == "extra_forbidden":
        return f"unknown setting {name!r}{suggestion(name, known)}"
    rule = fault["msg"].replace("Input should", "must")
    return f"{name} {rule}, not {fault['input']!r}"


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about a misspelt name."""
    close = difflib.get_close_matches(name, list(known), n=1)
    if not close:
        return ""
    return f"; did you mean {close[0]!r}?"


def whole_number(name: str, value: Any, least: int) -> int:
    """An argument as an int, if it is a whole number of at least `least`."""
    number = _python(value)
    if type(number) is not int or number < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return number


def _python(value: Any) -> Any:
    if type(value).__module__ == "numpy":
        return value.tolist()
    return value
