import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "ctlib"
# A part may import only from the rows above its own.
LAYERS = [
    {"document", "errors", "folders"},
    {"files"},
    {"corpora"},
    {"centering", "evaluation"},
    {"models"},
    {"study"},
    {"stats"},
    {"viewer"},
    {"report"},
    {"book"},
    {"cli"},
]
LEVEL = {part: level for level, parts in enumerate(LAYERS) for part in parts}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{name.name}" for name in node.names)
        elif isinstance(node, ast.Import):
            yield from (name.name for name in node.names)


@pytest.mark.parametrize("part", sorted({p.stem for p in PACKAGE.glob("[a-z]*")} - {"py"}))
def test_imports_point_one_way(part):
    files = [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]
    used = {n.split(".")[1] for path in files for n in imported(path) if n.startswith("ctlib.")}
    assert not {other for other in used - {part} if LEVEL[other] >= LEVEL[part]}
