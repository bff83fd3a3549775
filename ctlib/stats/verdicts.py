"""An estimate with its interval, and whether it makes a claim hold, fail or stay undecided."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import isnan, nan
from typing import Literal

from ctlib.errors import InputError

Verdict = Literal["holds", "fails", "absent", "undecided"]


def number(value: float, spec: str = ".1f") -> str:
    """A number as text: with a real minus sign, none on a zero, and "undefined" for NaN."""
    if isnan(value):
        return "undefined"
    text = format(value, spec)
    if not set(text) & set("123456789") and "0" in text:
        return text.lstrip("+-")
    return text.replace("-", "−")


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval, whose ends are NaN where the data cannot give one.

    `error` is how far another seed may move an end: twice its Monte Carlo standard error.
    """

    value: float
    low: float = nan
    high: float = nan
    error: float = 0.0

    @property
    def detectable(self) -> float:
        """The smallest true difference that an interval this wide detects four times in five."""
        return (self.high - self.low) / 2 * (1.96 + 0.84) / 1.96

    def __sub__(self, constant: float) -> "Estimate":
        return Estimate(
            self.value - constant, self.low - constant, self.high - constant, self.error
        )

    def __format__(self, spec: str) -> str:
        value, low, high = (number(x, spec or ".3g") for x in (self.value, self.low, self.high))
        if isnan(self.value):
            return value
        if isnan(self.low):
            return f"{value} [no interval]"
        return f"{value} [{low}, {high}]"


@dataclass(frozen=True)
class Condition:
    """That the quantity called `name` lies on one `side` of a `threshold`.

    An `obstacle` is a sentence that says why the data cannot test this, whatever the estimate.
    An effect that does not hold is absent if its interval lies within `margin` of the threshold.
    """

    name: str
    estimate: Estimate
    side: Literal[">", "<"]
    threshold: float = 0
    obstacle: str = ""
    margin: float = 0

    def __post_init__(self) -> None:
        if self.side not in (">", "<"):
            raise InputError(f"side must be '>' or '<', not {self.side!r}")

    @property
    def verdict(self) -> Verdict:
        """Decided only by an interval that lies on one side, whatever the resampling's seed."""
        gap = self.estimate - self.threshold
        low, high = gap.low - gap.error, gap.high + gap.error
        clearly = {">": low > 0, "<": high < 0}
        if self.obstacle:
            return "undecided"
        if clearly[self.side]:
            return "holds"
        if -self.margin < low and high < self.margin:
            return "absent"
        if any(clearly.values()):
            return "fails"
        return "undecided"


def verdict(conditions: Iterable[Condition]) -> Verdict:
    """A claim holds when all its conditions do, and fails when one does. Absent is failing."""
    verdicts = {condition.verdict for condition in conditions}
    if "fails" in verdicts:
        return "fails"
    if "absent" in verdicts:
        return "absent"
    return "holds" if verdicts == {"holds"} else "undecided"
