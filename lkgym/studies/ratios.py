"""One method's MRE as a multiple of another's."""

from typing import Any

import numpy as np
import pandas as pd

from lkgym.experiment.report.cells import BLANK, Cell, number
from lkgym.experiment.statistics.resampling import CONFIDENCE

HEADER = ["Ratio", f"{CONFIDENCE:.0%} interval"]
_SEED, _BOOTSTRAPS = 2005, 4_000


def error_ratios(errors: np.ndarray, base: np.ndarray) -> pd.DataFrame:
    """Each row's mean over that of `base`, from [method, instance], with a paired percentile bootstrap.

    There is no ratio to a mean that is not positive, nor of one that is negative. A resample in which `base`
    has no error counts as infinite, or as 1 if the method has none either.
    """
    count, rng = len(base), np.random.default_rng(_SEED)
    draws = rng.multinomial(count, np.full(count, 1 / count), _BOOTSTRAPS)
    above, below = errors @ draws.T, base @ draws.T
    resampled = np.divide(above.clip(0), below, out=np.where(above > 0, np.inf, 1.0), where=below > 0)
    ends = (1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2
    low, high = np.quantile(resampled, ends, axis=1, method="nearest") if count > 1 else (np.nan, np.nan)
    means = errors.mean(axis=1)
    ratio = means / base.mean() if base.mean() > 0 else np.full(len(means), np.nan)
    frame = pd.DataFrame({"ratio": ratio, "ratio_low": low, "ratio_high": high})
    frame.loc[~(ratio >= 0)] = np.nan
    return frame


def ratio_cells(row: Any) -> list[Cell]:
    return [number(row.ratio, ".2f"), Cell(_interval(row) or BLANK)]


def ratio_text(row: Any) -> str:
    """As in "1.52 [1.31, 1.80]"."""
    return f"{row.ratio:.2f} {_interval(row)}".rstrip()


def _interval(row: Any) -> str:
    return (
        "" if np.isnan(row.ratio_low) else f"[{row.ratio_low:.2f}, {row.ratio_high:.2f}]".replace("inf", "∞")
    )
