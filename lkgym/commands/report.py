"""`lkgym report`, with which every run and sweep ends too."""

from pathlib import Path

lazy from lkgym.experiment.report.build import write_report


def show_report(folders: list[Path], output: Path | None = None) -> None:
    report = write_report(folders, output)
    report.show()
    print(f"Report: {report.path}")
