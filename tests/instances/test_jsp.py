import numpy as np
import pytest

import lkgym
from lkgym.errors import InputError
from lkgym.hashing import digest
from lkgym.instances.jsp import COLLECTION, generate

GENERATORS, SETS = COLLECTION.generators, COLLECTION.sets
HASHES = {
    "train": "20536aaf3887",
    "test": "496f6d8dec4a",
    "small-train": "8291c29739a3",
    "small-test": "0f192c58a4d5",
    "tiny": "0dc526ed7851",
    "sizes": "9e59f6860f2c",
    "paper-train": "f3c1d396a74b",
    "paper-test": "7abc7dd2d2a6",
    "taillard": "791e120a0431",
}


@pytest.mark.parametrize("title", HASHES)
def test_a_generated_set_never_changes(title):
    assert digest([GENERATORS[name]().digest for name in SETS[title]])[:12] == HASHES[title]


def test_taillards_seeds_give_the_public_files(data):
    for name in SETS["taillard"]:
        assert GENERATORS[name]().digest == lkgym.load(data / "jsplib" / name).digest


def test_the_families_name_every_public_file(data):
    families = [
        name for title in ("ft", "la", "abz", "orb", "swv", "yn", "taillard", "dmu") for name in SETS[title]
    ]
    assert (
        sorted(families)
        == sorted(SETS["jsplib"])
        == sorted(path.stem for path in (data / "jsplib").iterdir())
    )


@pytest.mark.parametrize(
    ("prefix", "sizes"), [("", (60, 30)), ("small-", (30, 30)), ("paper-", (180, 120)), ("dmu-", (40, 40))]
)
def test_splits_are_disjoint(prefix, sizes):
    train, test = set(SETS[f"{prefix}train"]), set(SETS[f"{prefix}test"])
    assert (len(train), len(test)) == sizes and not train & test


@pytest.mark.parametrize("kind", ["rand", "mc", "jc"])
def test_durations_are_alike_only_where_the_kind_says(kind):
    shop = generate("a", kind)
    by_machine = np.take_along_axis(shop.durations, shop.machines.argsort(axis=1), axis=1)
    assert (by_machine.std(axis=0).mean() < 5, by_machine.std(axis=1).mean() < 5) == (
        kind == "mc",
        kind == "jc",
    )
    assert 1 <= shop.durations.min() < shop.durations.max() <= 99


def test_a_flow_like_shop_has_two_stages():
    routes = generate("a", "flow", 9, 7).machines
    assert (np.sort(routes) == np.arange(7)).all() and routes[:, :3].max() == 2
    assert len(np.unique(routes, axis=0)) > 5


@pytest.mark.parametrize(("arguments", "cause"), [(("flwo",), "flow"), (("rand", 10**6, 10**6), "limit")])
def test_a_bad_request_is_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        generate("a", *arguments)
