"""The experiments of Gunawan, Lau and Mısır (2016), section 5: a design for each group, then a contest."""

from lkgym.studies.gunawan.outcome import report
from lkgym.studies.gunawan.stages import run

__all__ = ["report", "run"]
