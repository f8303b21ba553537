"""Speed and memory through each interface that users call. Run it on a quiet machine.

python scripts/benchmark_speed.py [environment] [solvers] [commands] [functions] [runner] [scale] [solve]
"""

import copy
import gc
import itertools
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from calibrate import new_member
from peers import instance_text

import lkgym
from lkgym.agents.switching import Switching
from lkgym.catalog.portfolios import load_portfolio, portfolio_names
from lkgym.catalog.problems import all_problems, get_problem
from lkgym.core.clock import TICKS
from lkgym.core.collection import Shape
from lkgym.core.solver import Context, KernelSolver
from lkgym.env.registration import BUILT_IN
from lkgym.experiment.report.build import write_report
from lkgym.instances.catalog import resolve


def seconds(call: Callable[[], Any], repeats: int = 1) -> float:
    """The median wall time of a call."""
    return statistics.median(timeit.repeat(call, setup=gc.enable, repeat=repeats, number=1))


class Idle(KernelSolver):
    """Uses its slice in no time, so that a step's whole time lies outside the solver."""

    name, counters = "idle", ()
    set_up = 0.0  # seconds, which belong to the solver and are charged to it

    def __init__(self, context: Context, seed: int) -> None:
        mark = time.perf_counter()
        super().__init__(context, seed)
        Idle.set_up += time.perf_counter() - mark

    def offer(self, solution: np.ndarray, cost: int) -> None:
        self.solution = solution
        self.ledger.best = self.ledger.current = cost

    def search(self) -> None:
        self.ledger.work = self.ledger.until

    def best(self) -> np.ndarray:
        return self.solution.copy()


def step_time(env: gym.Env[Any, Any], action: Callable[[int], Any]) -> float:
    """Microseconds a step, with each episode's final check and without its reset."""
    actions = iter([action(member) for member in np.random.default_rng(0).integers(3, size=30_000)])
    total, steps, Idle.set_up = 0.0, 0, 0.0
    while steps < 20_000:
        env.reset(seed=steps)
        ended, mark = False, time.perf_counter()
        while not ended:
            _, _, terminated, truncated, _ = env.step(next(actions))
            ended, steps = terminated or truncated, steps + 1
        total += time.perf_counter() - mark
    return (total - Idle.set_up) / steps * 1e6


def switch_time(env: gym.Env[Any, Any]) -> float:
    """Microseconds to change a live search's parameters, which is all that a switch adds to a step."""
    env.reset(seed=0)
    env.step(0)
    episode = env.get_wrapper_attr("episode")
    members = list(range(len(episode.portfolio.members))) * 1000
    return seconds(lambda: list(map(episode._switch_to, members)), 5) / len(members) * 1e6


def environment() -> Iterator[str]:
    floor = step_time(gym.make("CartPole-v1"), lambda member: member % 2)
    yield f"CartPole-v1: {floor:.1f} µs a step"
    idle = {name: {"solver": Idle} for name in "abc"}
    forms: list[tuple[str, Callable[[int], Any]]] = [  # each makes 32 steps an episode
        ("select", lambda member: member),
        ("timed", lambda member: {"member": member, "share": np.array(1 / 32)}),
        ("ladder", lambda member: np.array([member, 3])),
        ("weights", lambda member: np.ones(3, np.float32)),  # three slices a step
    ]
    for form, action in forms:
        step = step_time(gym.make("lkgym/JobShop-v0", portfolio=idle, action=form), action)
        yield f"{form}, outside the solver: {step:.1f} µs a step, {step / floor:.2f} × CartPole"
    for name, (env_id, _) in BUILT_IN.items():
        env = gym.make(env_id, render_mode="rgb_array", budget=0.05)
        env.reset(seed=0)
        reset = seconds(env.reset, 200)
        for member in range(len(env.get_wrapper_attr("member_names"))):
            env.step(member)
        snapshot, render = seconds(partial(copy.deepcopy, env), 20), seconds(env.render, 5)
        yield f"{name}, ms: reset {reset * 1e3:.2f}, snapshot {snapshot * 1e3:.1f}, render {render * 1e3:.0f}"
        switch = switch_time(gym.make(env_id, portfolio="steer"))
        yield f"{name}, a switch in steer: {switch:.1f} µs, {switch / floor:.2f} × CartPole"


