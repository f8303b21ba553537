import pytest

from lkgym.errors import InputError
from lkgym.experiment.keys import DEFAULTS
from lkgym.experiment.report.results import shared_folder
from lkgym.store.folder import Destination
from lkgym.studies.job import listed, run_study

FILES = {"command.json": "new"}


def config(name="headroom", **study):
    return DEFAULTS | {"agents": [], "study": {"name": name, **study}}


@pytest.mark.parametrize("name", ["headroom", "carchrae_beck", "gunawan"])
def test_a_mistyped_key_is_refused_and_leaves_the_folder_free(tmp_path, name):
    for _ in range(2):
        with pytest.raises(InputError, match="Unknown key of the study 'lap'"):
            run_study(config(name, lap=1), Destination(tmp_path, files=FILES))
        assert not list(tmp_path.glob("*.json"))


def test_a_deleted_key_is_named(tmp_path):
    with pytest.raises(InputError, match=r"study\.phases must be"):
        run_study(config(), Destination(tmp_path))


@pytest.mark.parametrize("name", ["design.json", "command.json", "report.html"])
def test_a_new_study_replaces_no_file(tmp_path, name):
    (tmp_path / name).write_text("old")
    with pytest.raises(InputError, match=name):
        run_study(config(), Destination(tmp_path, files=FILES))
    assert (tmp_path / name).read_text() == "old"


def test_shards_keep_their_designs_when_groups_or_seeds_are_added(tmp_path):
    first = config("gunawan", groups=["I"], growth=1)
    folder = shared_folder(tmp_path / "0", first)
    assert (
        shared_folder(tmp_path / "1", config("gunawan", groups=["I", "II"], growth=1) | {"seeds": 9})
        == folder
    )
    assert shared_folder(tmp_path / "0", config("gunawan", groups=["I"], growth=2)) != folder


def test_labelled_agents_join_a_studys_own():
    assert listed({"all": "singles", "a": "schedule", 7: "bayes", "c": {"name": "ucb"}}) == [
        {"name": "schedule", "label": "a"},
        {"name": "bayes", "label": "7"},
        {"name": "ucb", "label": "c"},
    ]
