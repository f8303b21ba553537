import pytest

from lkgym.errors import InputError
from lkgym.play.card import read_card
from lkgym.store.plan import read_plan

READERS = {"card.json": read_card} | dict.fromkeys(
    ["run.json", "design.json", "study.json", "contest.json"], read_plan
)


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"version": 3}', "Its format version is 3, and this lkgym reads 2"),  # whatever its fields are
        ('{"version": 1}', "This is not the"),
        ('{"version": 1', "This is not the"),
        ("[]", "This is not the .*no format version"),
    ],
)
def test_a_newer_or_damaged_file_is_named(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"{name}: {cause}"):
        READERS[name](tmp_path)
