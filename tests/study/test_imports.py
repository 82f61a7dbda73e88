"""What may import what."""

import ast
from pathlib import Path

import qdf
from qdf.study.checkpoints import SIMULATING_CODE

PACKAGE = Path(qdf.__file__).parent
LAYERS = ["kernels", "theory", "rules", "study", "analysis", "report", "stages", "cli", "warm_up"]


def imported_files(path):
    """The package's modules that a file imports, inside functions too."""
    names = set()
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
    files = (PACKAGE.parent / f"{name.replace('.', '/')}.py" for name in names)
    return {file for file in files if file.is_relative_to(PACKAGE) and file.exists()}


def layer(path):
    """Loose modules, such as errors.py, lie below every subpackage."""
    top = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
    return -1 if path.parent == PACKAGE and top not in LAYERS else LAYERS.index(top)


def test_imports_point_one_way():
    modules = set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}
    edges = [(path, other) for path in modules for other in imported_files(path)]
    assert len(edges) > len(modules)
    assert [edge for edge in edges if layer(edge[1]) > layer(edge[0])] == []


def test_the_code_version_covers_everything_that_the_simulation_imports():
    reached, waiting = set(), {PACKAGE / "study" / "simulation.py"}
    while waiting:
        reached |= waiting
        waiting = set().union(*map(imported_files, waiting)) - reached
    covered = {path for pattern in SIMULATING_CODE for path in PACKAGE.glob(pattern)}
    assert reached - covered == {PACKAGE / "errors.py"}  # An exception class changes no count.
