"""Whether a claim holds, fails or is undecided."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ctlib.errors import InputError
from ctlib.stats.intervals import Estimate

Verdict = Literal["holds", "fails", "undecided"]


@dataclass(frozen=True)
class Condition:
    """That the quantity called `name` lies on one `side` of a `threshold`.

    An `obstacle` is a sentence that says why the data cannot test this, whatever the estimate.
    """

    name: str
    estimate: Estimate
    side: Literal[">", "<"]
    threshold: float = 0
    obstacle: str = ""

    def __post_init__(self) -> None:
        if self.side not in (">", "<"):
            raise InputError(f"side must be '>' or '<', not {self.side!r}")

    @property
    def verdict(self) -> Verdict:
        """Decided only by an interval that lies wholly on one side."""
        if self.obstacle:
            return "undecided"
        if self.estimate.low > self.threshold:
            return "holds" if self.side == ">" else "fails"
        if self.estimate.high < self.threshold:
            return "holds" if self.side == "<" else "fails"
        return "undecided"


def verdict(conditions: Iterable[Condition]) -> Verdict:
    """A claim holds when all its conditions do, and fails when one does."""
    verdicts = {condition.verdict for condition in conditions}
    if "fails" in verdicts:
        return "fails"
    return "holds" if verdicts == {"holds"} else "undecided"
