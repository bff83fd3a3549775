"""How a page speaks of the score that its parameter `metric` names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from ctlib.centering import Settings
from ctlib.errors import InputError
from ctlib.folds import Folds
from ctlib.report.figures import METRIC_NAMES
from ctlib.report.text import listing, plain, say


@dataclass(frozen=True)
class Metric:
    """A `column` of `Study.scores`: a centering metric, or one of those of the reader's `own`."""

    column: str
    settings: Settings
    own: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.column not in (known := [*METRIC_NAMES, *self.own]):
            raise InputError(f"metric must be one of {', '.join(known)}, not {self.column!r}")

    @classmethod
    def of(
        cls, column: str, settings: Settings, study: Folds, scorers: Sequence[Callable[..., Any]]
    ) -> Self:
        """Try the scorers on gold, which names their columns and finds a mistake early."""
        if not scorers:
            return cls(column, settings)
        ours, every = (study.scores({"gold": "gold"}, settings, scorers=s) for s in ((), scorers))
        metric = cls(column, settings, tuple(every.columns.drop(ours.columns)))
        if not metric.percentile:
            say(
                f"This page follows {plain(column)}, which is no centering score. It sees whole "
                "documents in their real order, so it has no windows, and no calibrated or "
                "standardised form. What the page says of chance and of a ceiling does not apply."
            )
        return metric

    @property
    def percentile(self) -> bool:
        """Whether it is a centering score, and so has windows, a ceiling and a chance level."""
        return self.column in METRIC_NAMES

    @property
    def name(self) -> str:
        return METRIC_NAMES.get(self.column, self.column)

    @property
    def label(self) -> str:
        """For an axis."""
        return f"Centering score ({self.name})" if self.percentile else self.name

    @property
    def subject(self) -> str:
        """What rises or falls with F1."""
        return "centering" if self.percentile else self.name

    @property
    def phrase(self) -> str:
        """For a finding, to follow "a" or "the"."""
        return f"{'centering ' * self.percentile}score ({self.name}{self.choices})"

    @property
    def choices(self) -> str:
        """The weight and the candidates, after a comma, where they are not the defaults."""
        changed = []
        if self.settings.weight != Settings.weight:
            changed.append(f"the {self.settings.weight} weight")
        if self.settings.candidates != Settings.candidates:
            changed.append(f"{self.settings.candidates} candidates")
        return f", with {listing(changed)}" if changed and self.percentile else ""

    @property
    def titles(self) -> dict[str, str]:
        """For each measure's panel or column."""
        return {
            "reproduced": "The paper's score" if self.percentile else self.name,
            "calibrated": "Calibrated",
            "windows": f"Windows of {self.settings.window}",
            "whole": "Whole documents",
            "standardised": "Standardised",
        }

    def measures(self, study: Folds) -> list[str]:
        """Those that decide claims."""
        return study.measures if self.percentile else ["reproduced"]

    @property
    def checks(self) -> list[str]:
        """The measures of the sensitivity analysis."""
        return ["windows", "whole", "standardised"] if self.percentile else []

    @property
    def chance(self) -> int | None:
        return 50 if self.percentile else None
