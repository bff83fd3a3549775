"""Hatch's build hook, which puts the study in `ctlib/_study` of a wheel."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class StudyHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # The checkout is the study, and a copy would go stale.
            return
        root = Path(self.root)
        study_files = runpy.run_path(str(root / "ctlib/book/contents.py"))["study_files"]
        for path in study_files(root):
            build_data["force_include"][str(root / path)] = f"ctlib/_study/{path.as_posix()}"
