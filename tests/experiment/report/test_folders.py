import re

import pytest
from rich.console import Console

from lkgym import InputError
from lkgym.experiment.report.build import join
from tests.experiment.report.runs import write_run


@pytest.fixture
def mixed(tmp_path):
    write_run(tmp_path / "plain", ["a"])
    write_run(tmp_path / "study" / "stage", ["unfair"])
    for name in "study/contest", "study/inner", "design/trials":
        (tmp_path / name).mkdir(parents=True)
    for name in "study/study.json", "study/inner/design.json", "design/design.json":
        (tmp_path / name).touch()
    return tmp_path


def test_studies_and_designs_among_runs_are_left_out_and_named(mixed):
    report, console = join(mixed), Console(width=1000)
    assert report.sections[0].comparison.agents == ["a"]
    with console.capture() as printed:
        report.show(console)
    assert f"lkgym report: {mixed / 'design'}, {mixed / 'study'}." in printed.get()


def test_a_stage_that_is_named_is_an_ordinary_run(mixed):
    report = join([mixed / "plain", mixed / "study" / "stage"])
    assert report.sections[0].comparison.agents == ["a", "unfair"] and not report.passed_over


@pytest.mark.parametrize("name", ["study", "study/contest", "design", "design/trials"])
def test_other_folders_of_a_study_or_design_lead_to_its_page(mixed, name):
    with pytest.raises(InputError, match=re.escape(f"lkgym report {mixed / name.partition('/')[0]}") + "$"):
        join([mixed / "plain", mixed / name])
