"""`python -m lkgym.doe problem=qap`: design a portfolio, and write portfolio.yaml and a report."""

from dataclasses import fields

from lkgym.commands.application import launch
from lkgym.commands.designing import design
from lkgym.commands.overrides import schema_of
from lkgym.design.options import Options
from lkgym.experiment.keys import FIELDS

SCHEMA = schema_of([*(field for field in FIELDS if field.name == "problem"), *fields(Options)])


if __name__ == "__main__":
    launch("doe", design, SCHEMA)
