"""`lkgym fetch`."""

from collections.abc import Sequence

from lkgym.instances.library import downloads, fetch
from lkgym.play.display import counting


def fetch_libraries(libraries: Sequence[str], mirror: str | None) -> None:
    for library in libraries:
        with counting(library, len(downloads(library)), show=True) as advance:
            fetched = fetch(library, mirror=mirror, progress=lambda *_: advance())
        print(f"{fetched.folder}: {fetched.downloaded} files downloaded, {fetched.kept} already there.")
