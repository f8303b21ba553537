"""`lkgym report`, with which every run and sweep ends too."""

from pathlib import Path

from rich.console import Console

from lkgym.experiment.report.build import write_report
from lkgym.studies.report import write_study_report


def show_report(folders: list[Path], output: Path | None = None) -> None:
    written = write_study_report(folders, output) or write_report(folders, output)
    console = Console(markup=False, highlight=False, emoji=False)
    written.show(console)
    console.print(f"Report: {written.path}", soft_wrap=True)
