"""`python -m lkgym.doe problem=qap`: design a portfolio, and write portfolio.yaml and a report."""

from dataclasses import fields

from lkgym.commands.application import Job, launch
from lkgym.commands.overrides import schema_of
from lkgym.design.options import Options
from lkgym.experiment.keys import FIELDS
lazy from lkgym.design.pipeline import run_design

SCHEMA = schema_of([*(field for field in FIELDS if field.name == "problem"), *fields(Options)])


def design(job: Job) -> None:
    found = run_design(job.config.pop("problem"), Options(**job.config), job.destination, show=True)
    print(f"Portfolio: {found.path}\nReport: {found.report}")


if __name__ == "__main__":
    launch("doe", design, SCHEMA)
