from dataclasses import dataclass

import numpy as np

from lkgym.core.instance import Instance


@dataclass(frozen=True, eq=False, repr=False)
class Split(Instance):
    problem = "split"
    weights: np.ndarray
