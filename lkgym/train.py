"""`python -m lkgym.train agent=rl_double`: fit the agent if it learns, evaluate it, write a run folder."""

from typing import Any

from lkgym.commands.application import Job, launch
from lkgym.commands.comparison import compare
from lkgym.commands.overrides import schema_of
from lkgym.experiment.keys import FIELDS
from lkgym.play.parsing import built_in_agents

SCHEMA = schema_of(FIELDS, agent=Any)


def train(job: Job) -> float:
    option = job.choices["agent"]
    return compare([job.config["agent"] | ({"name": option} if option in built_in_agents() else {})], job)


if __name__ == "__main__":
    launch("train", train, SCHEMA)
