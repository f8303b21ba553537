"""Where a report goes. It replaces the files of an earlier report, and no others."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from lkgym.experiment.table import csv_text
from lkgym.files.owned import own_files, remove_own, write_own
from lkgym.hashing import digest
from lkgym.store.folder import PAGE
from lkgym.store.migration import adopt_files

EXPORTS = "report"


def default_folder(folders: list[Path]) -> Path:
    """One folder holds its own report. Several get one here, whose name is theirs alone."""
    paths = sorted({str(folder.resolve()) for folder in folders})
    return folders[0] if len(paths) == 1 else Path(f"lkgym-report-{digest(paths)[:8]}")


def save(folder: Path, page: str, exports: Mapping[str, str | bytes | pd.DataFrame]) -> Path:
    """Write the page, and a folder of tables and figures. A refusal comes before any change."""
    files = {
        f"{EXPORTS}/{name}": content if isinstance(content, str | bytes) else csv_text(content)
        for name, content in exports.items()
    }
    adopt_files(folder)
    write_own(folder, files | {PAGE: page})
    remove_own(folder, {name for name in own_files(folder) if name.startswith(f"{EXPORTS}/")} - files.keys())
    return folder / PAGE
