import multiprocessing
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import lkgym
from lkgym.play import workers
from tests.toys import Descent, walker, walkers

TOY = {"portfolio": walkers(100, 300), "budget": 1.0, "seeds": 1, "slices": 2}


def run(agents, **changes):
    return lkgym.evaluate(agents, Descent, **TOY | changes)


def dies(instance, solution, seconds, rng):
    return os._exit(0) if instance.height == 1001 else walker(instance, solution, seconds, rng)


@pytest.mark.parametrize("count", [None, 1, 2])
def test_a_member_that_ends_its_process_loses_only_that_episode(count):
    with pytest.raises(lkgym.EvaluationError, match=r"test1, seed 0: .*crashed") as raised:
        run("single", portfolio=dies, budget=0.1, workers=count)
    assert raised.value.table.instance.tolist() == ["test0", "test2"]


def test_a_policy_that_never_returns_is_stopped_with_its_subprocess_but_a_slow_one_is_not(
    monkeypatch, tmp_path
):
    def policy(observation, info):
        if info["initial_cost"] == 1001:
            child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
            (tmp_path / "pid").write_text(str(child.pid))
            child.wait()
        return 0

    def slow(instance, solution, seconds, rng):
        time.sleep(0.7 * (instance.height == 1000))
        return walker(instance, solution, seconds, rng)

    run("single", workers=1)  # so that the spare worker has started
    monkeypatch.setattr(workers, "GRACE", 6.0)
    with pytest.raises(lkgym.EvaluationError, match=r"did not return in 6\.01 s") as raised:
        run(policy, portfolio=slow, instances=["test0", "test1"], budget=0.001, slices=10, workers=1)
    assert raised.value.table.instance.tolist() == ["test0"]
    status = Path(f"/proc/{(tmp_path / 'pid').read_text()}/status")
    assert not status.exists() or "zombie" in status.read_text()


@pytest.mark.parametrize(
    ("name", "how", "use"),
    [
        ("dials_a", "import {0}", "{0}.MEMBER + {0}.Config.member"),
        ("dials_b", "lazy import {0}", "{0}.total()"),
        ("dials_c", "from {0} import total", "total()"),
    ],
)
def test_workers_see_what_a_script_has_set_in_another_module(tmp_path, monkeypatch, name, how, use):
    (tmp_path / f"{name}.py").write_text(
        "import threading\nMEMBER, LOCK = 0, threading.Lock()\nclass Config: member = 0\n"
        "def total():\n with LOCK: return MEMBER + Config.member"
    )
    (tmp_path / f"{name}_policy.py").write_text(f"{how}\ndef policy(o, i): return {use}".format(name))
    monkeypatch.syspath_prepend(tmp_path)
    dials, policy = __import__(name), __import__(f"{name}_policy").policy
    dials.MEMBER = dials.Config.member = 1
    tables = [run(policy, portfolio=walkers(1, 2, 3), workers=count) for count in (0, 1)]
    assert tables[0].equals(tables[1]) and (tables[1]["time:m2"] == 1).all()


HELPERS = {  # a helper module, a policy's module, and what a script then sets; each policy plays member 1
    "sentinel": (
        "class Unset: pass\nA, B = Unset(), object()\ndef pick(a=A, *, b=B): return int(a is A and b is B)",
        "import {0}\ndef policy(o, i): return {0}.pick()",
        "",
    ),
    "default": (
        "CONFIG = dict(member=0)\ndef pick(config=CONFIG): return config['member']",
        "import {0}\ndef policy(o, i): return {0}.pick()",
        "helper.CONFIG['member'] = 1",
    ),
    "locked": (
        "import threading\nclass Box: pass\nD = Box()\nD.all = dict(lock=threading.Lock(), member=0, d=D)",
        "import {0}\ndef policy(o, i): return {0}.D.all['member']",
        "helper.D.all['member'] = 1",
    ),
    "memoised": (
        "",
        "import functools\nMEMBER = 0\n@functools.cache\ndef pick(n): return pick(n - 1) if n else MEMBER\n"
        "def policy(o, i): return pick(2)",
        "top.MEMBER = 1",
    ),
    "circular": (
        "def pick(mode):\n from {0}_top import Mode\n return int(mode is Mode.FAST)",
        "import enum, {0}\nclass Mode(enum.Enum): FAST = 1\ndef policy(o, i): return {0}.pick(Mode.FAST)",
        "",
    ),
}


@pytest.mark.parametrize("name", HELPERS)
def test_workers_play_the_policy_of_this_process(tmp_path, monkeypatch, name):
    helper, top, setting = HELPERS[name]
    (tmp_path / f"{name}.py").write_text(helper.format(name))
    (tmp_path / f"{name}_top.py").write_text(top.format(name))
    monkeypatch.syspath_prepend(tmp_path)
    modules = {"helper": __import__(name), "top": __import__(f"{name}_top")}
    exec(setting, modules)
    assert (run(modules["top"].policy, workers=2)["time:m1"] == 1).all()


def test_workers_take_over_the_modes_of_torch():
    import torch

    with torch.no_grad():
        table = run(lambda observation, info: int(not torch.is_grad_enabled()), workers=1)
    assert (table["time:m1"] == 1).all()
    assert (run(lambda observation, info: int(torch.is_grad_enabled()), workers=1)["time:m1"] == 1).all()


def test_what_cannot_be_sent_plays_here_on_one_worker_and_is_refused_on_two():
    lock = threading.Lock()

    def policy(observation, info):
        return int(lock.locked())

    assert len(run(policy, workers=1)) == 3
    with pytest.raises(lkgym.InputError, match=r"cannot be sent to a worker.*lock.*workers=1"):
        run(policy, workers=2)


def test_with_no_workers_a_policy_plays_in_this_process():
    seen = set()
    run(lambda observation, info: seen.add(os.getpid()) or 0, workers=0)
    assert seen == {os.getpid()}


@pytest.mark.filterwarnings("ignore:This process")
def test_a_process_of_a_user_s_pool_may_evaluate():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert len(pool.apply(run, ["ucb"])) == 3


def test_nothing_is_set_on_a_user_s_agent(tmp_path):
    class Slotted:
        __slots__ = ()

        def act(self, observation, info):
            return info["slices"] == 7

    assert (run({"_target_": Slotted, "slices": 7}, workers=0)["time:m1"] == 1).all()
