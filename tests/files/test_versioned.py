import pytest

from lkgym.commands.arguments import resumed
from lkgym.design.folder import read_plan
from lkgym.errors import InputError
from lkgym.experiment.store import read_manifest
from lkgym.play.saved import read_card
from lkgym.studies.gunawan.contest import read_contest
from lkgym.studies.job import read_study

READERS = {
    "run.json": read_manifest,
    "command.json": lambda folder: resumed("train", [], folder, []),
    "design.json": read_plan,
    "study.json": read_study,
    "contest.json": read_contest,
    "card.json": read_card,
}


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"version": 2}', "Its format version is 2, and this lkgym reads 1"),  # whatever its fields are
        ('{"version": 1}', "This is not the"),
        ('{"version": 1', "This is not the"),
        ("[]", "This is not the .*no format version"),
    ],
)
def test_a_newer_or_damaged_file_is_named(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"{name}: {cause}"):
        READERS[name](tmp_path)
