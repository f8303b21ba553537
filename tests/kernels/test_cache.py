"""The kernel cache's faults cost only time."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

import platformdirs
import pytest
from numba.core import config

from lkgym.kernels import cache

CALLEE = """
from lkgym.kernels.compiler import kernel

@kernel
def factor():
    return {}
"""
CALLER = """
from lkgym.kernels.compiler import kernel
{}

@kernel
def scaled(x):
    return x * factor()
"""
IMPORT = "from lkgym.trial_callee import factor"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Imports two kernels afresh, as a new process would. Gives the result, and whether it was cached."""
    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr("lkgym.__path__", [*sys.modules["lkgym"].__path__, str(tmp_path)])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run(factor=2, line=IMPORT):
        (tmp_path / "trial_callee.py").write_text(CALLEE.format(factor))
        (tmp_path / "trial_caller.py").write_text(CALLER.format(line))
        importlib.invalidate_caches()
        try:
            scaled = importlib.import_module("lkgym.trial_caller").scaled
            return scaled(21), bool(scaled.stats.cache_hits)
        finally:
            for name in "trial_callee", "trial_caller":
                del sys.modules[f"lkgym.{name}"], vars(sys.modules["lkgym"])[name]
            cache._folder_of.cache_clear()
            cache._source.cache_clear()

    return run


def entries(folder):
    return {path: path.read_bytes() for path in (folder / "cache").rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content[:-99] + bytes([content[-99] ^ 1]) + content[-98:],
    ],
    ids=["empty", "truncated", "one bit"],
)
def test_a_damaged_entry_is_compiled_again_and_mended(run, tmp_path, damage):
    assert [run(), run()] == [(42, False), (42, True)]
    for path, content in entries(tmp_path).items():
        path.write_bytes(damage(content))
    assert [run(), run()] == [(42, False), (42, True)]


@pytest.mark.parametrize(
    "line",
    [
        IMPORT,
        "from lkgym import trial_callee\nfactor = trial_callee.factor",
        "import lkgym.trial_callee as other\nfactor = other.factor",
    ],
)
def test_a_changed_callee_in_another_file_is_not_stale(run, line):
    assert [run(2, line), run(3, line), run(2, line)] == [(42, False), (63, False), (42, True)]


def test_a_kernel_from_a_notebook_is_not_taken_for_an_earlier_one(run):
    cells = [{"__name__": "__main__"}, {"__name__": "__main__"}]
    for factor, cell in enumerate(cells):
        exec(CALLEE.format(factor), cell)
    assert [cell["factor"]() for cell in cells] == [0, 1]


def test_a_full_cache_that_is_read_only_is_used_as_it_is(run, tmp_path, monkeypatch):
    run()
    before = entries(tmp_path)

    def refuse(path, *arguments, **keywords):  # permissions do not bind root
        raise PermissionError(13, "Permission denied")

    for method in "mkdir", "write_bytes", "replace", "touch", "unlink":
        monkeypatch.setattr(Path, method, refuse)
    assert [run(), run(3)] == [(42, True), (63, False)]
    assert entries(tmp_path) == before


@pytest.mark.parametrize("home", ["a file", "unknown"])
def test_without_a_home_folder_it_compiles_each_time(run, tmp_path, monkeypatch, home):
    def unknown(name):
        raise RuntimeError("Could not determine home directory.")

    (tmp_path / "home").touch()
    monkeypatch.setattr(config, "CACHE_DIR", "")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    if home == "unknown":
        monkeypatch.setattr(platformdirs, "user_cache_path", unknown)
    assert [run(), run()] == [(42, False), (42, False)]


def test_processes_that_fill_one_cache_at_once_leave_it_whole(tmp_path):
    code = (
        "from lkgym.kernels.rng import Rng, below, uniform; rng = Rng(state=1)\n"
        "print(below(rng, 1000), uniform(rng), len(below.stats.cache_hits) + len(uniform.stats.cache_hits))"
    )

    def start():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.Popen([sys.executable, "-c", code], env=environment, stdout=subprocess.PIPE)

    writers = [process.communicate()[0].split() for process in [start() for _ in range(3)]]
    *draws, hits = start().communicate()[0].split()
    assert hits == b"2" and all(output[:2] == draws for output in writers)
    assert len(entries(tmp_path)) == 3  # with `bits`, and no half-written file
