"""Vector environments, whose copies may live in processes that were started in any way."""

import os
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import lkgym
from lkgym.training.vector import ControlVectorEnv
from tests.toys import Descent, Hill, walkers

SCRIPT = """
import gymnasium as gym

import lkgym
from tests.toys import Descent, walkers

class Mine(Descent):
    portfolios = {"default": walkers(5000, 9000)}

def rewards(env_id, mode="sync", **options):
    envs = gym.make_vec(env_id, 1, mode, options, budget=0.002)
    envs.reset(seed=4)
    found = [envs.step([member])[1][0] for member in (0, 1)]
    envs.close()
    return found

gym.make("lkgym/QAP-v0").reset(seed=0)  # kernels are loaded before any fork

if __name__ == "__main__":
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.vec_env import SubprocVecEnv

    qap, mine = "lkgym/QAP-v0", lkgym.register(Mine)  # which no worker registers
    for method in "fork", "forkserver", "spawn":
        for env_id in qap, f"lkgym:{mine}":
            assert rewards(env_id, "async", context=method) == rewards(env_id)
        options = {"vec_env_cls": SubprocVecEnv, "vec_env_kwargs": {"start_method": method}}
        envs = make_vec_env(qap, seed=4, env_kwargs={"budget": 0.002}, **options)
        envs.reset()
        assert [envs.step([member])[1][0] for member in (0, 1)] == rewards(qap)
        envs.close()
        print(method)
"""


def test_copies_in_other_processes_play_as_local_ones_do_under_every_start_method(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    command = [sys.executable, "-u", "script.py"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=600)
    assert done.stdout.split() == ["fork", "forkserver", "spawn"], done.stderr


def test_a_cost_that_starts_as_the_integer_zero_is_not_cut_later():
    class Tenths(Descent):
        def evaluate(self, instance, solution):
            return sum([solution[0] / 10] if solution[0] else [])

    def down(instance, solution, seconds, rng, by):
        return lkgym.Found(solution - by, work=seconds)

    members = {"idle": {"solver": down, "by": 0}, "busy": {"solver": down, "by": 5}}
    envs = gym.vector.SyncVectorEnv([lambda: lkgym.ControlEnv(Tenths, Hill(0), portfolio=members)] * 2)
    first, info = envs.reset(seed=0)[1], envs.step(np.array([0, 1]))[4]
    assert info["best_cost"].tolist() == info["current_cost"].tolist() == [0, -0.5]
    assert info["improvement"].tolist() == [0, 0.5]
    assert {key: first[key].dtype for key in first} == {key: info[key].dtype for key in info}


def test_whole_and_true_costs_share_a_vector():
    points = [[0, 0], [1, 1]]
    makers = [lambda m=m: lkgym.ControlEnv("tsp", lkgym.TSP(points, m)) for m in ("EUC_2D", "EUCLIDEAN")]
    assert gym.vector.SyncVectorEnv(makers).reset(seed=0)[1]["best_cost"].tolist() == [2, 8**0.5]


def transcript(envs, mode):
    """All that a vector environment says over several episodes."""
    said, rng = [envs.reset(seed=3)], np.random.default_rng(0)
    for _ in range(7):
        said.append(envs.step(rng.integers(2, size=3)))
        if mode == "Disabled" and said[-1][2].any():
            said.append(envs.reset(options={"reset_mask": said[-1][2]}))
    said.append(envs.reset(seed=[5, None, 6], options={"reset_mask": np.array([True, False, True])}))
    said.append(envs.get_attr("member_names"))
    envs.close()
    return said


@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
def test_all_cores_play_as_gymnasium_s_own_vector_does(mode):
    # A tour of three cities is optimal at once, so episodes end at different steps.
    instances = [lkgym.TSP([[0, 0], [0, 3], [4, 0]], "EUC_2D"), lkgym.load("tsp-tiny-000")]
    task = {"instances": instances, "budget": 0.002, "slices": 3}
    task["portfolio"] = "drawn:2" if mode == "SameStep" else "default"  # in processes, or on threads
    ours = gym.make_vec("lkgym/TSP-Wide-v0", 3, autoreset_mode=mode, workers=2, **task)
    theirs = gym.make_vec("lkgym/TSP-Wide-v0", 3, "sync", {"autoreset_mode": mode}, **task)
    assert ours.metadata["autoreset_mode"] == theirs.metadata["autoreset_mode"]
    assert data_equivalence(transcript(ours, mode), transcript(theirs, mode), exact=True)


def test_python_members_play_alike_in_processes():
    env_id = "toy/Descent-v0"
    gym.register(env_id, lkgym.ControlEnv, kwargs={"problem": Descent}, vector_entry_point=ControlVectorEnv)
    task = {"portfolio": walkers(100, 900, noise=5), "slices": 3}
    ours, theirs = gym.make_vec(env_id, 3, workers=2, **task), gym.make_vec(env_id, 3, "sync", **task)
    del gym.registry[env_id]
    assert ours._pool._processes and data_equivalence(
        transcript(ours, ""), transcript(theirs, ""), exact=True
    )


def test_a_bad_action_in_any_thread_is_raised_and_the_vector_goes_on():
    envs = gym.make_vec("lkgym/QAP-v0", 4, instances="tiny", budget=0.002, workers=2)
    for place in range(4):
        envs.reset(seed=0)
        with pytest.raises(lkgym.InputError, match="is not a member's number"):
            envs.step(np.arange(4) + 9 * (np.arange(4) == place))
    assert envs.step(np.arange(4))[4]["member"].tolist() == [0, 1, 2, 3]


def test_a_reset_revives_it_after_a_worker_has_died_and_nothing_after_it_is_closed():
    def fatal(instance, solution, seconds, rng):
        os._exit(1)

    envs = ControlVectorEnv(2, workers=2, problem=Descent, portfolio=walkers(100) | {"fatal": fatal})
    first = envs.reset(seed=0)
    with pytest.raises(lkgym.LkgymError, match="crashed"):
        envs.step(np.array([0, 1]))
    assert data_equivalence(envs.reset(seed=0), first) and envs.np_random_seed == (0, 1)
    envs.close()
    with pytest.raises(gym.error.ClosedEnvironmentError):
        envs.reset()
