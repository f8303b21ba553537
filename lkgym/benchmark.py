"""`python -m lkgym.benchmark`: a paired comparison of any `agents=`, or a ready-made `experiment=`."""

from dataclasses import replace
from typing import Any

import yaml
from omegaconf import OmegaConf

from lkgym.commands.application import Job, launch
from lkgym.commands.comparison import compare, conduct, report
from lkgym.errors import InputError, require_choice
from lkgym.experiment.keys import DEFAULTS


def benchmark(job: Job) -> None:
    job = scaled(job)
    if job.config["study"] is None:
        compare(job.config["agents"], job)
    else:
        conduct(job)


def scaled(job: Job) -> Job:
    """The job with its scale's keys, save those that the command line sets."""
    given = OmegaConf.create(job.config)
    scales = {"default": {}, **job.config["scales"]}
    if len(scales) == 1 and given.scale != "default":
        raise InputError("scale= needs an experiment that has scales, such as experiment=headroom.")
    merged = OmegaConf.merge(given, scales[require_choice("scale", given.scale, scales)])
    for key in job.destination.overrides:
        if (value := OmegaConf.select(given, key, default=...)) is not ...:
            OmegaConf.update(merged, key, value)
    config: Any = OmegaConf.to_container(merged)
    del config["scales"]
    files = job.destination.files | {
        "config.yaml": yaml.safe_dump(config, sort_keys=False, allow_unicode=True)
    }
    workers = job.workers if config["workers"] is None else config["workers"]
    return replace(job, config=config, workers=workers, destination=replace(job.destination, files=files))


if __name__ == "__main__":
    launch("benchmark", benchmark, DEFAULTS, after_sweep=report)
