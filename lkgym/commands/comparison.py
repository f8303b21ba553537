"""What `train` and `benchmark` both do: run agents, write the report and print the ranking."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from lkgym.commands.application import Job
from lkgym.experiment.evaluation import Destination, EvaluationError, run_experiment, write_run_report
from lkgym.experiment.keys import experiment_of
from lkgym.studies.job import run_study
lazy from lkgym.commands.report import show_report
lazy from lkgym.studies.report import write_study_report


def compare(agents: Any, job: Job) -> None:
    try:
        run_experiment(
            experiment_of(agents, job.config | {"workers": job.workers}), job.destination, show=True
        )
    except EvaluationError:
        _finish(job, write_run_report)
        raise
    _finish(job, write_run_report)


def conduct(job: Job) -> None:
    """Run the study that the job's config names."""
    run_study(job.config | {"workers": job.workers}, job.destination, show=True)
    _finish(job, lambda destination: write_study_report([destination.folder]))


def report(folder: Path) -> None:
    show_report([folder])


def _finish(job: Job, write_quietly: Callable[[Destination], object]) -> None:
    folder = job.destination.folder
    if job.config["shards"] != 1:
        if not job.in_sweep:
            print(f"Shard written to {folder}. Join the shards with: lkgym report FOLDER...")
    elif job.in_sweep:
        write_quietly(job.destination)  # the sweep prints one table for all its jobs
    else:
        report(folder)
