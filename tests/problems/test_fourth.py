"""A fourth problem is its own files, which lie in fourth/ as they would in a checkout, and one line."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np
import pytest

from lkgym.hashing import digest

ROOT = Path(__file__).parents[2]
LINE = '    "split": ("lkgym/Split-v0", "lkgym.problems.split.problem:SplitProblem"),\n'
HEAP = b"SPLIT 8 5 4 2\n"  # the best split is 8 + 2 against 5 + 4

# All in one process, since each would spend seconds on imports.
DRIVER = """
import contextlib, io, json, runpy, sys
sys.path.insert(0, "scripts")
outputs = {}
for title, (program, *arguments) in json.loads(sys.argv[1]).items():
    sys.argv = [program, *arguments]
    with contextlib.redirect_stdout(io.StringIO()) as output:
        if program == "python":
            exec(arguments[0])
        else:
            runpy.run_path(program, run_name="__main__")
    outputs[title] = output.getvalue()
print(json.dumps(outputs))
"""
EVALUATE = """
import gymnasium, lkgym
gymnasium.make("lkgym/Split-v0").reset(seed=0)
table = lkgym.evaluate("round_robin", "split", instances=["tiny", "splitlib"], budget=0.05, seeds=1)
print(*table.instance, lkgym.summarise(table).attrs["reference"])
"""
COMMANDS = {
    "fetch": "lkgym/__main__.py fetch splitlib",
    "list": "lkgym/__main__.py list",
    "solve": "lkgym/__main__.py solve data/splitlib/heap4 --budget 0.1 --clock work --output best",
    "golden": "scripts/golden.py split",
    "references": "scripts/references.py split tiny --budget 0.1 --workers 1",
    "peers": "scripts/benchmark_peers.py split-one --seeds 1",
    "members": "scripts/benchmark_members.py split --instances 2 --workers 1",
    "calibrate": "scripts/calibrate.py split --check --seconds 0.01",
}


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    root = tmp_path_factory.mktemp("checkout")
    for folder in "lkgym", "agents", "conf", "instances", "scripts":
        shutil.copytree(ROOT / folder, root / folder)
    shutil.copytree(Path(__file__).with_name("fourth"), root, dirs_exist_ok=True)
    registration = root / "lkgym/env/registration.py"
    registration.write_text(registration.read_text().replace("BUILT_IN = {\n", "BUILT_IN = {\n" + LINE))
    return root


@pytest.fixture(scope="module")
def outputs(checkout, tmp_path_factory):
    served = tmp_path_factory.mktemp("served")
    (served / "heap4").write_bytes(HEAP)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        header = (checkout / "instances/data/qap.csv").read_text().splitlines()[0]
        content, address = digest({"weights": np.array([8, 5, 4, 2])}), f"127.0.0.1:{server.server_port}"
        row = (
            f"heap4,{content},1,1,splitlib/heap4,{hashlib.sha256(HEAP).hexdigest()},http://{address}/heap4,,,"
        )
        (checkout / "instances/data/split.csv").write_text(f"{header}\n{row}\n")
        commands = {title: line.split() for title, line in COMMANDS.items()}
        commands["evaluate"] = ["python", EVALUATE]
        environment = {"PYTHONPATH": str(checkout), "LKGYM_DATA": "data", "no_proxy": "127.0.0.1"}
        done = subprocess.run(
            [sys.executable, "-c", DRIVER, json.dumps(commands)],
            cwd=checkout,
            env=os.environ | environment,
            capture_output=True,
            text=True,
        )
        server.shutdown()
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_a_fourth_problem_needs_only_its_own_files_and_one_line(checkout, outputs):
    assert "splitlib: 1 files downloaded" in outputs["fetch"]
    listed = " ".join(outputs["list"].split())
    assert "problem=split, lkgym/Split-v0 portfolio=default one, other solvers flip" in listed
    assert "sets train, test, tiny, splitlib" in listed and "splitlib on disk" in listed
    signs = np.array([{"L": -1, "R": 1}[side] for side in (checkout / "best").read_text().strip()])
    assert abs(signs @ [8, 5, 4, 2]) in (1, 3)  # the two local optima
    assert outputs["evaluate"].startswith("split-tiny-000 split-tiny-001 heap4")
    assert "published best-known cost for 1" in outputs["evaluate"]

    assert json.loads(outputs["golden"])["split"].keys() == {"revision", "default"}
    stored = (checkout / "instances/data/split-stored.csv").read_text().splitlines()
    assert [line.split(",")[0] for line in stored] == ["name", "split-tiny-000", "split-tiny-001"]
    assert "| alternate | 400.000 |" in outputs["peers"]  # 8 - 5 + 4 - 2 = 5, against 1
    assert "| split | one | 5 | * | cost |" in outputs["members"]
    assert "split-tiny-000, split-tiny-001" in outputs["calibrate"]
