import numpy as np
import pytest

from lkgym.hashing import digest
from lkgym.instances.qap import COLLECTION

GENERATORS, SETS = COLLECTION.generators, COLLECTION.sets
HASHES = {
    "train": "d751716b748a7ae02aa5",
    "test": "8d36b2886c396ef3097f",
    "small-train": "34a3df9a769e8ca79aff",
    "small-test": "b6bc1c0f37d66eb8d782",
    "tiny": "083b5dd9b6674b1e4020",
    "sizes": "f7d5e40a16144a69fb05",
    "taia": "f2d3e1a8bca3770792c0",
}


@pytest.mark.parametrize("name", HASHES)
def test_a_generated_set_never_changes(name):
    assert digest([GENERATORS[instance]().digest for instance in SETS[name]]) == HASHES[name]


@pytest.mark.parametrize("name", SETS["taia"])
def test_taillards_generator_gives_the_published_file(name, data):
    published = np.array((data / "qaplib" / f"{name}.dat").read_text().split()[1:], np.int64)
    instance = GENERATORS[name]()
    assert np.array_equal(np.ravel([instance.a, instance.b]), published)


def test_the_groups_cover_qaplib_once(data):
    grouped = [name for group in range(1, 5) for name in SETS[f"group{group}"]]
    assert sorted(grouped) == sorted(file.stem for file in (data / "qaplib").glob("*.dat"))


@pytest.mark.parametrize(("group", "counts"), [(1, (11, 5)), (2, (24, 11)), (3, (14, 7)), (4, (8, 5))])
def test_the_splits_are_apart_and_of_the_stated_sizes(group, counts):
    train, test = set(SETS[f"group{group}-train"]), set(SETS[f"group{group}-test"])
    assert (len(train), len(test)) == counts and not train & test
