"""`lkgym report`, with which every run and sweep ends too."""

from pathlib import Path

from rich.console import Console

from lkgym.design.folder import PLAN
from lkgym.errors import InputError
from lkgym.experiment.report.build import write_report
from lkgym.experiment.store import find_runs
from lkgym.studies.job import STUDY
from lkgym.studies.report import write_study_report
lazy from lkgym.design.report import rewrite_report


def show_report(folders: list[Path], output: Path | None = None) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    found = {folder: _designs_in(folder.expanduser()) for folder in folders}
    designs = sorted({design for some in found.values() for design in some})
    others = [folder for folder, some in found.items() if not some]
    if output and len(designs) + bool(others) > 1:
        raise InputError("Each design has a page of its own, so --output takes one design and nothing else.")
    for design in designs:
        console.print(f"Report: {rewrite_report(design, output)}", soft_wrap=True)
    if others:
        written = write_study_report(others, output) or write_report(others, output)
        written.show(console)
        console.print(f"Report: {written.path}", soft_wrap=True)


def _designs_in(folder: Path) -> list[Path]:
    """The designs at or below a folder that holds nothing else to report on."""
    designs = [path.parent for path in folder.rglob(PLAN)]
    return designs if designs and not find_runs(folder) and not any(folder.rglob(STUDY)) else []
