"""What `train` and `benchmark` both do: run agents, report, and give the job a value."""

from typing import Any

lazy import pandas as pd

from lkgym.commands.application import Job
from lkgym.commands.report import show_report
from lkgym.core.ratios import relative_error
from lkgym.experiment.evaluation import EvaluationError, run_experiment
from lkgym.experiment.keys import experiment_of
from lkgym.experiment.table import known_costs


def compare(agents: Any, job: Job) -> float:
    try:
        table = run_experiment(experiment_of(agents, job.config), job.destination, show=True)
    except EvaluationError:
        report(job)
        raise
    report(job)
    return mean_error(table[table.agent.isin(table.attrs.get("given", table.agent))])


def report(job: Job) -> None:
    if job.in_sweep:
        return  # the sweep ends in one report for all its jobs
    if job.config["shards"] == 1:
        show_report([job.destination.folder])
    else:
        print(f"Shard written to {job.destination.folder}. Join the shards with: lkgym report FOLDER...")


def mean_error(table: pd.DataFrame) -> float:
    """Where no cost is known, the first solution's stands in: unlike the best found, it is every job's."""
    return float(relative_error(table.cost, known_costs(table).fillna(table.initial_cost)).mean())
