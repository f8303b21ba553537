"""What a study has to say."""

from lkgym.experiment.report.findings import Findings

__all__ = ["Findings"]
