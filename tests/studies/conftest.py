from pathlib import Path

import pytest
import yaml

from lkgym.experiment.keys import DEFAULTS
from lkgym.experiment.report.folders import outermost_runs
from lkgym.experiment.report.results import study_results
from lkgym.store.folder import Destination
from lkgym.studies.job import run_study
from tests.commands.conftest import shell  # noqa: F401

ROOT = Path(__file__).parents[2]


@pytest.fixture
def study(tmp_path):
    """Runs an option of `experiment=` in this process, and returns its results."""

    def run(name, folder="run", resume=False, study=(), **keys):
        option = yaml.safe_load((ROOT / "conf" / "experiment" / f"{name}.yaml").read_bytes())
        config = DEFAULTS | option | {"workers": 1, "study": option["study"] | dict(study)} | keys
        run_study(config, Destination(tmp_path / folder, resume))
        return study_results(outermost_runs([tmp_path / folder]))[0]

    return run
