"""One agent's mean error as a multiple of another's."""

import numpy as np

from lkgym.experiment.statistics.resampling import Estimate


def ratios_to(means: Estimate, base: int) -> Estimate:
    """There is no ratio to a mean that is not positive, nor of one that is negative.

    A resample in which `base` has no error counts as infinite, or as 1 if the agent has none either.
    """
    above, below = means.resampled, means.resampled[base]
    resampled = np.divide(above.clip(0), below, out=np.where(above > 0, np.inf, 1.0), where=below > 0)
    exists = (means.value >= 0) & (means.value[base] > 0)
    ratios = np.divide(means.value, means.value[base], out=np.full(len(exists), np.nan), where=exists)
    return Estimate(ratios, np.where(exists[:, None], resampled, np.nan))
