"""`python -m lkgym.train agent=rl_double`: fit the agent if it learns, evaluate it, write a run folder."""

from lkgym.commands.application import Job, launch
from lkgym.commands.comparison import compare, report
from lkgym.experiment.keys import DEFAULTS
from lkgym.play.spec import built_in_agents


def train(job: Job) -> None:
    option = job.choices["agent"]
    compare([job.config["agent"] | ({"name": option} if option in built_in_agents() else {})], job)


if __name__ == "__main__":
    launch("train", train, DEFAULTS, after_sweep=report)
