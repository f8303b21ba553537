"""One method's MRE as a multiple of another's."""

from typing import Any

import numpy as np
import pandas as pd

from lkgym.experiment.report.cells import BLANK, Cell, estimate_text, interval_text, number
from lkgym.experiment.statistics.ratios import ratios_to
from lkgym.experiment.statistics.resampling import CONFIDENCE, resampled_means

HEADER = ["Ratio", f"{CONFIDENCE:.0%} interval"]


def error_ratios(errors: np.ndarray, base: np.ndarray) -> pd.DataFrame:
    """Each row's mean over that of `base`, from [method, instance], with a paired percentile bootstrap."""
    ratios = ratios_to(resampled_means(np.vstack([errors, base])), len(errors))
    frame = pd.DataFrame(ratios.columns("ratio")).iloc[:-1]
    return frame if len(base) > 1 else frame.assign(ratio_low=np.nan, ratio_high=np.nan)


def ratio_cells(row: Any) -> list[Cell]:
    return [number(row.ratio, ".2f"), Cell(interval_text(row.ratio_low, row.ratio_high) or BLANK)]


def ratio_text(row: Any) -> str:
    """As in "1.52 [1.31, 1.80]"."""
    return estimate_text(row, "ratio")
