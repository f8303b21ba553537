"""What `doe` does with a job."""

from lkgym.commands.application import Job
from lkgym.design.options import Options
lazy from lkgym.design.pipeline import run_design  # not in doe.py, whose globals a launcher pickles


def design(job: Job) -> None:
    found = run_design(job.config.pop("problem"), Options(**job.config), job.destination, show=True)
    print(f"Portfolio: {found.path}\nReport: {found.report}")
