"""How the QAP is measured."""

from functools import partial
from time import process_time

import numpy as np
lazy from scipy.optimize import quadratic_assignment
lazy from threadpoolctl import threadpool_limits

from lkgym.core.benchmarks import Answer, Benchmarks, Niche, Peer
from lkgym.problems.qap.instance import QAP


def _faq(instance: QAP, budget: float, seed: int) -> Answer:
    """From the barycentre and then from random points. The restart under way at the end still counts."""
    faq = partial(quadratic_assignment, instance.a.astype(float), instance.b.astype(float), "faq")
    with threadpool_limits(1):
        began, rng = process_time(), np.random.default_rng(seed)
        best = faq({"rng": rng})
        while process_time() - began < budget:
            best = min(best, faq({"rng": rng, "P0": "randomized"}), key=lambda result: result.fun)
        return Answer(best.col_ind, process_time() - began)


BENCHMARKS = Benchmarks(
    suites={
        "qap-eight": "nug30 kra32 ste36a tai50a sko64 sko100a tai100a tho150",
        "qap-other": "bur26a lipa60a lipa80b tai50b tai100b tai150b",
    },
    peer=Peer("faq", "scipy", _faq),
    file_rows=lambda instance: [[instance.n], *instance.a.tolist(), *instance.b.tolist()],
    public=("qap-eight", "qap-other"),
    small_public=(
        "esc32a esc32b esc32c esc32d esc32e esc32g esc32h esc64a kra32 lipa40a lipa40b lipa50a lipa50b"
        " lipa60a lipa60b sko42 sko49 sko56 sko64 ste36a ste36b ste36c tai35a tai35b tai40a tai40b tai50a"
        " tai50b tai60a tai60b tai64c tho40 wil50"
    ),
    niches={
        "tabu": Niche(("uniform", 80)),
        "memetic": Niche(("clustered", 50)),
        "anneal": Niche(("grid", 150)),
        "breed": Niche(("sparse", 60)),
    },
    long_runs=[(kind, n) for kind in ("uniform", "grid", "sparse", "clustered") for n in (50, 80, 110, 150)],
    training=[(kind, n) for n in (30, 40, 130, 160) for kind in ("uniform", "grid", "sparse")]
    + [("clustered", n) for n in (40, 50, 60, 80, 100, 120, 150)]
    + [("asymmetric", n) for n in (40, 60, 90)],
    large=[("uniform", 1000)],
    overshoot=("nug30", "tai256c"),
    hard=("tai100a", "tho150"),
)
