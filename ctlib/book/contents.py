"""The files of the study, which a wheel carries and `ctlib new` copies.

This imports nothing of `ctlib`, since building the wheel reads it too.
"""

from pathlib import Path

PATTERNS = (
    ".github/workflows/*.yml",
    ".gitignore",
    "CITATION.cff",
    "LICENSE",
    "Makefile",
    "_config.yml",
    "_toc.yml",
    "book/**/*",
    "environment.yml",
    "notebooks/*.ipynb",
    "params/**/*",
    "results/**/*",
)


def study_files(root: Path) -> list[Path]:
    """The study's files, relative to `root`, without the executed notebooks in `book`."""
    found = (path for pattern in PATTERNS for path in root.glob(pattern) if path.is_file())
    relative = (path.relative_to(root) for path in found)
    return sorted(p for p in relative if p.parts[0] != "book" or p.suffix != ".ipynb")
