import hashlib
from pathlib import Path

import pytest

from lkgym import InputError
from lkgym.experiment.report.destination import default_folder, save
from lkgym.files.owned import CHECKSUMS

PAGE = "<html>"


def contents(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_a_report_replaces_the_last_and_leaves_other_files(tmp_path):
    save(tmp_path, PAGE, {"a.tex": "old", "b.tex": "stale"})
    (tmp_path / "report" / "notes.txt").write_text("mine")
    save(tmp_path, PAGE + "new", {"a.tex": "new"})
    files = contents(tmp_path)
    assert (files["report.html"], files["report/a.tex"]) == (PAGE + "new", "new")
    assert files["report/notes.txt"] == "mine"
    assert "report/b.tex" not in files


@pytest.mark.parametrize("name", ["report.html", "report", "report/a.tex"])
def test_a_file_that_is_not_a_reports_is_never_overwritten(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="is in the way"):
        save(tmp_path, PAGE, {"a.tex": "new"})
    assert contents(tmp_path) == {name: "mine"}


def test_a_list_cannot_claim_files_elsewhere(tmp_path):
    save(tmp_path, PAGE, {"a.tex": "old"})
    (tmp_path / "thesis.tex").write_text("mine")
    (tmp_path / CHECKSUMS).open("a").write(f"\n{hashlib.sha256(b'mine').hexdigest()}  report/../thesis.tex")
    save(tmp_path, PAGE, {})
    assert (tmp_path / "thesis.tex").exists()


def test_an_export_that_was_edited_is_kept(tmp_path):
    save(tmp_path, PAGE, {"a.tex": "old"})
    (tmp_path / "report/a.tex").write_text("polished")
    with pytest.raises(InputError, match="has been changed since"):
        save(tmp_path, PAGE, {"a.tex": "new"})
    save(tmp_path, PAGE, {})
    assert (tmp_path / "report/a.tex").read_text() == "polished"


def test_each_choice_of_folders_has_its_own_default():
    a, b, c = map(Path, "abc")
    assert default_folder([a]) == default_folder([a, a]) == a
    assert default_folder([a, b]) == default_folder([b, a]) != default_folder([a, c])
    assert default_folder([a, b]).parent == Path()
