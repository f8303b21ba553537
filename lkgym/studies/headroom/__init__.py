"""What control can gain on a portfolio: fair controllers from below, and a look-ahead from above."""

from lkgym.studies.headroom.findings import report
from lkgym.studies.headroom.stages import run

__all__ = ["report", "run"]
