import pytest

from lkgym import InputError
from lkgym.experiment.report.build import join
from lkgym.store.plan import Plan, write_plan
from tests.experiment.report.runs import write_run


@pytest.fixture
def mixed(tmp_path):
    write_run(tmp_path / "plain", ["a"])
    write_run(tmp_path / "study" / "stage", ["unfair"])
    write_plan(tmp_path / "study", Plan(study="headroom", config={"study": {}}))
    return tmp_path


def test_an_unfinished_study_among_runs_is_left_out_and_named(mixed):
    report = join(mixed)
    assert report.sections[0].comparison.agents == ["a"] and len(report.chapters) == 1
    assert f"resume={mixed / 'study'}" in report.left_out[0]
    with pytest.raises(InputError, match="has not begun"):
        join(mixed / "study")


def test_a_stage_that_is_named_is_an_ordinary_run(mixed):
    report = join([mixed / "plain", mixed / "study" / "stage"])
    assert report.sections[0].comparison.agents == ["a", "unfair"] and not report.left_out


def test_a_stored_name_leads_to_no_other_module(tmp_path):
    write_plan(tmp_path, Plan(study="job"))
    with pytest.raises(InputError, match="Unknown study 'job'"):
        join(tmp_path)
