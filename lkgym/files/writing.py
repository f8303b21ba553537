"""Writing a file whole or not at all."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lkgym.errors import LkgymError


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LkgymError(f"Cannot write {path}: {error.strerror}.") from None


def make_folder(folder: Path) -> Path:
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def replace_file(path: Path, content: str | bytes) -> None:
    """Write a whole file or, if that fails, leave the old one."""
    partial = make_folder(path.parent) / f".lkgym-{secrets.token_hex(8)}"
    with writing(path):
        try:
            partial.write_bytes(content.encode() if isinstance(content, str) else content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
