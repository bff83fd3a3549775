"""The shape of the package: imports point one way, and private names stay in their module."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "ctlib"
# A part may import only from the rows above its own.
LAYERS = [
    {"document", "errors", "folders"},
    {"files"},
    {"fingerprint"},
    {"corpora"},
    {"centering", "evaluation"},
    {"models", "stats"},
    {"runs"},
    {"study"},
    {"shuffles"},
    {"folds", "viewer"},
    {"essays", "report"},
    {"experiments"},
    {"book"},
    {"cli"},
]
LEVEL = {part: level for level, parts in enumerate(LAYERS) for part in parts}
# The standard library's and spaCy's, which have no other name.
STANDARD = {"_", "_SubParsersAction", "_asdict", "_exit", "_fields", "_replace"}


def imported(node):
    """Dotted names, less those of `experiments` that a module's `__getattr__` re-exports."""
    if isinstance(node, ast.ImportFrom):
        assert not node.level, "imports are absolute"
        yield from (f"{node.module}.{name.name}" for name in node.names)
    elif isinstance(node, ast.Import):
        yield from (name.name for name in node.names)
    lazy = isinstance(node, ast.FunctionDef) and node.name == "__getattr__"
    for child in ast.iter_child_nodes(node):
        yield from (n for n in imported(child) if not (lazy and n.startswith("ctlib.experiments.")))


def used(folder, part):
    """What a part imports from ctlib, as lists of names."""
    files = [*folder.glob(f"{part}.py"), *folder.glob(f"{part}/**/*.py")]
    names = (name.split(".") for path in files for name in imported(ast.parse(path.read_text())))
    return [name[1:] for name in names if name[0] == "ctlib" and name[1:]]


def parts(folder):
    return sorted(
        {p.stem for p in folder.glob("[a-z]*") if p.suffix == ".py" or any(p.glob("*.py"))}
    )


def borrowed(source):
    """The private names that this source uses and does not define."""
    tree = ast.parse(source)
    defined = set(STANDARD)
    names = {part for name in imported(tree) for part in name.split(".")}
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name=name) | ast.Name(id=name, ctx=ast.Store()):
                defined.add(name)
            case ast.Attribute(value=ast.Name(id="self"), attr=name, ctx=ast.Store()):
                defined.add(name)
            case ast.Attribute(attr=name):
                names.add(name)
    return {name for name in names - defined if name.startswith("_") and not name.endswith("__")}


@pytest.mark.parametrize("part", parts(PACKAGE))
def test_imports_point_one_way(part):
    others = {name[0] for name in used(PACKAGE, part)} - {part}
    assert not {other for other in others if LEVEL[other] >= LEVEL[part]}


@pytest.mark.parametrize("chapter", parts(PACKAGE / "experiments"))
def test_an_experiment_belongs_to_a_chapter_and_needs_no_other(chapter):
    assert (ROOT / "notebooks" / f"{chapter}.ipynb").is_file()
    names = used(PACKAGE / "experiments", chapter)
    assert {name[1] for name in names if name[0] == "experiments"} <= {chapter}


def test_a_released_name_loads_its_experiment_only_on_request():
    code = """if True:
        import sys
        from ctlib import book, centering, cli, corpora, report, stats, study
        assert "ctlib.experiments" not in sys.modules
        assert study.Variants.of and report.graphs and not hasattr(study, "Varaints")
        assert "torch" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", code], check=True)


def test_no_module_uses_the_private_names_of_another():
    found = {str(p.relative_to(ROOT)): borrowed(p.read_text()) for p in PACKAGE.rglob("*.py")}
    assert {path: names for path, names in found.items() if names} == {}


def test_the_check_of_private_names_sees_imports_and_attributes():
    source = "from a import _b\nclass C:\n  def _own(self, d): return d._e, self._own, d.__doc__"
    assert borrowed(source) == {"_b", "_e"}
