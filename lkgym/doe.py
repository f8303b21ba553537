"""`python -m lkgym.doe problem=qap`: design a portfolio, and write portfolio.yaml and a report."""

from dataclasses import asdict

from lkgym.commands.application import Job, launch
from lkgym.design.options import Options
from lkgym.experiment.evaluation import Experiment
lazy from lkgym.design.pipeline import run_design

DEFAULTS = {"problem": Experiment.problem, **asdict(Options())}


def design(job: Job) -> None:
    options = job.config | {"workers": job.workers}
    found = run_design(options.pop("problem"), Options(**options), job.destination, show=True)
    print(f"Portfolio: {found.path}\nReport: {found.report}")


if __name__ == "__main__":
    launch("doe", design, DEFAULTS)
