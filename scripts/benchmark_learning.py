"""Train RL code on a task of the suite, and score it beside the yardstick and the baselines.

    python scripts/benchmark_learning.py QAP-Steer stock-ppo ppo --on test large public
    python scripts/benchmark_learning.py QAP-Steer dqn recurrent-ppo reinforce --steps 100000

`ppo` is `agent=ppo` with its defaults, and learners.py has the others. RecurrentPPO needs the extra `peers`.
Models and episodes stay in the folder and are not made again. Every model there is scored.
"""

import argparse
import json
import time
from pathlib import Path
from typing import Any

import torch
from learners import LEARNERS
from measuring import evaluate, show

import lkgym
from lkgym.catalog.problems import get_problem
from lkgym.env.suite import SuiteTask, task_names
from lkgym.experiment.statistics.comparison import Comparison
from lkgym.experiment.statistics.pairing import pair


def train(name: str) -> None:
    began, cpu, returns = time.perf_counter(), time.process_time(), []
    if name == "ppo":
        lkgym.train_model(name, env_id, home / name, workers=given.workers)
    else:
        returns = LEARNERS[name].train(env_id, given.steps, home / name)
    seconds = {"wall": time.perf_counter() - began, "cpu": time.process_time() - cpu}
    (home / f"{name}.json").write_text(json.dumps(seconds | {"returns": returns}))


def score(agents: dict[str, Any], place: str) -> None:
    """Against `rl_double` on a Wide task. On a Steer task's new instances, against its best fixed member."""
    task = SuiteTask(given.task, "test" if place == "public" else place)
    instances = get_problem(task.problem).benchmarks().small_public.split() if place == "public" else None
    is_wide = task.family.yardstick == "hindsight"
    rivals = (
        {"rl_double": "rl_double"} if is_wide else {"": "singles"} if place in ("large", "public") else {}
    )
    arguments = {"split": task.split, "instances": instances, "seeds": given.seeds, "workers": given.workers}
    table = evaluate(agents | rivals, env_id, home / place, **arguments)
    comparison = Comparison(table, pair(table))
    ranking, agent = comparison.ranking.set_index("agent"), comparison.agents.index
    fixed = ranking[ranking.index.str.startswith("single:")]
    rival = "rl_double" if is_wide else fixed.score.idxmax() if len(fixed) else "expert"
    assert comparison.score
    ranking = ranking.assign(**comparison.score.ratios(agent(rival)).columns("ratio"))
    rows = []
    for name in [*agents, *dict.fromkeys([rival, task.family.yardstick, "simple_random"])]:
        own = ranking.loc[name]
        over = interval(own, "ratio"), own.mre / ranking.mre[rival]
        rows.append([name, interval(own, "score"), 100 * own.mre, *over])
    header = ["Agent", "Score", "MRE, %", f"Normalised error over {rival}'s", "MRE over that one's"]
    show(f"{given.task}, {place}, {table.seed.nunique()} seeds:", header, rows)


def interval(row: Any, name: str) -> str:
    return f"{row[name]:.2f} [{row[f'{name}_low']:.2f}, {row[f'{name}_high']:.2f}]"


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("task", choices=task_names())
parser.add_argument("learners", nargs="*", choices=["ppo", *LEARNERS])
parser.add_argument("--on", nargs="*", default=["test"], choices=["validation", "test", "large", "public"])
parser.add_argument("--steps", type=int, default=250_000)
parser.add_argument("--seeds", type=int)
parser.add_argument("--workers", type=int)
parser.add_argument("--folder", type=Path, default=Path("runs/learning"))
given = parser.parse_args()

torch.set_num_threads(1)
env_id, home = f"lkgym/{given.task}-v0", given.folder / given.task
home.mkdir(parents=True, exist_ok=True)
for name in given.learners:
    if not (home / f"{name}.json").exists():
        train(name)
models = {}
for log in sorted(home.glob("*.json")):
    print(
        log.stem, "trained for {wall:.0f} s, or {cpu:.0f} CPU seconds.".format(**json.loads(log.read_text()))
    )
    file = log.with_suffix("")
    models[log.stem] = file if log.stem == "ppo" else LEARNERS[log.stem].load(env_id, file)
for place in given.on:
    score(models, place)