def solvers() -> Iterator[str]:
    for problem in all_problems():
        benchmarks = problem.benchmarks()
        for solver, counter in benchmarks.rates.items():
            [instance] = resolve(benchmarks.hard[0], problem)
            [recipe] = load_portfolio(solver, problem).members
            member, _ = new_member(problem, instance, recipe, 3.0, problem.bound(instance))
            time_taken = seconds(partial(member.run, 3 * TICKS))
            count = member.ledger.counts[member.counters.index(counter)]
            yield f"{solver} on {instance.name}: {count / time_taken:,.0f} {counter}/s"


def commands() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:

        def command(*arguments: str) -> float:
            environ = os.environ | {"NUMBA_CACHE_DIR": f"{folder}/kernels"}
            options: Any = {"cwd": folder, "env": environ, "check": True, "capture_output": True}
            return seconds(lambda: subprocess.run([sys.executable, *arguments], **options))

        yield f"import lkgym: {command('-c', 'import lkgym'):.2f} s"
        for problem in all_problems():
            name = problem.name
            solve = ("-m", "lkgym", "solve", resolve("test", problem)[0].name, "--budget", "0.001")
            cold, warm = command(*solve), statistics.median(command(*solve) for _ in range(3))
            yield f"{name}: compiling {cold - warm:.0f} s; then `lkgym solve` from start to exit {warm:.2f} s"
            for other in sorted({*portfolio_names(problem)} - {"default"}):
                cold, warm = (command(*solve, "--portfolio", other) for _ in range(2))
                yield f"{name}: compiling the {other} portfolio too {cold - warm:.0f} s"
        yield f"the default `train`: {command('-m', 'lkgym.train', 'agent=rl_double', 'output=main'):.1f} s"
        tiny = ("instances=ta01", "budget=0.001", "seeds=1")
        for arguments in (
            ("lkgym", "--help"),
            ("lkgym", "list"),
            ("lkgym", "report", "main"),
            ("lkgym.train", *tiny),
            ("lkgym.benchmark", *tiny),
            ("lkgym.train", "-m", "agent=rl_double,simple_random,ucb", *tiny),
        ):
            yield f"{' '.join(arguments)}: {command('-m', *arguments):.2f} s"


def functions() -> Iterator[str]:
    """The public functions on small inputs, where fixed costs show. Each is called once before."""
    table = lkgym.evaluate(["rl_double", "ucb", "singles"], budget=0.001, workers=1)
    evaluate = partial(lkgym.evaluate, "ucb", budget=0.001)
    calls: dict[str, Callable[[], Any]] = {
        "load ta41": partial(lkgym.load, "ta41"),
        "gym.make": partial(gym.make, "lkgym/JobShop-v0"),
        "solve for 1 ms": partial(lkgym.solve, "ta41", 0.001),
        "solve for 1 ms with learned": partial(lkgym.solve, "ta41", 0.001, agent="learned"),
        "evaluate one episode of 1 ms": partial(evaluate, instances="ta41", seeds=1),
        "evaluate 90 of 1 ms": evaluate,
        f"summarise {len(table)} episodes": partial(lkgym.summarise, table),
    }
    for title, call in calls.items():
        call()
        yield f"{title}: {seconds(call, 3) * 1e3:.1f} ms"


def plain_loop(envs: list[lkgym.ControlEnv]) -> None:
    for env, seed in itertools.product(envs, range(3)):
        agent, ended = Switching(), False
        observation, info = env.reset(seed=seed)
        agent.reset(env.member_names, 0.1, np.random.default_rng(seed))
        while not ended:
            observation, _, ended, _, info = env.step(agent.act(observation, info))


