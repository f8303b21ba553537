import pytest
import yaml

from lkgym.experiment.evaluation import Destination
from lkgym.experiment.keys import DEFAULTS
from lkgym.studies.job import run_study
from lkgym.studies.results import find_studies
from tests.commands.conftest import shell  # noqa: F401
from tests.test_architecture import ROOT


@pytest.fixture
def study(tmp_path):
    """Runs an option of `experiment=` in this process, and returns its results."""

    def run(name, folder="run", resume=False, study=(), **keys):
        option = yaml.safe_load((ROOT / "conf" / "experiment" / f"{name}.yaml").read_bytes())
        config = DEFAULTS | option | {"workers": 1, "study": option["study"] | dict(study)} | keys
        run_study(config, Destination(tmp_path / folder, resume))
        return find_studies([tmp_path / folder])[0]

    return run
