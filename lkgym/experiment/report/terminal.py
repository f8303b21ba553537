"""The ranking for a terminal."""

from rich.console import Console

from lkgym.experiment.report.comparison import comparison_findings
from lkgym.experiment.report.section import Section


def show_section(section: Section, console: Console) -> None:
    comparison_findings(section).show(console)