def runner() -> Iterator[str]:
    """`evaluate` beside a plain loop over the same episodes."""
    instances = resolve("test", get_problem("jsp"))
    envs = [lkgym.ControlEnv("jsp", one, budget=0.1, action=Switching.action) for one in instances]
    evaluate = partial(lkgym.evaluate, "rl_double", "jsp", budget=0.1)
    with tempfile.TemporaryDirectory() as folder:
        evaluate(budget=0.001, workers=1, output=Path(folder, "first"))  # imports and compiles
        bare = seconds(partial(plain_loop, envs))
        whole = seconds(partial(evaluate, workers=1, output=Path(folder, "run")))
        whole -= seconds(partial(write_report, Path(folder, "run")), 3)
    yield f"the runner, with its run folder, adds {whole / bare - 1:.1%} to 90 episodes of 0.1 s"
    yield f"two workers, their start included: {bare / seconds(partial(evaluate, workers=2)):.2f} × one"


def _at_scale(problem: str, shape: Shape, portfolio: str) -> str:
    instance = get_problem(problem).collection().make("large", shape)
    env = lkgym.ControlEnv(problem, instance, "rgb_array", portfolio=portfolio)
    first = env.reset(seed=0)[1]["best_cost"]
    times = {"reset": seconds(lambda: env.reset(seed=0))}
    result = lkgym.solve(instance, 2.0, portfolio=portfolio)
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    times["overshoot at 2 s"] = max(result.elapsed - 2, 0)
    times["at 0.4 s"] = max(lkgym.solve(instance, 0.4, portfolio=portfolio).elapsed - 0.4, 0)
    for member in range(len(env.member_names)):
        if not env.episode.done:
            env.step(member)
    times |= {"snapshot": seconds(partial(copy.deepcopy, env), 3), "render": seconds(env.render, 3)}
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "large")).write_text(instance_text(instance), encoding="utf-8")
        times["load"] = seconds(partial(lkgym.load, file, problem), 3)
    listed = ", ".join(f"{title} {time * 1e3:.1f}" for title, time in times.items())
    gain = 1 - result.cost / first
    return f"{problem} {shape}, {portfolio}, ms: {listed}; 2 s gain {gain:.1%} in {memory:.0f} MB"


def scale() -> Iterator[str]:
    """Ten times the usual sizes, and the largest, each in a process of its own for its peak memory."""
    for problem in all_problems():
        for shape, portfolio in itertools.product(problem.benchmarks().large, portfolio_names(problem)):
            # A spawned process would inherit this one's peak.
            with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
                yield pool.submit(_at_scale, problem.name, shape, portfolio).result()


def solve() -> Iterator[str]:
    """Overshoot, and what a second worker is worth. This needs the public instances."""
    for problem in all_problems():
        benchmarks, public = problem.benchmarks(), problem.collection().public
        for name in benchmarks.overshoot:
            over = max(lkgym.solve(name, 0.2, seed=seed).elapsed - 0.2 for seed in range(3))
            yield f"{name}, 0.2 s: overshoots by {max(over, 0) * 1e3:.1f} ms at most"
        for workers, budget in [(1, 1.0), (2, 1.0), (1, 2.0)] if benchmarks.hard else []:
            ratio = statistics.mean(
                lkgym.solve(name, budget, seed=seed, workers=workers).cost / public[name].best_known
                for name, seed in itertools.product(benchmarks.hard, range(3))
            )
            yield f"{problem.name}, workers={workers} for {budget:g} s: {ratio - 1:.3%}"


if __name__ == "__main__":
    parts = environment, solvers, commands, functions, runner, scale, solve
    by_name = {part.__name__: part for part in parts}
    for wanted in sys.argv[1:] or by_name:
        for line in by_name[wanted]():
            print(line, flush=True)
