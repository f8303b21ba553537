"""Measure the time and memory of a report on many episodes.

    python scripts/benchmark_report.py [--agents 20] [--instances 500] [--seeds 10]

Playing 100,000 episodes would take hours, so a few real ones are stored under many keys, with their costs
scaled at random. Each stored line has a real solution, trace and slices.
"""

import argparse
import copy
import os
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

import lkgym
from lkgym.hashing import digest
from lkgym.store.episodes import EPISODES, append_episode, read_episodes
from lkgym.store.plan import read_plan, write_plan

MOST_SECONDS, MOST_BYTES = 60, 2e9
POLICIES = ["singles", "rl_double", "simple_random", "learning_automata"]
REPORT = "import sys; from lkgym.experiment.report.build import write_report; write_report(sys.argv[1])"


def inflate(source: Path, folder: Path, agents: int, instances: int, seeds: int) -> None:
    plan, rng = read_plan(source), np.random.default_rng(0)
    played = {record.agent: record for record in read_episodes(source)}
    models = {f"agent-{place}": plan.agents[place % len(plan.agents)] for place in range(agents)}
    entries = [replace(model, label=label, identity=digest(label)) for label, model in models.items()]
    labels = {digest("instance", place): f"{'abc'[place % 3]}-{place}" for place in range(instances)}
    task = replace(plan.tasks[0], agents=list(models), seeds=list(range(seeds)))
    tasks = [replace(task, instance=key) for key in labels]
    write_plan(folder, plan := replace(plan, agents=entries, instances=labels, tasks=tasks))
    for slot in plan.slots():
        record, scale = copy.copy(played[models[slot[0]].label]), rng.uniform(1, 1.02)
        record.agent, record.digest, record.seed = slot
        record.key, record.instance = str(plan.key_of(slot)), labels[record.digest]
        record.trace_cost = [round(scale * cost) for cost in record.trace_cost]
        record.cost, record.mean_cost = record.trace_cost[-1], scale * (record.mean_cost or 0)
        append_episode(folder, record)


def measure(folder: Path) -> tuple[float, float, int]:
    """Wall seconds, CPU seconds and peak bytes of a new process that writes the report."""
    started = time.perf_counter()
    process = os.posix_spawn(sys.executable, [sys.executable, "-c", REPORT, str(folder)], os.environ)
    _, status, usage = os.wait4(process, 0)
    if status:
        sys.exit("The report failed.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name, default in (("agents", 20), ("instances", 500), ("seeds", 10)):
        parser.add_argument(f"--{name}", type=int, default=default)
    size = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        source, folder = Path(scratch, "played"), Path(scratch, "inflated")
        lkgym.evaluate(POLICIES, "jsp", instances="jsp-train-000", seeds=1, workers=1, output=source)
        inflate(source, folder, size.agents, size.instances, size.seeds)
        wall, cpu, peak = measure(folder)
        stored, page = ((folder / name).stat().st_size / 1e6 for name in (EPISODES, "report.html"))
    episodes = size.agents * size.instances * size.seeds
    print(f"{episodes:,} episodes, {stored:,.0f} MB; the page is {page:.1f} MB")
    print(f"{wall:.1f} s ({cpu:.1f} s of CPU) and {peak / 1e9:.2f} GB, imports included")
    if wall > MOST_SECONDS or peak > MOST_BYTES:
        sys.exit(f"That is over the target of {MOST_SECONDS} s and {MOST_BYTES / 1e9:g} GB.")


if __name__ == "__main__":
    main()
