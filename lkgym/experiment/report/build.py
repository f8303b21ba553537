"""Joining runs and sweeps into one report."""

import os
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.text import Text

from lkgym.experiment.report.destination import default_folder, save
from lkgym.experiment.report.folders import Folders, comparable_runs, given_folders, with_own_pages
from lkgym.experiment.report.labels import printable
from lkgym.experiment.report.section import Section, make_sections
from lkgym.experiment.report.terminal import show_section
from lkgym.experiment.statistics.cautions import some
lazy from lkgym.experiment.report.document import compose


@dataclass
class Report:
    """A section for each group of comparable runs. `path` is the page, once one is written."""

    sections: list[Section]
    passed_over: list[Path]  # the studies and designs among the folders
    path: Path | None = None

    @property
    def failed(self) -> int:
        return sum(section.failed for section in self.sections)

    @property
    def missing(self) -> int:
        return sum(section.missing for section in self.sections)

    def show(self, console: Console | None = None) -> None:
        """Print each section's ranking."""
        console = console or Console()
        for place, section in enumerate(self.sections):
            if place:
                console.line()
            show_section(section, console)
        if self.passed_over:
            names = some([printable(folder) for folder in self.passed_over])
            console.print(
                Text(f"Left out, since each gets its own page from lkgym report: {names}.", "yellow")
            )


def join(folders: Folders) -> Report:
    """Read the runs at or below one folder or several, and write nothing."""
    paths = given_folders(folders)
    sections = make_sections(comparable_runs(paths))
    return Report(sections, [home for path in paths for home in with_own_pages(path)])


def write_report(folders: Folders, output: str | os.PathLike[str] | None = None) -> Report:
    """Write report.html, and report/ with its tables and figures, into the folder `output`.

    The default is the given folder or, for several, lkgym-report-<hash> in the current one.
    """
    paths = given_folders(folders)
    report = join(paths)
    folder = default_folder(paths) if output is None else Path(output).expanduser()
    report.path = save(folder, *compose(report.sections))
    return report
