import importlib
import os
import subprocess
import sys
from collections import deque
from functools import update_wrapper

import numpy as np
import pandas as pd
import pytest

from lkgym.play.parsing import parse_agent
from lkgym.usercode import sources
from lkgym.usercode.identity import identify

WEIGHTS = [0.5]


def helper():
    return WEIGHTS[0]


class Policy:
    greed = 1

    def __init__(self, layer):
        self.layer, self.itself = layer, self

    def act(self, observation, info):
        return helper()


def test_equal_agents_agree_and_weights_tell_them_apart():
    zeros, again, ones = (identify(Policy(fill(3))) for fill in (np.zeros, np.zeros, np.ones))
    assert zeros == again != ones


def test_values_that_the_source_does_not_show_count_too(monkeypatch):
    seen = {identify(Policy(0))}
    monkeypatch.setattr(Policy, "greed", 2)
    seen.add(identify(Policy(0)))
    monkeypatch.setitem(globals(), "WEIGHTS", [0.25])
    seen.add(identify(Policy(0)))
    assert len(seen) == 3


def test_code_without_a_file_goes_by_its_bytecode():
    def typed(source):
        namespace = {"__name__": "notebook"}
        exec(source, namespace)
        return identify(namespace["policy"])

    first, again, other = (typed(f"def policy(observation, info): return {n}") for n in (1, 1, 2))
    assert first == again != other


def test_objects_and_helpers_that_a_policy_reads_count_but_a_log_does_not(tmp_path):
    def typed(weight, factor, log):
        namespace = {"__name__": "notebook", "model": Policy(weight), "log": log}
        helper = f"class Helper:\n @staticmethod\n def scale(x): return {factor} * x\n"
        exec(helper + "def policy(o, i): return [Helper.scale(model.layer) for _ in [log]]", namespace)
        return identify(namespace["policy"])

    with (tmp_path / "a").open("w") as one, (tmp_path / "b").open("w") as other:
        assert typed(1, 1, one) == typed(1, 1, other)
        assert len({typed(1, 1, one), typed(2, 1, one), typed(1, 2, one)}) == 3


def test_a_function_without_a_module_goes_by_its_bytecode():
    first, again, other = (identify(eval(f"lambda observation, info: {n}", {})) for n in (1, 1, 2))
    assert first == again != other


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes modules, and returns the identity of `top.policy` as a new process would find it."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    written = set()

    def forget():
        for name in written:
            sys.modules.pop(name, None)

    def identity(**sources):
        written.update(sources)
        forget()
        for name, source in sources.items():
            (tmp_path / f"{name}.py").write_text(source)
        importlib.invalidate_caches()
        return identify(importlib.import_module("top").policy)

    yield identity
    forget()


@pytest.mark.parametrize(
    "top",
    [
        "import middle\ndef policy(o, i): return middle.pick()",
        "from middle import pick\ndef policy(o, i): return pick()",
        "lazy import middle\ndef policy(o, i): return middle.pick()",
        "lazy from middle import pick\ndef policy(o, i): return pick()",
        "def policy(o, i):\n import middle\n return middle.pick()",
    ],
)
@pytest.mark.parametrize("how", ["import", "lazy import"])
def test_a_helper_two_imports_away_counts_but_its_comments_do_not(write, top, how):
    first = write(
        top=top, middle=f"{how} bottom\ndef pick(): return bottom.two()", bottom="def two(): return 2"
    )
    assert write(bottom='# new\ndef two():\n """Two."""\n return 2') == first
    assert write(bottom="def two(): return 3") != first


def test_a_script_may_change_around_its_policy(write):
    policy = "def policy(o, info): return info.seeds\n"
    assert write(top=f"seeds = 1\n{policy}") == write(top=f"\n\n{policy}seeds = 2\ndef other(): pass")


def test_only_the_values_that_are_read_count(write):
    top = "import knobs\ndef policy(o, i): return knobs.MEMBER"
    first = write(
        top=top, knobs="import time, threading\nMEMBER, LOCK, BORN = 0, threading.Lock(), time.time()"
    )
    assert write() == first
    sys.modules["knobs"].MEMBER = 1
    assert identify(sys.modules["top"].policy) != first


def test_a_helper_s_value_does_not_count_for_having_the_name_of_a_field_or_a_local(write):
    top = "import noisy\nclass policy:\n def act(self, o, i):\n  born = self.born\n  return noisy.clip(born)"
    assert write(top=top, noisy="import time\nborn = time.time()\ndef clip(x): return x") == write()


def test_the_order_of_a_dict_counts_but_not_that_of_keywords():
    one, other = {"a": 1, "b": 2}, {"b": 2, "a": 1}
    assert identify(Policy(one)) != identify(Policy(other))
    assert identify(Policy, one) == identify(Policy, other)


def test_a_user_s_wrapper_counts_with_what_it_wraps():
    assert len({identify(update_wrapper(Policy(layer), helper)) for layer in (1, 1, 2)}) == 2


@pytest.mark.parametrize("wrap", [pd.DataFrame, pd.Series, np.array, set, frozenset, deque, bytearray])
def test_a_table_of_any_kind_counts(wrap):
    first, again, other = (identify(Policy(wrap([1, number]))) for number in (2, 2, 3))
    assert first == again != other


def test_another_process_finds_the_same_identity():
    code = (
        "import logging, torch; from lkgym.usercode.identity import identify; torch.manual_seed(0)\n"
        "net, names, log = torch.nn.Linear(2, 2), frozenset('abcdef'), logging.getLogger('mine')\n"
        "def policy(o, i): return net(o), names, log, i in {'x', 'y', 'z'}\n"
        "print(identify(policy)); net.bias.data += 1; print(identify(policy))"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed}
        ).split()
        for seed in "12"
    )
    assert first == second and first[0] != first[1]


def test_a_built_in_agent_follows_the_code_that_it_imports_and_not_its_comments(monkeypatch):
    source, first = sources._source, parse_agent("learned").identity
    for addition, is_same in (b"\n# a comment", True), (b"\nSIGN = -1", False):
        edit = lambda name: source(name) + addition * name.endswith(".network")  # noqa: B023, E731
        monkeypatch.setattr(sources, "_source", edit)
        assert (parse_agent("learned").identity == first) == is_same
