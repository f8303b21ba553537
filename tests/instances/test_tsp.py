import pytest

from lkgym.hashing import digest
from lkgym.instances.references import public
from lkgym.instances.tsp import COLLECTION

GENERATORS, SETS = COLLECTION.generators, COLLECTION.sets
HASHES = {
    "train": "3a7796092ee234c18458",
    "test": "8742619703c83cb40aca",
    "small-train": "a29b76bbf423aeb488dc",
    "small-test": "a46411090d9bec140104",
    "tiny": "bc0b0bbf32e0b0229a8e",
    "sizes": "924eec9e633962d94c08",
}
MEASURING = "pr1002 fl1577 d2103 pcb3038 fl3795 fnl4461 rl5915 usa13509 kroA200 pcb442 rat783 pr2392"


@pytest.mark.parametrize("name", HASHES)
def test_generated_sets_are_frozen(name):
    assert digest([GENERATORS[each]().digest for each in SETS[name]]) == HASHES[name]


def test_nothing_measured_is_trained_or_tuned_on():
    train, test, tuning = (set(SETS[f"tsplib-{split}"]) for split in ("train", "test", "tuning"))
    assert (len(train), len(test)) == (47, 23)
    assert train | test | tuning <= set(public("tsp"))
    assert not (train | tuning) & (test | set(MEASURING.split()))
