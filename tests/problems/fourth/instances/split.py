from lkgym.core.collection import Collection
from lkgym.instances.references import TABLES
from lkgym.instances.streams import Stream
from lkgym.problems.split.instance import Split


def generate(name, size):
    return Split(Stream(name).integers(1, 1000, size), name=name)


SIZES = {"train": [(6,)] * 3, "test": [(6,)] * 2, "tiny": [(4,), (5,)]}
COLLECTION = Collection("split", generate, SIZES, library="splitlib", tables=TABLES)
