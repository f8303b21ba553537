"""`python -m lkgym.benchmark`: a paired comparison of any `agents=`, or a ready-made `experiment=`."""

from typing import Any

from lkgym.commands.application import Job, launch
from lkgym.commands.comparison import compare, report
from lkgym.commands.overrides import schema_of
from lkgym.errors import InputError, require_choice
from lkgym.experiment.keys import DEFAULTS, FIELDS
from lkgym.studies.job import run_study

SCHEMA = schema_of(FIELDS, agents=Any, experiment=str | None, scale=str, study=Any)


def benchmark(job: Job) -> float | None:
    if job.config["scale"] != require_choice("scale", job.choices["scale"], ("smoke", "default", "full")):
        raise InputError("scale= needs an experiment that has scales, such as experiment=headroom.")
    del job.config["experiment"]  # a study is known by the keys that the option sets
    if job.config["study"] is None:
        return compare(job.config["agents"], job)
    for key in "task", "split", "observation":
        if job.config.pop(key) != DEFAULTS[key]:
            raise InputError(f"An experiment has its own settings, so it takes no {key}=. Use agents= alone.")
    run_study(job.config, job.destination, show=True)
    report(job)
    return None


if __name__ == "__main__":
    launch("benchmark", benchmark, SCHEMA)
