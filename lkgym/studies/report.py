"""One page for the studies in some folders."""

from dataclasses import dataclass
from pathlib import Path

from rich.console import Console

from lkgym.errors import InputError
from lkgym.experiment.report.destination import default_folder, save
from lkgym.experiment.report.document import compose
from lkgym.experiment.report.findings import Findings
from lkgym.experiment.store import find_runs
from lkgym.studies.job import study_module
from lkgym.studies.results import Results, find_studies


@dataclass
class StudyReport:
    findings: list[Findings]
    path: Path

    def show(self, console: Console) -> None:
        for findings in self.findings:
            findings.show(console)
            console.line()


def write_study_report(folders: list[Path], output: Path | None = None) -> StudyReport | None:
    """Write report.html and report/. Folders that hold anything but studies get None, and no file."""
    folders = [folder.expanduser() for folder in folders]
    studies = find_studies(folders)
    if not studies or not all(_holds_only(studies, folder) for folder in folders):
        return None
    found = [study_module(results.config).report(results) for results in studies]
    page, exports = compose(found)
    return StudyReport(found, save(output.expanduser() if output else default_folder(folders), page, exports))


def _holds_only(studies: list[Results], folder: Path) -> bool:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    homes = {shard for study in studies for shard in study.shards}
    homes |= {shard.parent / "shared" for shard in homes}
    return all(homes.intersection(run.resolve().parents) for run in find_runs(folder))
