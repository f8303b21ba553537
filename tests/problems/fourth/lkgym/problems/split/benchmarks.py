import numpy as np

from lkgym.core.benchmarks import Answer, Benchmarks, Niche, Peer


def _alternate(instance, budget, seed):
    return Answer(np.resize([1, -1], len(instance.weights)), 0.0)


BENCHMARKS = Benchmarks(
    calibration="tiny",
    suites={"split-one": "heap4"},
    budgets=(0.002,),
    peer=Peer("alternate", "numpy", _alternate),
    niches={"one": Niche((5,))},
)
