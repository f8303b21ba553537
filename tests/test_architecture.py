import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = ["core", "problems", "instances", "env", "agents", "experiment", "design", "studies", "commands"]
PROBLEM_BLIND = {"core", "env", "agents", "experiment", "design", "studies"}


def imported_layers(path):
    nodes = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.ImportFrom)]
    return {node.module.split(".")[1] for node in nodes if node.module.startswith("lkgym.")}


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_imports_point_one_way(layer):
    allowed = set(LAYERS[: LAYERS.index(layer) + 1]) - ({"problems"} if layer in PROBLEM_BLIND else set())
    files = [*(ROOT / layer).rglob("*.py"), *(ROOT / "lkgym" / layer).rglob("*.py")]
    assert files and {path.name: extra for path in files if (extra := imported_layers(path) - allowed)} == {}
