"""Whether a claim holds, fails or is undecided."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ctlib.errors import InputError
from ctlib.stats.intervals import Estimate

Verdict = Literal["holds", "fails", "absent", "undecided"]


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
        low, high = gap.low - gap.error, gap.high + gap.error  # type: ignore[attr-defined]
        if self.obstacle:
            return "undecided"
        if low > 0 if self.side == ">" else high < 0:
            return "holds"
        if -self.margin < low and high < self.margin:
            return "absent"
        return "fails" if low > 0 or high < 0 else "undecided"


def verdict(conditions: Iterable[Condition]) -> Verdict:
    """A claim holds when all its conditions do, and fails when one does. Absent is failing."""
    verdicts = {condition.verdict for condition in conditions}
    if "fails" in verdicts:
        return "fails"
    if "absent" in verdicts:
        return "absent"
    return "holds" if verdicts == {"holds"} else "undecided"
