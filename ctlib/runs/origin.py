"""A run's record, as a reader is shown it."""

from collections.abc import Mapping
from typing import Any


def origin(record: Mapping[str, Any], description: str) -> dict[str, Any]:
    best = record["best_epoch"]
    return {
        "run": record["id"],
        "resolver": description,
        "seed": record["settings"]["seed"],
        "best epoch": best,
        "dev F1": record["dev"][best - 1] and 100 * record["dev"][best - 1],
        "test F1": 100 * record["test"][best - 1],
        "minutes": record["seconds"] / 60,
        "hardware": ", ".join(record[n] for n in ("hardware", "precision") if n in record),
        "corpus": f"{record['corpus']} ({record['checksum'][:12]})",
        "commit": record["commit"],
        "versions": ", ".join(map(" ".join, record["versions"].items())),
    }
