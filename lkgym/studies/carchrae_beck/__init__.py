"""Tables 1 to 4 of Carchrae and Beck (2005), and a verdict on each of the paper's claims."""

from lkgym.studies.carchrae_beck.findings import report
from lkgym.studies.carchrae_beck.stages import run

__all__ = ["report", "run"]
