"""Joining runs, sweeps, studies and designs into one report."""

import os
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.text import Text

from lkgym.errors import InputError
from lkgym.experiment.report.comparison import comparison_findings
from lkgym.experiment.report.destination import default_folder, save
from lkgym.experiment.report.findings import Findings
from lkgym.experiment.report.folders import Folders, comparable, given_folders, outermost_runs
from lkgym.experiment.report.labels import printable
from lkgym.experiment.report.results import study_results
from lkgym.experiment.report.section import Section, make_sections
lazy from lkgym.experiment.report.document import compose


@dataclass
class Report:
    """What some folders hold.

    Args:
        sections: One for each group of comparable runs.
        chapters: What these sections have to say, and then the studies and designs.
        left_out: Why any study or design has no chapter.
        path: The page, once one is written.
    """

    sections: list[Section]
    chapters: list[Findings]
    left_out: list[str]
    path: Path | None = None

    @property
    def failed(self) -> int:
        return sum(section.failed for section in self.sections)

    @property
    def missing(self) -> int:
        return sum(section.missing for section in self.sections)

    def show(self, console: Console | None = None) -> None:
        """Print each chapter's tables and verdicts.

        Args:
            console: Where to print. The default is standard output.
        """
        console = console or Console()
        for place, chapter in enumerate(self.chapters):
            if place:
                console.line()
            chapter.show(console)
        for cause in self.left_out:
            console.print(Text(f"Left out: {printable(cause)}", "yellow"))


def join(folders: Folders) -> Report:
    """Read all that is stored at or below some folders, and write nothing.

    Args:
        folders: One folder or several.
    """
    runs = outermost_runs(given_folders(folders))
    sections = make_sections(comparable({path: plan for path, plan in runs.items() if not plan.study}))
    report = Report(sections, list(map(comparison_findings, sections)), [])
    for results in study_results({path: plan for path, plan in runs.items() if plan.study}):
        try:
            report.chapters.append(results.findings())
        except InputError as error:  # one unfinished study must not hide the other results
            report.left_out.append(str(error))
    if not report.chapters:
        raise InputError("\n".join(report.left_out))
    return report


def write_report(folders: Folders, output: str | os.PathLike[str] | None = None) -> Report:
    """Write report.html, and report/ with its tables and figures.

    Args:
        folders: One folder or several.
        output: Where to write. The default is the given folder or, for several, lkgym-report-<hash>.
    """
    paths = given_folders(folders)
    report = join(paths)
    folder = default_folder(paths) if output is None else Path(output).expanduser()
    report.path = save(folder, *compose(report.chapters))
    return report
