"""Reading the JSON files that lkgym writes, each of which carries a format version."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lkgym.errors import InputError
from lkgym.files.text import reading


def fields_of(document: Any, version: int) -> dict[str, Any]:
    """The document without its version, which must be this one."""
    if not isinstance(document, dict) or "version" not in document:
        raise TypeError("it has no format version")
    if (found := document.pop("version")) != version:
        raise InputError(f"Its format version is {found}, and this lkgym reads {version}.")
    return document


@contextmanager
def stored(path: Path, version: int, what: str) -> Iterator[dict[str, Any]]:
    """A file's fields. Take them apart inside the block, where a missing or mistyped one names the file."""
    with reading(path):
        try:
            yield fields_of(json.loads(path.read_bytes()), version)
        except InputError:
            raise
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(f"This is not {what} ({cause}).") from None
