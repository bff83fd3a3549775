"""The shape of the package: imports point one way, and private names stay in their module."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "ctlib"
# A part may import only from the rows above its own.
LAYERS = [
    {"document", "errors", "folders"},
    {"files", "options", "predictions"},
    {"migrations"},
    {"corpora"},
    {"centering", "evaluation"},
    {"models", "stats"},
    {"study"},
    {"folds", "viewer"},
    {"essays", "report"},
    {"book", "spacy_component"},
    {"cli"},
]
LEVEL = {part: level for level, parts in enumerate(LAYERS) for part in parts}
# The standard library's and spaCy's, which have no other name.
STANDARD = {"_", "_asdict", "_exit", "_fields", "_make", "_replace"}


def imported(node):
    """The dotted names that are imported anywhere in this code, but for type checking alone."""
    if isinstance(node, ast.ImportFrom):
        assert not node.level, "imports are absolute"
        yield from (f"{node.module}.{name.name}" for name in node.names)
    elif isinstance(node, ast.Import):
        yield from (name.name for name in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imported(child)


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


def test_no_modules_import_each_other_in_a_circle():
    def dotted(path):
        return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")

    modules = {dotted(path): path for path in PACKAGE.rglob("*.py")}
    needs = {}
    for module, path in modules.items():
        names = imported(ast.parse(path.read_text()))
        needs[module] = {n if n in modules else n.rpartition(".")[0] for n in names} & {*modules}
    assert len(list(TopologicalSorter(needs).static_order())) == len(modules)


def test_the_package_knows_no_chapter():
    chapters = {path.stem for path in ROOT.glob("notebooks/*.ipynb")}
    source = "\n".join(path.read_text() for path in PACKAGE.rglob("*.py"))
    assert [name for name in chapters if f'"{name}"' in source and "_" in name] == []
    assert '"scaling"' not in source


def test_training_needs_no_package_of_the_book_or_the_command_line():
    code = """if True:
        import sys
        sys.modules.update(dict.fromkeys(["spacy", "rpy2", "papermill", "cyclopts", "IPython"]))
        import ctlib.study.training
    """
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_no_module_uses_the_private_names_of_another():
    found = {str(p.relative_to(ROOT)): borrowed(p.read_text()) for p in PACKAGE.rglob("*.py")}
    assert {path: names for path, names in found.items() if names} == {}


def test_the_check_of_private_names_sees_imports_and_attributes():
    source = "from a import _b\nclass C:\n  def _own(self, d): return d._e, self._own, d.__doc__"
    assert borrowed(source) == {"_b", "_e"}
