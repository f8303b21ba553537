"""The public libraries: where they lie on disk, and how they get there."""

import logging
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs
lazy import pooch
lazy import requests

from lkgym.catalog.problems import all_problems
from lkgym.core.collection import Collection, Download
from lkgym.errors import LkgymError, require_choice


class FetchError(LkgymError):
    """A file could not be downloaded, verified or saved. Those before it are kept."""


class Fetched(NamedTuple):
    folder: Path  # the library's own, such as .../qaplib
    downloaded: int
    kept: int  # files that were already there, with the right hash


def data_folder() -> Path:
    """The folder that holds a folder for each library."""
    return Path(os.environ.get("LKGYM_DATA") or platformdirs.user_cache_dir("lkgym")).expanduser()


def libraries() -> dict[str, Collection]:
    collections = (problem.collection() for problem in all_problems())
    return {collection.library: collection for collection in collections if collection.library}


def downloads(library: str) -> list[Download]:
    """A library's instance files and published solutions."""
    entries = libraries()[require_choice("library", library, libraries())].public.values()
    return [file for entry in entries for file in (entry.instance, entry.solution) if file]


def fetch(
    library: str,
    folder: str | os.PathLike[str] | None = None,
    *,
    mirror: str | None = None,
    progress: Callable[[int, int, str], None] | None = None,
    retries: int = 2,
    timeout: float = 30,
) -> Fetched:
    """Download what `folder` lacks of a library. A file appears only once its hash is right.

    Args:
        library: Its name, as `lkgym list` shows it.
        folder: The data folder; by default that of LKGYM_DATA.
        mirror: The address of a served data folder, to use in place of the pinned addresses.
        progress: Called after each file, with the files done, their total and the file's name.
        retries: How often a failed download is tried again.
        timeout: Seconds to wait for the server.
    """
    files = downloads(library)
    root = data_folder() if folder is None else Path(folder).expanduser()
    store = pooch.Pooch(
        root,
        base_url="",
        registry={each.file: f"sha256:{each.sha256}" for each in files},
        urls={each.file: f"{mirror.rstrip('/')}/{each.file}" if mirror else each.address for each in files},
        retry_if_failed=retries,
    )
    pooch.get_logger().setLevel(logging.WARNING)  # it would print a line for each file
    download = pooch.HTTPDownloader(chunk_size=2**16, timeout=timeout)

    def downloader(address: str, temporary: str, owner: Any) -> None:
        # pooch made it private. Made anew it follows the umask, as a shared folder needs.
        os.remove(temporary)
        download(address, temporary, owner)

    kept = 0
    for done, each in enumerate(files, 1):
        path = root / each.file
        try:
            if path.is_file() and pooch.file_hash(path) == each.sha256:
                kept += 1
            else:
                if path.is_file():
                    shutil.copyfile(path, f"{path}~")  # someone's edits, perhaps
                store.fetch(each.file, downloader=downloader)
        except (OSError, ValueError) as error:
            cause = _cause(error, store.get_url(each.file), path)
            raise FetchError(
                f"{cause} {done - 1} of {len(files)} files are done; "
                f"`lkgym fetch {library}` carries on from there."
            ) from error
        if progress:
            progress(done, len(files), each.file)
    return Fetched(root / library, len(files) - kept, kept)


def _cause(error: Exception, address: str, path: Path) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"{address} answered {error.response.status_code} {error.response.reason}."
    if isinstance(error, requests.RequestException):
        return f"Could not download {address} ({type(error).__name__}). Check the address and the connection."
    if isinstance(error, OSError):
        cause = error.strerror or "Permission denied"
        return f"Could not write {path}: {cause}. LKGYM_DATA chooses the folder."
    return f"{address} does not have the pinned SHA-256 hash, so it was discarded."
