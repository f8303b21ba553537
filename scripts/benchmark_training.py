"""Steps a second while `agent=ppo` trains, on one core and on two, and the share of that time in solvers.

python scripts/benchmark_training.py [--problems jsp qap tsp] [--episodes 32] [--budget 0.25]
"""

import argparse
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import lkgym
from lkgym.agents.sb3 import SB3Learner
from lkgym.catalog.problems import problem_names
from lkgym.core.agent import Training
from lkgym.core.episode import Episode
from lkgym.env.settings import BUDGET


def measure(problem: str, episodes: int, budget: float, workers: int) -> tuple[float, float]:
    """Steps a second of `fit`, and the share of the cores' time that was spent inside members."""
    slices: list[float] = []  # CPU seconds of each
    walls: list[float] = []
    run, fit = Episode.run, SB3Learner.fit

    def timed_run(episode: Episode, member: int, deadline: int) -> None:
        mark = time.thread_time()
        run(episode, member, deadline)
        slices.append(time.thread_time() - mark)

    def timed_fit(agent: SB3Learner, training: Training) -> None:
        slices.clear()  # the warm-up's
        mark = time.perf_counter()
        fit(agent, training)
        walls.append(time.perf_counter() - mark)

    # A decision at every step, as in the last stage of a training, where the learner's share is largest.
    agent = {"name": "ppo", "episodes": episodes, "coarse_first": False, "held_out": 0}
    with (
        tempfile.TemporaryDirectory() as home,
        patch.object(Episode, "run", timed_run),
        patch.object(SB3Learner, "fit", timed_fit),
    ):
        lkgym.train_model(agent, problem, Path(home, "model"), budget=budget, workers=workers, progress=False)
    return len(slices) / walls[0], sum(slices) / (walls[0] * workers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", nargs="+", default=problem_names())
    parser.add_argument("--episodes", type=int, default=32)
    parser.add_argument("--budget", type=float, default=BUDGET)
    arguments = parser.parse_args()
    measure(arguments.problems[0], 1, 0.001, 1)  # torch imports much on first use
    print("| Problem | Cores | Steps/s | Time in solvers |\n| --- | --- | --- | --- |")
    for problem in arguments.problems:
        for workers in (1, 2):
            speed, share = measure(problem, arguments.episodes, arguments.budget, workers)
            print(f"| {problem} | {workers} | {speed:,.1f} | {share:.1%} |", flush=True)


if __name__ == "__main__":
    main()
